// What CLBlast's own test programs do not try: the C functions, offsets, f16, the routines that it
// lacks, and the inputs that it gets wrong.
#include <cmath>

#include "clblast/fixture.hpp"

namespace temper::testing {
namespace {

using Indices = std::vector<cl_uint>;
using ::testing::ElementsAre;
using ::testing::FloatEq;

/// Each kernel takes a CPU seconds to compile, so most of these tests are thorough ones.
using ThoroughResults = Clblast;

constexpr CLBlastLayout kCColumns = CLBlastLayoutColMajor;
constexpr CLBlastTranspose kCN = CLBlastTransposeNo;

std::vector<half> halves(const Floats& values) {
  std::vector<half> converted(values.size());
  std::ranges::transform(values, converted.begin(), FloatToHalf);
  return converted;
}

TEST(Halves, AllComeBackAndFloatsAreRoundedTowardsZero) {
  for (unsigned bits = 0; bits < 0x7c00; ++bits) {
    const int exponent = static_cast<int>(bits >> 10);
    const auto digits = static_cast<float>((bits & 0x3ff) + (exponent > 0 ? 0x400 : 0));
    const float value = std::ldexp(digits, std::max(exponent, 1) - 25);
    ASSERT_EQ(HalfToFloat(bits), value);
    ASSERT_EQ(HalfToFloat(bits | 0x8000), -value);
    ASSERT_EQ(FloatToHalf(value), bits);
    ASSERT_EQ(FloatToHalf(-value), bits | 0x8000);
    ASSERT_EQ(FloatToHalf(std::nextafter(value, 0.0F)), std::max(bits, 1U) - 1);
  }
  EXPECT_EQ(HalfToFloat(FloatToHalf(-65536)), -INFINITY);
  EXPECT_TRUE(std::isnan(HalfToFloat(FloatToHalf(kNan))));
}

TEST_F(Clblast, AnIndexIsTheFirstOfEqualsAndTakesFourBytes) {
  cl_mem index = buffer<cl_uint>({7, 7, 7});
  ASSERT_EQ(CLBlastiSamax(4, index, 1, buffer({99, 1, 9, 9, 2}), 1, 1, q, nullptr), CLBlastSuccess);
  EXPECT_EQ(read<cl_uint>(index), (Indices{7, 1, 7}));
}

TEST_F(ThoroughResults, MaxAndMinCompareRealsBySignedValueAndComplexNumbersByMagnitude) {
  const auto found_in = [&](cl_mem x, std::initializer_list<decltype(&CLBlastiSamax)> searches) {
    cl_mem index = buffer(Indices(searches.size(), 7));
    for (size_t at = 0; const auto search : searches) {
      EXPECT_EQ(search(4, index, at++, x, 0, 1, q, nullptr), CLBlastSuccess);
    }
    return read<cl_uint>(index);
  };
  EXPECT_EQ(found_in(buffer({3, 1, -4, -2}), {CLBlastiSmax, CLBlastiSmin}), (Indices{0, 2}));
  // The real part, the modulus and |re| + |im| each put these in another order.
  EXPECT_EQ(found_in(buffer<Complex>({{7, 0}, {-4, 4}, {2, 2}, {0, -3}}),
                     {CLBlastiCamax, CLBlastiCmax, CLBlastiCamin, CLBlastiCmin}),
            (Indices{1, 1, 3, 3}));
}

TEST(ThoroughProfiling, AGemvThatMayBeTimedKeepsToItsIncrementsAndItsTranspose) {
  Program program(CL_QUEUE_PROFILING_ENABLE);
  cl_mem a = program.buffer<Complex>({{0, 1}, 2, kNan, 3, {0, 4}, kNan});
  cl_mem x = program.buffer<Complex>({kNan, 1, kNan, 10});
  cl_mem y = program.buffer<Complex>({1, 7, 7, 2});
  cl_event done = nullptr;
  ASSERT_EQ(Gemv<Complex>(kColumns, Transpose::kConjugate, 2, 2, 2, a, 0, 3, x, 1, 2, 3, y, 0, 3,
                          &program.queue, &done),
            kSuccess);
  clReleaseEvent(done);
  EXPECT_EQ(program.read<Complex>(y), (Complexes{{43, -2}, 7, 7, {12, -80}}));
}

// PoCL lets a kernel read such a buffer. Oclgrind reports it, in scripts/check-runtimes.
TEST_F(ThoroughResults, PureOutputsMayBeWriteOnly) {
  constexpr size_t n = 37;
  Floats values(n);
  values[5] = 2;
  cl_mem x = buffer(values);
  const auto written_by = [&](size_t count, const std::function<StatusCode(cl_mem)>& routine) {
    cl_mem output =
        clCreateBuffer(context, CL_MEM_WRITE_ONLY, count * sizeof(float), nullptr, nullptr);
    EXPECT_EQ(routine(output), kSuccess);
    Floats result = read(output);
    clReleaseMemObject(output);
    return result;
  };
  const auto reduced_by = [&](decltype(&Sum<float>) routine) {
    return written_by(1, [&](cl_mem to) { return routine(n, to, 0, x, 0, 1, q, nullptr); })[0];
  };
  EXPECT_EQ(std::bit_cast<cl_uint>(reduced_by(Amax<float>)), 5);
  EXPECT_EQ(std::bit_cast<cl_uint>(reduced_by(Max<float>)), 5);
  EXPECT_EQ(reduced_by(Nrm2<float>), 2);
  EXPECT_EQ(reduced_by(Asum<float>), 2);
  EXPECT_EQ(written_by(1, [&](cl_mem to) { return Dot<float>(n, to, 0, x, 0, 1, x, 0, 1, q); }),
            Floats{4});
  EXPECT_EQ(written_by(n, [&](cl_mem to) { return Copy<float>(n, x, 0, 1, to, 0, 1, q); }), values);
  EXPECT_EQ(written_by(n,
                       [&](cl_mem to) {
                         return Omatcopy<float>(kColumns, kN, n, 1, 1, x, 0, n, to, 0, n, q);
                       }),
            values);
}

TEST_F(ThoroughResults, ReductionsOfNothingAreZero) {
  cl_mem results = buffer(Floats(6, 7));
  EXPECT_EQ(Dot<float>(0, results, 0, nullptr, 0, 1, nullptr, 0, 1, q), kSuccess);
  EXPECT_EQ(Nrm2<float>(0, results, 1, nullptr, 0, 1, q), kSuccess);
  EXPECT_EQ(Asum<float>(0, results, 2, nullptr, 0, 1, q), kSuccess);
  EXPECT_EQ(Sum<float>(0, results, 3, nullptr, 0, 1, q), kSuccess);
  EXPECT_EQ(Amax<Complex>(0, results, 4, nullptr, 0, 1, q), kSuccess);
  EXPECT_THAT(read<cl_uint>(results), ElementsAre(0, 0, 0, 0, 0, std::bit_cast<cl_uint>(7.0F)));
}

TEST_F(ThoroughResults, NormsNeitherOverflowNorUnderflowAndFillOnlyARealPart) {
  cl_mem x = buffer<Complex>({{3e20, 4e20}, {3e-30, 4e-30}, {1, -2}, {3, 5}});
  cl_mem results = buffer(Floats(8, 7));
  EXPECT_EQ(CLBlastScnrm2(1, results, 0, x, 0, 1, q, nullptr), CLBlastSuccess);
  EXPECT_EQ(CLBlastScnrm2(1, results, 1, x, 1, 1, q, nullptr), CLBlastSuccess);
  EXPECT_EQ(CLBlastScasum(2, results, 2, x, 2, 1, q, nullptr), CLBlastSuccess);
  EXPECT_EQ(CLBlastScsum(2, results, 3, x, 2, 1, q, nullptr), CLBlastSuccess);
  EXPECT_THAT(read(results), ElementsAre(FloatEq(5e20), 7, FloatEq(5e-30), 7, 11, 7, 4, 3));
}

TEST_F(ThoroughResults, HalvesAreSummedInFloats) {
  constexpr size_t n = 1 << 17;
  cl_mem results = buffer(halves({7, 7}));
  cl_mem small = buffer(halves(Floats(n, 0x1p-14F)));
  EXPECT_EQ(CLBlastHdot(n, results, 1, small, 0, 1, small, 0, 1, q, nullptr), CLBlastSuccess);
  EXPECT_EQ(read<half>(results), halves({7, 0x1p-11F}));

  const cl_half alpha = FloatToHalf(-4096);
  EXPECT_EQ(CLBlastHaxpy(1, alpha, small, 0, 1, results, 0, 1, q, nullptr), CLBlastSuccess);
  EXPECT_EQ(read<half>(results), halves({6.75, 0x1p-11F}));
}

TEST_F(ThoroughResults, ComplexScalarsCrossTheCInterface) {
  cl_mem x = buffer<Complex>({{1, 2}, {3, 4}});
  cl_mem y = buffer(Complexes(4));
  EXPECT_EQ(CLBlastCaxpy(1, {{2, 1}}, x, 1, 1, y, 3, 1, q, nullptr), CLBlastSuccess);
  const cl_float2 alphas[] = {{{0, 1}}, {{1, 0}}};
  const size_t from[] = {1, 0};
  const size_t to[] = {0, 2};
  EXPECT_EQ(CLBlastCaxpyBatched(1, alphas, x, from, 1, y, to, 1, 2, q, nullptr), CLBlastSuccess);
  EXPECT_EQ(read<Complex>(y), (Complexes{{-4, 3}, {0, 0}, {1, 2}, {2, 11}}));

  cl_mem z = buffer<double>({3, 4});
  const CLBlastStatusCode status = CLBlastZscal(1, {{2, 1}}, z, 0, 1, q, nullptr);
  const bool has_fp64 = status != CLBlastNoDoublePrecision;
  EXPECT_EQ(read<double>(z), has_fp64 ? (std::vector<double>{2, 11}) : (std::vector<double>{3, 4}));
}

TEST_F(ThoroughResults, RotationsWork) {
  cl_mem numbers = buffer({7, 3, 4, 7, 7});
  EXPECT_EQ(CLBlastSrotg(numbers, 1, numbers, 2, numbers, 3, numbers, 4, q, nullptr),
            CLBlastSuccess);
  EXPECT_THAT(read(numbers),
              ElementsAre(7, FloatEq(5), FloatEq(1 / 0.6F), FloatEq(0.6F), FloatEq(0.8F)));

  cl_mem x = buffer({7, 1, 2});
  cl_mem y = buffer({3, 7, 4});
  EXPECT_EQ(CLBlastSrot(2, x, 1, 1, y, 0, 2, 2, 3, q, nullptr), CLBlastSuccess);
  EXPECT_EQ(read(x), (Floats{7, 11, 16}));
  EXPECT_EQ(read(y), (Floats{3, 7, 2}));

  // d1, d2, x1 and y1, and then the parameters. The rotation must take (4, 0.5) to (x1, 0).
  cl_mem all = buffer({2, 32, 4, 0.5, 7, 7, 7, 7, 7});
  EXPECT_EQ(CLBlastSrotmg(all, 0, all, 1, all, 2, all, 3, all, 4, q, nullptr), CLBlastSuccess);
  EXPECT_THAT(read(all), ElementsAre(FloatEq(1.6F), FloatEq(25.6F), 5, 0.5, 0, 7, -0.125, 2, 7));
  cl_mem pair = buffer({4, 0.5});
  EXPECT_EQ(CLBlastSrotm(1, pair, 0, 1, pair, 1, 1, all, 4, q, nullptr), CLBlastSuccess);
  EXPECT_EQ(read(pair), (Floats{5, 0}));
}

TEST_F(ThoroughResults, SolvesTakeEveryStorage) {
  const auto solution = [&](const auto& solve) {
    cl_mem b = buffer({7, -1, -1, 0.5});
    EXPECT_EQ(solve(b), kSuccess);
    return read(b);
  };
  const Floats expected = {7, -1, -1, 1.5};
  cl_mem dense = buffer({kNan, 1, 2, 3, kNan, -1, -2, kNan, kNan, 1});
  cl_mem by_rows = buffer({kNan, 1, 2, -1, 3, -2, 1});
  cl_mem upper_band = buffer({kNan, kNan, kNan, 1, kNan, 2, -1, 3, -2, 1});
  EXPECT_EQ(expected, solution([&](cl_mem b) {
              return Trsm<float>(kColumns, kLeft, kLower, kN, kNonUnit, 3, 1, 1, dense, 1, 3, b, 1,
                                 3, q);
            }));
  EXPECT_EQ(expected, solution([&](cl_mem b) {
              return Tpsv<float>(kRows, kLower, kN, kNonUnit, 3, by_rows, 1, b, 1, 1, q);
            }));
  EXPECT_EQ(expected, solution([&](cl_mem b) {
              return Tbsv<float>(kColumns, kUpper, kT, kNonUnit, 3, 2, upper_band, 1, 3, b, 1, 1,
                                 q);
            }));
}

TEST_F(ThoroughResults, BetaZeroReadsNoOutputAndAlphaZeroNoInput) {
  cl_mem ones = buffer(Floats(4, 1));
  cl_mem nans = buffer(Floats(4, kNan));
  const auto check = [&](const char* name, const Floats& product, const auto& routine) {
    cl_mem output = buffer(Floats(product.size(), kNan));
    EXPECT_EQ(routine(1.0F, ones, 0.0F, output), kSuccess) << name;
    EXPECT_EQ(read(output), product) << name;
    EXPECT_EQ(routine(0.0F, nans, 2.0F, output), kSuccess) << name;
    EXPECT_THAT(read(output), ::testing::Each(2 * product[0])) << name;
  };
  check("gemv", {2, 2}, [&](float alpha, cl_mem in, float beta, cl_mem out) {
    return Gemv(kColumns, kN, 2, 2, alpha, in, 0, 2, in, 0, 1, beta, out, 0, 1, q);
  });
  check("gbmv", {1, 1}, [&](float alpha, cl_mem in, float beta, cl_mem out) {
    return Gbmv(kColumns, kN, 2, 2, 0, 0, alpha, in, 0, 1, in, 0, 1, beta, out, 0, 1, q);
  });
  check("symv", {2, 2}, [&](float alpha, cl_mem in, float beta, cl_mem out) {
    return Symv(kColumns, kLower, 2, alpha, in, 0, 2, in, 0, 1, beta, out, 0, 1, q);
  });
  check("had", {1, 1}, [&](float alpha, cl_mem in, float beta, cl_mem out) {
    return Had(2, alpha, in, 0, 1, in, 0, 1, beta, out, 0, 1, q);
  });
  check("gemm", {2, 2, 2, 2}, [&](float alpha, cl_mem in, float beta, cl_mem out) {
    return Gemm(kColumns, kN, kN, 2, 2, 2, alpha, in, 0, 2, in, 0, 2, beta, out, 0, 2, q);
  });
}

TEST_F(ThoroughResults, EmptySumsOnlyScaleTheOutput) {
  cl_mem c = buffer(Floats(4, 3));
  const float one = 1;
  const float two = 2;
  const size_t start = 0;
  EXPECT_EQ(Gemm<float>(kColumns, kN, kN, 2, 2, 0, 1, nullptr, 0, 2, nullptr, 0, 1, 2, c, 0, 2, q),
            kSuccess);
  EXPECT_EQ(read(c), Floats(4, 6));
  EXPECT_EQ(Syrk<float>(kColumns, kLower, kN, 2, 0, 1, nullptr, 0, 2, 2, c, 0, 2, q), kSuccess);
  EXPECT_EQ(read(c), (Floats{12, 12, 6, 12}));
  EXPECT_EQ(GemmBatched(kColumns, kN, kN, 2, 2, 0, &one, nullptr, &start, 2, nullptr, &start, 1,
                        &two, c, &start, 2, 1, q),
            kSuccess);
  EXPECT_EQ(read(c), (Floats{24, 24, 12, 24}));
  EXPECT_EQ(Convgemm<float>(KernelMode::kConvolution, 0, 1, 2, 1, 1, 0, 0, 1, 1, 1, 1, 1, 2,
                            nullptr, 0, nullptr, 0, c, 0, q),
            kSuccess);
  EXPECT_EQ(read(c), Floats(4, 0));
}

TEST_F(ThoroughResults, HerkIgnoresAndClearsTheDiagonalsImaginaryParts) {
  cl_mem c = buffer<Complex>({{1, kNan}, {1, 1}, {7, 7}, {1, kNan}});
  cl_mem a = buffer<Complex>({{1, 2}, {0, 3}});
  EXPECT_EQ(
      CLBlastCherk(kCColumns, CLBlastTriangleLower, kCN, 2, 1, 2, a, 0, 2, 3, c, 0, 2, q, nullptr),
      CLBlastSuccess);
  EXPECT_EQ(read<Complex>(c), (Complexes{{13, 0}, {15, 9}, {7, 7}, {21, 0}}));
}

TEST_F(ThoroughResults, GemmLeavesATempBufferAloneAndIgnoresImpossibleTiles) {
  std::unordered_map<std::string, size_t> tiles;
  ASSERT_EQ(RetrieveParameters(opencl_device(), "Xgemm", Precision::kSingle, tiles), kSuccess);
  tiles["MWG"] = 24;
  tiles["VWM"] = 16;
  ASSERT_EQ(OverrideParameters(opencl_device(), "Xgemm", Precision::kSingle, tiles), kSuccess);

  size_t bytes = 0;
  ASSERT_EQ(CLBlastSGemmTempBufferSize(kCColumns, kCN, kCN, 2, 2, 2, 4, 2, 0, 2, 0, 2, q, &bytes),
            CLBlastSuccess);
  const std::vector<char> marks(bytes, 7);
  cl_mem temp = buffer(marks);
  ASSERT_NE(temp, nullptr);
  cl_mem both = buffer({5, 6, 7, 8, 1, 2, 3, 4});
  cl_mem c = buffer(Floats(4, 1));
  EXPECT_EQ(CLBlastSgemmWithTempBuffer(kCColumns, kCN, kCN, 2, 2, 2, 1, both, 4, 2, both, 0, 2, -1,
                                       c, 0, 2, q, nullptr, temp),
            CLBlastSuccess);
  EXPECT_EQ(read(c), (Floats{22, 33, 30, 45}));
  EXPECT_EQ(read<char>(temp), marks);
}

TEST_F(ThoroughResults, OffsetsAndIncrementsMayExceedAnInt) {
  constexpr size_t kFar = size_t{1} << 31;
  const std::unique_ptr<_cl_mem, decltype(&clReleaseMemObject)> x(
      clCreateBuffer(context, 0, (kFar + 1) * sizeof(half), nullptr, nullptr), clReleaseMemObject);
  if (!x) GTEST_SKIP() << "the device has no buffer of 4 GiB";
  for (const auto& [at, value] : {std::pair{size_t{0}, FloatToHalf(1)}, {kFar, FloatToHalf(2)}}) {
    ASSERT_EQ(clEnqueueWriteBuffer(queue, x.get(), CL_TRUE, at * sizeof(half), sizeof(half), &value,
                                   0, nullptr, nullptr),
              CL_SUCCESS);
  }
  cl_mem y = buffer(halves({10, 20}));
  EXPECT_EQ(Axpy<half>(2, FloatToHalf(1), x.get(), 0, kFar, y, 0, 1, q), kSuccess);
  EXPECT_EQ(Axpy<half>(1, FloatToHalf(3), x.get(), kFar, 1, y, 0, 1, q), kSuccess);
  EXPECT_EQ(read<half>(y), halves({17, 22}));
}

TEST_F(ThoroughResults, AStepThatIsNeverTakenMayBeOfAnySize) {
  cl_mem y = buffer({10, 20});
  EXPECT_EQ(Axpy<float>(1, 2, buffer({1, 2}), 1, SIZE_MAX, y, 0, SIZE_MAX, q), kSuccess);
  EXPECT_EQ(read(y), (Floats{14, 20}));
}

}  // namespace
}  // namespace temper::testing
