// gemmtr, which the installed reference BLAS may lack, against its definition.

#include <dlfcn.h>

#include <cmath>
#include <complex>

#include "system_blas/blas.hpp"

namespace temper::testing {
namespace {

using Number = std::complex<double>;

struct Case {
  std::string options;  ///< The triangle, and the transpositions of a and b.
  int order = 0;        ///< Of CBLAS, or 0 for Fortran.
  int n = 7, k = 5;
  Number alpha = {2, 1}, beta = {-3, 2};
};

template <typename T>
constexpr bool kIsComplex = !std::is_floating_point_v<T>;

template <typename T>
T narrowed(Number value) {
  if constexpr (kIsComplex<T>) {
    return T(value);
  } else {
    return static_cast<T>(value.real());
  }
}

template <typename T>
void call(char type, const Case& given, const T* a, const T* b, T* c, int lead) {
  const auto function = [](const std::string& name) { return dlsym(RTLD_DEFAULT, name.c_str()); };
  const std::string name = type + std::string("gemmtr");
  const T alpha = narrowed<T>(given.alpha), beta = narrowed<T>(given.beta);
  const char* letters = given.options.c_str();
  const auto invoke = []<typename... Arguments>(void* address, Arguments... arguments) {
    reinterpret_cast<void (*)(Arguments...)>(address)(arguments...);
  };
  if (given.order == 0) {
    return invoke(function(name + '_'), letters, letters + 1, letters + 2, &given.n, &given.k,
                  &alpha, a, &lead, b, &lead, &beta, c, &lead);
  }
  const auto op = [&](int i) {
    return kNoTrans + static_cast<int>(std::string("NTC").find(letters[i]));
  };
  const auto passed = [](const T& scalar) {
    if constexpr (kIsComplex<T>) {
      return &scalar;
    } else {
      return scalar;
    }
  };
  invoke(function("cblas_" + name), given.order, letters[0] == 'L' ? kLower : kLower - 1, op(1),
         op(2), given.n, given.k, passed(alpha), a, lead, b, lead, passed(beta), c, lead);
}

/// Compares all of c's memory. Whatever a zero multiplies is NaN.
template <typename T>
void expect_right(char type, const Case& given) {
  SCOPED_TRACE(type + (' ' + given.options + ' ' + std::to_string(given.order)));
  const int lead = std::max(given.n, given.k) + 2;
  const auto matrix = [&](bool is_read) {
    std::vector<T> values(static_cast<size_t>(lead) * lead, T(NAN));
    const std::vector<float> parts = integers(2 * values.size());
    for (size_t i = 0; is_read && i < values.size(); ++i) {
      values[i] = narrowed<T>({parts[2 * i], parts[2 * i + 1]});
    }
    return values;
  };
  const auto place = [&](int row, int col) {
    return given.order == kRowMajor ? row * lead + col : col * lead + row;
  };
  const auto element = [&](const std::vector<T>& values, char op, int row, int col) {
    const Number value = values[op == 'N' ? place(row, col) : place(col, row)];
    return narrowed<T>(op == 'C' ? std::conj(value) : value);
  };
  const std::vector<T> a = matrix(given.alpha != 0.0), b = matrix(given.alpha != 0.0);
  std::vector<T> c = matrix(given.beta != 0.0), expected = c;
  for (int i = 0; i < given.n; ++i) {
    for (int j = 0; j < given.n; ++j) {
      if (given.options[0] == 'L' ? i < j : i > j) continue;
      T& sum = expected[place(i, j)];
      sum = given.beta == 0.0 ? T(0) : narrowed<T>(given.beta) * sum;
      for (int l = 0; given.alpha != 0.0 && l < given.k; ++l) {
        sum += narrowed<T>(given.alpha) * element(a, given.options[1], i, l) *
               element(b, given.options[2], l, j);
      }
    }
  }
  call(type, given, a.data(), b.data(), c.data(), lead);
  for (size_t i = 0; i < c.size(); ++i) {
    if (std::isnan(std::real(c[i])) && std::isnan(std::real(expected[i]))) continue;
    ASSERT_EQ(c[i], expected[i]) << "at " << i;
  }
}

template <typename T>
void expect_all_right(char type) {
  for (const int order : {0, kColumnMajor, kRowMajor}) {
    for (const char* options : {"LNN", "UNN", "LTC", "UCN", "LNT"}) {
      expect_right<T>(type, {options, order});
    }
    expect_right<T>(type, {.options = "LNN", .order = order, .alpha = 0});
    expect_right<T>(type, {.options = "LNN", .order = order, .beta = 0});
    expect_right<T>(type, {.options = "LNN", .order = order, .k = 0});
    expect_right<T>(type, {.options = "LNN", .order = order, .n = 0});
  }
  expect_right<T>(type, {.options = "UCT", .order = kRowMajor, .n = 67, .k = 69});
  EXPECT_EQ(spy().invalid, "");
}

class Gemmtr : public ::testing::TestWithParam<std::string> {
 protected:
  static void check_type() {
    if (GetParam() == "f32") expect_all_right<float>('s');
    if (GetParam() == "f64") expect_all_right<double>('d');
    if (GetParam() == "c32") expect_all_right<std::complex<float>>('c');
    if (GetParam() == "c64") expect_all_right<std::complex<double>>('z');
  }
};

INSTANTIATE_TEST_SUITE_P(Types, Gemmtr, ::testing::Values("f32", "f64", "c32", "c64"),
                         [](const auto& test) { return test.param; });

TEST_P(Gemmtr, IsRightOnTheDevice) { check_type(); }

TEST_P(Gemmtr, IsRightOnAHostThatMayLackIt) {
  in_process_with({{"TEMPER_OFFLOAD", "auto"}, {"TEMPER_HOST_BLAS", kReferenceBlas}}, [] {
    check_type();
    EXPECT_EQ(spy().queues, 0);
  });
}

TEST(InvalidCalls, GemmtrIsNamedInFull) {
  call<double>('d', {.options = "LNN", .n = 2, .k = 3}, nullptr, nullptr, nullptr, 2);
  EXPECT_EQ(std::exchange(spy().invalid, ""), "DGEMMTR:10");
}

}  // namespace
}  // namespace temper::testing
