#include <sched.h>

#include <cstdlib>

#include "faults/sweep.hpp"
#include "support/checks.hpp"
#include "system_blas/blas.hpp"

namespace temper::testing {
namespace {

using Floats = std::vector<float>;

void offload_always() { setenv("TEMPER_OFFLOAD", "always", 1); }

/// The output is an input too, so it is wrong if both sides do the work.
bool adds_once() {
  constexpr int kSize = 3000;
  const Floats x(kSize, 1);
  Floats y(kSize, 5);
  cblas_saxpy(kSize, 2, x.data(), 1, y.data(), 1);
  return y == Floats(kSize, 7);
}

TEST(SystemBlas, ALackOfMemoryCostsOnlyThatCallTheDevice) {
  in_fresh_process([] {
    offload_always();
    ASSERT_TRUE(adds_once());
    const std::vector<DriverCall> calls = calls_made_by(adds_once);
    ASSERT_EQ(std::ranges::count(calls, "clEnqueueNDRangeKernel", &DriverCall::function), 1);
    for (const DriverCall& call : calls) {
      const Injection injection(Fault::out_of_memory, call);
      EXPECT_TRUE(adds_once()) << call.function;
      EXPECT_TRUE(injection.has_struck()) << call.function;
    }
  });
}

TEST(SystemBlas, TheHostTakesOverFromADeviceThatIsLost) {
  for (const char* function :
       {"clGetDeviceInfo", "clCreateContext", "clCreateBuffer", "clEnqueueMapBuffer",
        "clWaitForEvents", "clBuildProgram", "clEnqueueNDRangeKernel", "clEnqueueReadBuffer"}) {
    in_fresh_process([&] {
      offload_always();
      const Injection injection(Fault::lost_device, {function});
      ::testing::internal::CaptureStderr();
      const bool first_is_right = adds_once();
      const bool both_are_right = adds_once() && first_is_right;
      EXPECT_THAT(::testing::internal::GetCapturedStderr(),
                  ::testing::HasSubstr("CL_DEVICE_NOT_AVAILABLE"));
      EXPECT_TRUE(both_are_right) << function;
    });
  }
}

/// Its result comes back in several chunks, and the device is lost after the first.
template <typename Routine>
void lose_the_device_halfway(const Routine& routine) {
  constexpr int kSize = 4 << 20;
  const Floats x(kSize, 1);
  Floats y(kSize);
  // On one core, chunks come back one after the other.
  cpu_set_t core = {};
  CPU_SET(sched_getcpu(), &core);
  sched_setaffinity(0, sizeof core, &core);
  offload_always();
  routine(kSize, x.data(), y.data());
  y.assign(kSize, 0);
  const Injection injection(Fault::lost_device, {"clEnqueueReadBuffer", 1});
  routine(kSize, x.data(), y.data());
  EXPECT_TRUE(injection.has_struck() && y == x);
}

TEST(SystemBlas, AResultThatIsCutOffIsComputedAgainUnlessItsInputIsGone) {
  in_fresh_process([] {
    lose_the_device_halfway([](int n, const float* x, float* y) { cblas_scopy(n, x, 1, y, 1); });
  });
  const auto add = [](int n, const float* x, float* y) { cblas_saxpy(n, 1, x, 1, y, 1); };
  EXPECT_EXIT(lose_the_device_halfway(add), ::testing::ExitedWithCode(1),
              "cut off.*CL_DEVICE_NOT_AVAILABLE");
}

}  // namespace
}  // namespace temper::testing
