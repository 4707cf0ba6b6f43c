// A call leaves the program around it as the host BLAS would.

#include <unistd.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include <cfenv>
#include <cfloat>
#include <csignal>

#include "support/checks.hpp"
#include "support/threads.hpp"
#include "system_blas/blas.hpp"

namespace temper::testing {
namespace {

Variables with_host() { return {{"TEMPER_HOST_BLAS", kReferenceBlas}}; }

/// a * b + c, through gemm.
float multiply_add(float a, float b, float c) {
  cblas_sgemm(kColumnMajor, kNoTrans, kNoTrans, 1, 1, 1, 1, &a, 1, &b, 1, 1, &c, 1);
  return c;
}

TEST(ProgramState, TheRoundingModeHolds) {
  in_process_with(with_host(), [] {
    std::fesetround(FE_UPWARD);
    EXPECT_EQ(multiply_add(0x1p-30F, 1, 1), 1 + FLT_EPSILON);
    for (const int mode : {FE_DOWNWARD, FE_TOWARDZERO}) {
      std::fesetround(mode);
      float y = 1;
      cblas_saxpy(1, -1, std::array{0x1p-30F}.data(), 1, &y, 1);
      EXPECT_EQ(y, 1 - FLT_EPSILON / 2);
      EXPECT_EQ(std::fegetround(), mode);
    }
    EXPECT_EQ(spy().queues, 0);

    std::fesetround(FE_TONEAREST);
    EXPECT_EQ(multiply_add(0x1p-30F, 1, 1), 1);
    EXPECT_EQ(spy().products, 1);
  });
}

TEST(ProgramState, WithNoOtherBlasDirectedRoundingIsRefused) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT((std::fesetround(FE_UPWARD), multiply_add(1, 1, 1)), ::testing::ExitedWithCode(1),
              "cblas_sgemm: a device can only round to nearest");
}

#ifdef __x86_64__

TEST(ProgramState, ModesThatAreSetInSseAloneHold) {
  in_process_with(with_host(), [] {
    _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
    EXPECT_EQ(multiply_add(0x1p-30F, 1, 1), 1 + FLT_EPSILON);
    _MM_SET_ROUNDING_MODE(_MM_ROUND_NEAREST);
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    EXPECT_EQ(multiply_add(FLT_MIN, 0.5, 0), 0);
    EXPECT_EQ(spy().products, 0);
  });
}

TEST(ProgramState, ArithmeticStillTraps) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto expect_trap = [](const std::function<void()>& arithmetic) {
    EXPECT_EXIT((set_variables(with_host()), multiply_add(1, 1, 1), arithmetic()),
                ::testing::KilledBySignal(SIGFPE), "");
  };
  expect_trap([] {
    feenableexcept(FE_OVERFLOW);
    multiply_add(FLT_MAX, 2, 0);
  });
  expect_trap([] { _exit(getpid() / spy().queues.exchange(0) / spy().queues); });
}

#endif

TEST(ProgramState, NoThreadOfOursTakesASignal) {
  in_process_with({}, [] {
    std::vector<float> x(size_t{1} << 20, 1);  // Enough for several threads to copy.
    cblas_sscal(static_cast<int>(x.size()), 2, x.data(), 1);
    EXPECT_EQ(x.back(), 2);
    EXPECT_THAT(threads_that_take(SIGUSR1), ::testing::ElementsAre(gettid()));
  });
}

TEST(ProgramState, AFirstCallNeedsLittleStack) {
  in_process_with(with_host(), [] {
    const TemporaryFolder empty_cache;
    set_variables({{"TEMPER_CACHE_DIR", empty_cache.path()}});
    on_small_stack([] { EXPECT_EQ(multiply_add(2, 3, 1), 7); });
    EXPECT_EQ(spy().products, 1);
  });
}

}  // namespace
}  // namespace temper::testing
