// Every Fortran routine that writes an array, on the device, against the reference BLAS.

#include <dlfcn.h>

#include <array>
#include <cmath>
#include <cstring>
#include <random>

#include "system_blas/blas.hpp"

namespace temper::testing {
namespace {

/// A letter for each parameter: t, u, d and s are the options; m, n and k the sizes, and w a band's
/// width; a is alpha, b beta and r a rotation's factor; I and O are arrays; l is a leading
/// dimension and i an increment.
struct Routine {
  std::string_view real_name;
  std::string_view complex_name;
  std::string_view parameters;
  std::string_view inverse = {};  ///< Of a solve, to make a right-hand side with.

  bool takes(char letter) const { return parameters.find(letter) != std::string_view::npos; }
};

constexpr Routine kRoutines[] = {
    {"swap", "swap", "nOiOi"},
    {"copy", "copy", "nIiOi"},
    {"axpy", "axpy", "naIiOi"},
    {"scal", "scal", "naOi"},
    {"rot", "", "nOiOirr"},
    {"gemv", "gemv", "tmnaIlIibOi"},
    {"gbmv", "gbmv", "tmnwwaIlIibOi"},
    {"symv", "hemv", "unaIlIibOi"},
    {"sbmv", "hbmv", "unwaIlIibOi"},
    {"spmv", "hpmv", "unaIIibOi"},
    {"trmv", "trmv", "utdnIlOi"},
    {"tbmv", "tbmv", "utdnwIlOi"},
    {"tpmv", "tpmv", "utdnIOi"},
    {"trsv", "trsv", "utdnIlOi", "trmv"},
    {"tbsv", "tbsv", "utdnwIlOi", "tbmv"},
    {"tpsv", "tpsv", "utdnIOi", "tpmv"},
    {"ger", "geru", "mnaIiIiOl"},
    {"", "gerc", "mnaIiIiOl"},
    {"syr", "her", "unaIiOl"},
    {"spr", "hpr", "unaIiO"},
    {"syr2", "her2", "unaIiIiOl"},
    {"spr2", "hpr2", "unaIiIiO"},
    {"gemm", "gemm", "ttmnkaIlIlbOl"},
    {"symm", "hemm", "sumnaIlIlbOl"},
    {"syrk", "herk", "utnkaIlbOl"},
    {"syr2k", "her2k", "utnkaIlIlbOl"},
    {"trmm", "trmm", "sutdmnaIlOl"},
    {"trsm", "trsm", "sutdmnaIlOl", "trmm"},
};

struct Arguments {
  int m = 5, n = 7, k = 3;
  int increment = 1;
  std::string options = "NLNL";  ///< t, u, d and s.
  double alpha = 2, beta = -3;
  bool has_null_inputs = false;
  bool has_nan_outputs = false;
  bool has_nan_imaginary_diagonal = false;  ///< Of a dense Hermitian matrix.
};

/// One call's memory. Elements are 1, -1, i or -i, so that all results are exact.
template <typename Real>
class Memory {
 public:
  Memory(const Routine& routine, const Arguments& given, bool is_complex)
      : routine_(routine),
        given_(given),
        lead_(std::max({given.m, given.n, given.k}) + 5),
        alpha_{static_cast<Real>(given.alpha)},
        beta_{static_cast<Real>(given.beta)} {
    std::minstd_rand random;
    for (std::vector<Real>& array : arrays_) {
      array.resize(size_t{2} * lead_ * lead_);
      for (size_t i = 0; i < array.size(); i += is_complex ? 2 : 1) {
        array[i + (is_complex ? random() % 2 : 0)] = random() % 2 == 0 ? 1 : -1;
      }
    }
    std::vector<Real>& output = arrays_[std::ranges::count(routine.parameters, 'I')];
    if (given.has_nan_outputs) std::ranges::fill(output, NAN);
    std::vector<Real>& hermitian = routine.complex_name.starts_with("her") ? output : arrays_[0];
    for (int i = 0; given.has_nan_imaginary_diagonal && i < lead_; ++i) {
      hermitian[2 * i * (lead_ + 1) + 1] = NAN;
    }
  }

  void call(void* library, const std::string& name) {
    std::array<const void*, 13> p = {};
    std::ranges::transform(routine_.parameters, p.begin(), [this, arrays = 0](char letter) mutable {
      return letter == 'I' || letter == 'O' ? array(arrays++, letter == 'I') : scalar(letter);
    });
    void* function = dlsym(library, (name + '_').c_str());
    ASSERT_NE(function, nullptr);
    reinterpret_cast<void (*)(...)>(function)(p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7], p[8],
                                              p[9], p[10], p[11], p[12], size_t{1}, size_t{1});
  }

  void expect_same_as(const Memory& expected) const {
    const auto are_same = [](Real x, Real y) { return x == y || (std::isnan(x) && std::isnan(y)); };
    for (size_t i = 0; i < arrays_.size(); ++i) {
      const auto [ours, theirs] = std::ranges::mismatch(arrays_[i], expected.arrays_[i], are_same);
      ASSERT_TRUE(ours == arrays_[i].end()) << "array " << i << " has " << *ours << " at "
                                            << ours - arrays_[i].begin() << ", not " << *theirs;
    }
  }

 private:
  const void* array(size_t index, bool is_input) const {
    return is_input && given_.has_null_inputs ? nullptr : arrays_[index].data();
  }

  const void* scalar(char letter) const {
    static constexpr int kWidth = 2;
    switch (letter) {
      case 'm': return &given_.m;
      case 'n': return &given_.n;
      case 'k': return &given_.k;
      case 'w': return &kWidth;
      case 'l': return &lead_;
      case 'i': return &given_.increment;
      case 'a': return alpha_.data();
      case 'b':
      case 'r': return beta_.data();
      default: return &given_.options[std::string_view("tuds").find(letter)];
    }
  }

  const Routine& routine_;
  Arguments given_;
  int lead_;
  std::array<Real, 2> alpha_, beta_;
  std::array<std::vector<Real>, 3> arrays_;
};

class EveryRoutine : public ::testing::TestWithParam<char> {
 protected:
  using Filter = std::function<bool(const Routine&)>;

  /// Compares all the memory of each routine that passes the filter. Returns their count.
  static int compare(const Arguments& arguments, const Filter& filter) {
    int count = 0;
    for (const Routine& routine : kRoutines) {
      if (name_of(routine).size() == 1 || !filter(routine)) continue;
      SCOPED_TRACE(name_of(routine) + ' ' + arguments.options);
      const bool is_single = GetParam() == 's' || GetParam() == 'c';
      (is_single ? compare_one<float> : compare_one<double>)(routine, arguments);
      EXPECT_EQ(std::exchange(spy().invalid, ""), "");
      ++count;
    }
    return count;
  }

  static bool is_complex() { return GetParam() == 'c' || GetParam() == 'z'; }
  static bool any(const Routine& /*routine*/) { return true; }

 private:
  static std::string name_of(const Routine& routine) {
    return GetParam() + std::string(is_complex() ? routine.complex_name : routine.real_name);
  }

  template <typename Real>
  static void compare_one(const Routine& routine, const Arguments& arguments) {
    void* const reference = reference_blas();
    Memory<Real> expected(routine, arguments, is_complex());
    if (!routine.inverse.empty() && !arguments.has_null_inputs) {
      expected.call(reference, GetParam() + std::string(routine.inverse));
    }
    Memory<Real> actual = expected;
    expected.call(reference, name_of(routine));
    actual.call(RTLD_DEFAULT, name_of(routine));
    actual.expect_same_as(expected);
  }
};

std::string type_name(const ::testing::TestParamInfo<char>& test) {
  return std::array{"f32", "f64", "c32", "c64"}[std::string_view("sdcz").find(test.param)];
}

INSTANTIATE_TEST_SUITE_P(Types, EveryRoutine, ::testing::Values('s', 'd', 'c', 'z'), type_name);

TEST_P(EveryRoutine, TakesIncrementsOfEitherSignAndOptionsInEitherCase) {
  EXPECT_EQ(compare({}, any), 27);
  EXPECT_EQ(compare({.increment = -2, .options = "clur"}, any), 27);
  EXPECT_EQ(compare({.increment = -1, .options = "NUNR"}, any), 27);
}

TEST_P(EveryRoutine, BetaZeroIgnoresNanInTheOutput) {
  EXPECT_EQ(compare({.beta = 0, .has_nan_outputs = true},
                    [](const Routine& routine) { return routine.takes('b'); }),
            9);
}

TEST_P(EveryRoutine, AlphaZeroReadsNoInput) {
  const auto scales_an_input = [](const Routine& routine) {
    return routine.takes('a') && routine.takes('I');
  };
  for (const double beta : {0, 1, 2}) {
    EXPECT_EQ(compare({.alpha = 0, .beta = beta, .has_null_inputs = true}, scales_an_input),
              is_complex() ? 18 : 17);
  }
}

TEST_P(EveryRoutine, EmptySizesChangeNothingButScaleAnEmptySum) {
  for (const double beta : {0, 2}) {
    EXPECT_EQ(compare({.m = 0, .beta = beta}, any), 27);
    EXPECT_EQ(compare({.n = 0, .beta = beta}, any), 27);
    EXPECT_EQ(compare({.k = 0, .beta = beta}, any), 27);
  }
}

TEST_P(EveryRoutine, AnIncrementOfZeroRepeatsAnElementInLevelOne) {
  EXPECT_EQ(compare({.increment = 0},
                    [](const Routine& routine) { return routine.parameters[0] == 'n'; }),
            is_complex() ? 4 : 5);
}

TEST_P(EveryRoutine, NamesItsFirstInvalidArgument) {
  const std::string gemm = GetParam() + std::string("gemm_");
  const int size = 2, too_small = 1, negative = -1;
  reinterpret_cast<void (*)(...)>(dlsym(RTLD_DEFAULT, gemm.c_str()))(
      "N", "N", &size, &size, &negative, std::array<double, 2>().data(), nullptr, &too_small,
      nullptr, &size, std::array<double, 2>().data(), nullptr, &size);
  EXPECT_EQ(std::exchange(spy().invalid, ""),
            static_cast<char>(std::toupper(GetParam())) + std::string("GEMM :5"));
}

class HermitianRoutine : public EveryRoutine {};

INSTANTIATE_TEST_SUITE_P(Types, HermitianRoutine, ::testing::Values('c', 'z'), type_name);

TEST_P(HermitianRoutine, IgnoresTheImaginaryPartsOfTheDiagonal) {
  EXPECT_EQ(compare({.has_nan_imaginary_diagonal = true},
                    [](const Routine& routine) { return routine.complex_name.starts_with("he"); }),
            6);
}

/// These reach the device as they are stored, and are transposed and conjugated there.
class LargeOperands : public EveryRoutine {};

INSTANTIATE_TEST_SUITE_P(Types, LargeOperands, ::testing::Values('z'), type_name);

TEST_P(LargeOperands, AreReadAsTheirOptionsSay) {
  EXPECT_EQ(compare({.m = 67, .n = 71, .k = 69, .increment = -2, .options = "CUNR"}, any), 27);
}

}  // namespace
}  // namespace temper::testing
