#include <cstdlib>
#include <filesystem>
#include <temper/tuning.hpp>

#include "clblast/fixture.hpp"
#include "support/checks.hpp"

namespace temper::testing {
namespace {

using Parameters = std::unordered_map<std::string, size_t>;
using ::testing::HasSubstr;

Parameters retrieved(const std::string& kernel, Precision precision = Precision::kSingle) {
  Parameters parameters;
  EXPECT_EQ(RetrieveParameters(opencl_device(), kernel, precision, parameters), kSuccess) << kernel;
  return parameters;
}

TEST(Overrides, EachKernelNeedsAllItsKeysAndKeepsTheirValues) {
  const std::map<std::string, size_t> key_counts = {
      {"Xaxpy", 3},        {"Xdot", 2},   {"Xgemv", 2},       {"XgemvFast", 3},
      {"XgemvFastRot", 3}, {"Xger", 3},   {"Xgemm", 16},      {"XgemmDirect", 10},
      {"Xconvgemm", 10},   {"Copy", 4},   {"Pad", 4},         {"Transpose", 4},
      {"Padtranspose", 3}, {"Invert", 4}, {"GemmRoutine", 1}, {"TrsvRoutine", 1}};
  for (const auto& [kernel, key_count] : key_counts) {
    const Parameters before = retrieved(kernel, Precision::kDouble);
    EXPECT_EQ(before.size(), key_count) << kernel;
    Parameters changed = before;
    for (auto& [key, value] : changed) value += 7;

    Parameters given = changed;
    given["UNKNOWN"] = 1;
    for (const auto& [key, value] : changed) {
      Parameters lacking = given;
      lacking.erase(key);
      EXPECT_EQ(OverrideParameters(opencl_device(), kernel, Precision::kDouble, lacking),
                kMissingOverrideParameter);
    }
    EXPECT_EQ(retrieved(kernel, Precision::kDouble), before);
    EXPECT_EQ(OverrideParameters(opencl_device(), kernel, Precision::kDouble, given), kSuccess);
    EXPECT_EQ(ClearCache(), kSuccess);
    EXPECT_EQ(retrieved(kernel, Precision::kDouble), changed);
    EXPECT_EQ(retrieved(kernel, Precision::kHalf), before);
  }
}

TEST(Overrides, UnknownKernelsPrecisionsAndDevicesHaveClblastsCodes) {
  Parameters parameters = retrieved("Xdot");
  EXPECT_EQ(OverrideParameters(opencl_device(), "xdot", Precision::kSingle, parameters),
            kDatabaseError);
  EXPECT_EQ(RetrieveParameters(opencl_device(), "Xdot", Precision::kAny, parameters),
            kDatabaseError);
  EXPECT_EQ(static_cast<int>(RetrieveParameters(nullptr, "Xdot", Precision::kSingle, parameters)),
            CL_INVALID_DEVICE);
  EXPECT_EQ(CLBlastFillCache(nullptr), CL_INVALID_DEVICE);
  EXPECT_EQ(CLBlastOverrideParameters(opencl_device(), nullptr, CLBlastPrecisionSingle, 0, nullptr,
                                      nullptr),
            CLBlastInvalidValue);
}

TEST(Overrides, ImpossibleOnesAreLoggedAndChangeNoResult) {
  in_fresh_process([] {
    setenv("TEMPER_LOG", "debug", 1);
    setenv("CLBLAST_BUILD_OPTIONS", "-no-such-option", 1);
    ::testing::internal::CaptureStderr();
    const char* names[] = {"WGS", "WPT", "VW"};
    const size_t values[] = {1 << 30, 0, 3};
    const auto overridden = CLBlastOverrideParameters(opencl_device(), "Xaxpy",
                                                      CLBlastPrecisionSingle, 3, names, values);
    Program program;
    cl_mem y = program.buffer({10, 20});
    const auto ran = Axpy<float>(2, 2, program.buffer({1, 2}), 0, 1, y, 0, 1, &program.queue);
    const std::string log = ::testing::internal::GetCapturedStderr();

    EXPECT_EQ(overridden, CLBlastSuccess);
    EXPECT_EQ(ran, kSuccess);
    EXPECT_EQ(program.read(y), (Floats{12, 24}));
    EXPECT_THAT(log, HasSubstr("Xaxpy is ignored by Temper's kernels: VW=3 WGS=1073741824 WPT=0"));
    EXPECT_THAT(log, HasSubstr("CLBLAST_BUILD_OPTIONS is ignored"));
    EXPECT_THAT(log, HasSubstr("launching map"));
  });
}

TEST_F(Clblast, TheTunersRefuseBadArguments) {
  Parameters parameters;
  EXPECT_EQ(TuneXgemm<float>(nullptr, 8, 8, 8, 1, parameters), kInvalidCommandQueue);
  EXPECT_EQ(TuneXgemm<float>(q, 8, 0, 8, 1, parameters), kInvalidDimension);
  EXPECT_EQ(TuneXger<float>(q, size_t{1} << 40, size_t{1} << 40, 1, parameters), kInvalidValue);
  EXPECT_TRUE(parameters.empty());

  const Queue native = Queue::from_opencl(queue);
  EXPECT_THROW(tuning::tune(native, {}, 1), Error);
  EXPECT_THROW(tuning::tune(native, {{.routine = "axpy", .n = 8}}, 0), Error);
  EXPECT_THROW(tuning::tune(native, {{.routine = "axpy"}}, 1), Error);
  EXPECT_THROW(tuning::tune(native, {{.routine = "apxy", .n = 8}}, 1), Error);
  EXPECT_THROW(tuning::tune(native, {{.routine = "trsv", .n = 8, .transposes = "X"}}, 1), Error);
}

TEST(Thorough, TuningStoresRecordsThatTheNextCallUses) {
  in_fresh_process([] {
    const TemporaryFolder records;
    setenv("TEMPER_DB_DIR", records.path().c_str(), 1);
    setenv("TEMPER_LOG", "debug", 1);
    Program program;
    cl_mem x = program.buffer(Floats(777, 1));
    cl_mem y = program.buffer(Floats(777, 1));
    const auto log_of_axpy = [&] {
      ::testing::internal::CaptureStderr();
      Axpy<float>(777, 2, x, 0, 1, y, 0, 1, &program.queue);
      return ::testing::internal::GetCapturedStderr();
    };
    EXPECT_THAT(log_of_axpy(), HasSubstr("look-up"));
    EXPECT_THAT(log_of_axpy(), ::testing::Not(HasSubstr("look-up")));

    Parameters parameters;
    ASSERT_EQ(TuneXaxpy<float>(&program.queue, 777, 0.01, parameters), kSuccess);
    EXPECT_EQ(OverrideParameters(opencl_device(), "Xaxpy", Precision::kSingle, parameters),
              kSuccess);
    EXPECT_FALSE(std::filesystem::is_empty(records.path()));
    EXPECT_THAT(log_of_axpy(), HasSubstr("look-up"));
    EXPECT_EQ(program.read(y), Floats(777, 7));
  });
}

TEST(Thorough, AfterFillCacheAProductCompilesNothing) {
  in_fresh_process([] {
    const TemporaryFolder cache;
    setenv("TEMPER_CACHE_DIR", cache.path().c_str(), 1);
    setenv("TEMPER_LOG", "debug", 1);
    ASSERT_EQ(FillCache(opencl_device()), kSuccess);

    constexpr size_t n = 512;
    Program program;
    cl_mem a = program.buffer(Floats(n * n, 1));
    cl_mem c = program.buffer(Floats(n * n, kNan));
    ::testing::internal::CaptureStderr();
    Gemm<float>(kColumns, kN, kN, n, n, n, 1, a, 0, n, a, 0, n, 0, c, 0, n, &program.queue);
    const std::string log = ::testing::internal::GetCapturedStderr();
    EXPECT_THAT(log, HasSubstr("from the disk cache"));
    EXPECT_THAT(log, ::testing::Not(HasSubstr("compiled")));
    EXPECT_TRUE(program.read(c) == Floats(n * n, n));
  });
}

}  // namespace
}  // namespace temper::testing
