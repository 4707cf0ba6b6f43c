// The exported functions that netlib's testers never call.

#include <dlfcn.h>

#include <array>
#include <cmath>
#include <complex>

#include "system_blas/blas.hpp"

namespace temper::testing {
namespace {

using ::testing::ElementsAre;
using namespace std::complex_literals;

constexpr int kOne = 1, kTwo = 2;

template <typename Result = void, typename... Arguments>
Result call(const std::string& name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_DEFAULT, name.c_str()))(
      arguments...);
}

/// `r` and `c` are the letters of the real type and of the complex one.
template <typename Real>
void expect_rotations(const std::string& r, const std::string& c) {
  using Complex = std::complex<Real>;
  const Real tolerance = 16 * std::numeric_limits<Real>::epsilon();
  for (const std::string& name : {c + "rotg_", "cblas_" + c + "rotg"}) {
    Complex a = 3, b = {0, 4}, sine;
    Real cosine = 0;
    call(name, &a, &b, &cosine, &sine);
    EXPECT_LE(std::abs(a - Complex(5)), 5 * tolerance) << name;
    EXPECT_EQ(b, Complex(0, 4)) << name;
    EXPECT_LE(std::abs(5 * cosine - 3), 5 * tolerance) << name;
    EXPECT_LE(std::abs(Real{5} * sine - Complex(0, -4)), 5 * tolerance) << name;
  }

  Complex x = {1, 2}, y = {3, 4};
  const Real two = 2, three = 3;
  call(c + r + "rot_", &kOne, &x, &kOne, &y, &kOne, &two, &three);
  EXPECT_THAT((std::array{x, y}), ElementsAre(Complex(11, 16), Complex(3, 2)));
  call("cblas_" + c + r + "rot", 1, &x, 1, &y, 1, two, three);
  EXPECT_THAT((std::array{x, y}), ElementsAre(Complex(31, 38), Complex(-27, -44)));

  Real d1 = 1, d2 = 1, x1 = 2, y1 = 1;
  std::array<Real, 5> parameters = {7, 7, 7, 7, 7};
  call("cblas_" + r + "rotmg", &d1, &d2, &x1, y1, parameters.data());
  EXPECT_THAT(parameters, ElementsAre(0, 7, -0.5, 0.5, 7));
  x1 = 2;
  call("cblas_" + r + "rotm", 1, &x1, 1, &y1, 1, parameters.data());
  EXPECT_THAT((std::array{x1, y1}), ElementsAre(2.5, 0));
}

template <typename Real>
void expect_subroutines(const std::string& r, const std::string& c) {
  using Complex = std::complex<Real>;
  const std::array<Complex, 2> x = {{{3, -4}, {0, 12}}};
  const auto result_of = []<typename Result>(Result result, const std::string& name,
                                             auto... arguments) {
    call(name + "sub_", arguments..., &result);
    return result;
  };
  EXPECT_EQ(result_of(Real(), r + "dot", &kTwo, &x, &kOne, &x, &kOne), 25);
  EXPECT_EQ(result_of(Complex(), c + "dotu", &kTwo, &x, &kOne, &x, &kOne), Complex(-151, -24));
  EXPECT_EQ(result_of(Complex(), c + "dotc", &kTwo, &x, &kOne, &x, &kOne), Complex(169));
  const Real tolerance = 4 * std::numeric_limits<Real>::epsilon();
  EXPECT_NEAR(result_of(Real(), r + "nrm2", &kTwo, &x, &kOne), 5, 5 * tolerance);
  EXPECT_NEAR(result_of(Real(), r + c + "nrm2", &kTwo, &x, &kOne), 13, 13 * tolerance);
  EXPECT_EQ(result_of(Real(), r + "asum", &kTwo, &x, &kOne), 7);
  EXPECT_EQ(result_of(Real(), r + c + "asum", &kTwo, &x, &kOne), 19);
  EXPECT_EQ(result_of(0, "i" + r + "amax", &kTwo, &x, &kOne), 2);
  EXPECT_EQ(result_of(0, "i" + c + "amax", &kTwo, &x, &kOne), 2);
  EXPECT_EQ(result_of(Real(), r + "cabs1", &x), 7);
  EXPECT_EQ(call<Real>("cblas_" + r + "cabs1", &x), 7);
}

TEST(BeyondNetlib, Rotations) {
  expect_rotations<float>("s", "c");
  expect_rotations<double>("d", "z");
}

TEST(BeyondNetlib, FunctionsAreSubroutinesToo) {
  expect_subroutines<float>("s", "c");
  expect_subroutines<double>("d", "z");
}

TEST(BeyondNetlib, MixedDotsSumInDoublePrecision) {
  const std::array<float, 2> x = {0x1p25F, 1}, ones = {1, 1};
  const float addend = -0x1p25F;
  EXPECT_EQ(call<double>("cblas_dsdot", 2, &x, 1, &ones, 1), (1 << 25) + 1);
  EXPECT_EQ(call<float>("cblas_sdsdot", 2, addend, &x, 1, &ones, 1), 1);
  EXPECT_EQ(call<float>("cblas_sdsdot", 0, addend, &x, 1, &ones, 1), addend);
  double wide = 0;
  call("dsdotsub_", &kTwo, &x, &kOne, &ones, &kOne, &wide);
  EXPECT_EQ(wide, (1 << 25) + 1);
  float narrow = 0;
  call("sdsdotsub_", &kTwo, &addend, &x, &kOne, &ones, &kOne, &narrow);
  EXPECT_EQ(narrow, 1);
}

TEST(BeyondNetlib, ARealFactorScalesEachPartAlone) {
  std::complex<float> x = {1, 2};
  const std::complex<float> i = 1if;
  call("cblas_cscal", 1, &i, &x, 1);
  EXPECT_EQ(x, std::complex<float>(-2, 1));
  x.real(INFINITY);
  call("cblas_csscal", 1, 3.0F, &x, 1);
  EXPECT_EQ(x, std::complex<float>(INFINITY, 3));
}

TEST(BeyondNetlib, GemvCanConjugateWithoutTransposing) {
  using Complex = std::complex<float>;
  const std::array<Complex, 2> a = {{{1, 2}, {3, 4}}};
  const Complex one = 1, zero = 0;
  std::array<Complex, 2> y = {};
  call("cblas_cgemv", kColumnMajor, 114, 2, 1, &one, &a, 2, &one, 1, &zero, &y, 1);
  EXPECT_THAT(y, ElementsAre(Complex(1, -2), Complex(3, -4)));
}

TEST(BeyondNetlib, LettersAndNames) {
  EXPECT_EQ(call<int>("lsame_", "u", "U"), 1);
  EXPECT_EQ(call<int>("lsame_", "{", "["), 0);
  call("xerbla_array_", "ABC", &kTwo, &kOne);
  EXPECT_EQ(std::exchange(spy().invalid, ""), "AB" + std::string(30, ' ') + ":1");
}

}  // namespace
}  // namespace temper::testing
