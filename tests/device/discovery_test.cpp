#include "device/discovery.hpp"

#include "support/checks.hpp"
#include "support/setup.hpp"

namespace temper::testing {
namespace {

using namespace impl;

std::vector<DeviceInfo> laptop() {
  const DeviceStrings rtx = {.name = "NVIDIA GeForce RTX 3050", .compute_capability = "8.6"};
  std::vector<DeviceInfo> devices = {
      {"opencl:0", {.name = "pthread-skylake", .type = DeviceType::cpu}, {.compute_units = 128}},
      {"opencl:1", {.name = "Intel(R) Iris(R) Xe Graphics"}, {.compute_units = 96}},
      {"opencl:2", rtx, {.compute_units = 16}},
      {"cuda:0", rtx, {.compute_units = 16}}};
  devices[2].strings.platform = kNvidiaOpenClPlatform;
  devices[3].strings.platform = kCudaPlatform;
  return devices;
}

TEST(Discovery, PrefersCudaThenNvidiasOpenClThenAnyGpuThenTheCpu) {
  for (auto devices = laptop(); !devices.empty(); devices.pop_back()) {
    EXPECT_EQ(select_device(devices, "").id, devices.back().id);
  }
}

TEST(Discovery, PrefersACardToAnIntegratedGpuThatCountsMoreUnits) {
  std::vector<DeviceInfo> devices = {{.id = "opencl:0",
                                      .strings = {.name = "Intel(R) Iris(R) Xe Graphics"},
                                      .limits = {.compute_units = 96},
                                      .shares_host_memory = true},
                                     {"opencl:1", {.name = "gfx1100"}, {.compute_units = 48}}};
  EXPECT_EQ(select_device(devices, "").id, "opencl:1");
  EXPECT_EQ(select_device(devices, "gpu").id, "opencl:1");
}

TEST(Discovery, SelectsByIdBackEndOrPartOfANameAsTyped) {
  const auto devices = laptop();
  EXPECT_EQ(select_device(devices, " OpenCL:1\n").id, "opencl:1");
  EXPECT_EQ(select_device(devices, "opencl").id, "opencl:2");
  EXPECT_EQ(select_device(devices, "iris").id, "opencl:1");
  EXPECT_EQ(select_device(devices, "RTX").id, "cuda:0");
}

TEST(Discovery, SelectsByTypeWhateverTheNamesSay) {
  auto devices = laptop();
  devices[0].strings.name = "APU with a GPU";
  devices[1].strings.name = "Graphics of the CPU";
  EXPECT_EQ(select_device(devices, "CPU").id, "opencl:0");
  EXPECT_EQ(select_device(devices, "gpu").id, "cuda:0");
  devices.resize(1);
  EXPECT_TRUE(fails(ErrorKind::no_device, "'gpu'", [&] { select_device(devices, "gpu"); }));
}

TEST(Discovery, SaysWhatThereIsOrWhatToInstall) {
  EXPECT_TRUE(fails(ErrorKind::no_device, "'cuda:1'; this machine has opencl:0 (pthread-skylake)",
                    [] { select_device(laptop(), "cuda:1"); }));
  EXPECT_TRUE(fails(ErrorKind::no_device, "pocl-opencl-icd", [] { select_device({}, ""); }));
}

TEST(Discovery, OpeningADeviceTwiceSharesItsContext) {
  EXPECT_EQ(open_device(test_device()->info().id), test_device());
}

}  // namespace
}  // namespace temper::testing
