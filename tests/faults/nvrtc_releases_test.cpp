// A machine that has NVRTC 11, 12 and 13 side by side.
#include <temper/temper.hpp>

#include <algorithm>
#include <cstdlib>

#include "device/cuda/compiler.hpp"
#include "faults/drivers/nvrtc.hpp"
#include "faults/sweep.hpp"
#include "support/checks.hpp"

namespace temper::testing {
namespace {

void set(const StandInSetting& setting, int value) {
  setenv(setting.variable, std::to_string(value).c_str(), 1);
}

std::string chosen(int cuda_major, int architecture) {
  const auto compiler = impl::cuda::Compiler::open(cuda_major, architecture);
  return compiler ? compiler->description() : "none";
}

/// In f16, for which Hopper's own kernels are the first choice.
void multiply() {
  constexpr int64_t kOrder = 1024;
  Queue queue("cuda:0");
  const Buffer input(queue, Type::f16, kOrder * kOrder);
  const Buffer output(queue, Type::f16, kOrder * kOrder);
  const View a = column_major(input, kOrder, kOrder);
  gemm(queue, 1, a, a, 0, column_major(output, kOrder, kOrder));
}

TEST(NvrtcReleases, TheNewestServesThatSuitsTheDeviceAndTheDriver) {
  EXPECT_EQ(chosen(13, 80), "NVRTC 13.99 for sm_80");
  EXPECT_EQ(chosen(13, 70), "NVRTC 12.99 for sm_70");
  EXPECT_EQ(chosen(13, 35), "NVRTC 11.99 for sm_35");
  EXPECT_EQ(chosen(12, 90), "NVRTC 12.99 for sm_90a");
  EXPECT_EQ(chosen(11, 90), "NVRTC 11.99 for sm_90");
  EXPECT_EQ(chosen(11, 120), "none");
}

TEST(NvrtcReleases, PascalAndVoltaWorkThoughTheNewestDropsThem) {
  for (const int architecture : {61, 70}) {
    in_fresh_process([&] {
      set(kStandInArchitecture, architecture);
      EXPECT_NO_THROW(multiply());
    });
  }
}

TEST(NvrtcReleases, HopperWorksWithoutTheTargetForItsOwnKernels) {
  in_fresh_process([] {
    set(kStandInArchitecture, 90);
    set(kStandInCudaMajor, 11);
    // Hopper's own kernels would fail at their launch: this driver too has no tensor maps.
    EXPECT_NO_THROW(multiply());
  });
}

TEST(NvrtcReleases, AnotherVersionReusesNoKernelAndNoVerdict) {
  const auto expect_with = [](int minor, bool is_new) {
    in_fresh_process([&] {
      set(kStandInNvrtcMinor, minor);
      const std::vector<DriverCall> calls = calls_made_by(multiply);
      const auto count = [&](std::string_view function) {
        return std::ranges::count(calls, function, &DriverCall::function);
      };
      EXPECT_EQ(count("nvrtcCompileProgram") > 0, is_new);
      // Only a check reads a result.
      EXPECT_EQ(count("cuMemcpyDtoHAsync_v2") > 0, is_new);
    });
  };
  expect_with(97, true);
  expect_with(97, false);
  expect_with(98, true);
}

}  // namespace
}  // namespace temper::testing
