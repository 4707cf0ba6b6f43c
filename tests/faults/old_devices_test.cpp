// A machine whose first OpenCL device is too old.
#include <gmock/gmock.h>

#include <cstdlib>

#include "device/opencl/backend.hpp"
#include "support/checks.hpp"

namespace temper::testing {
namespace {

void expect_devices(const char* first_language, const std::vector<std::string>& expected) {
  in_fresh_process([&] {
    setenv("POCL_DEVICES", "pthread pthread", 1);
    setenv("TEMPER_TEST_FIRST_LANGUAGE", first_language, 1);
    std::vector<std::string> ids;
    for (const impl::DeviceInfo& device : impl::opencl::list_devices()) {
      ids.push_back(impl::opencl::open_device(device)->info().id);
      EXPECT_TRUE(device.shares_host_memory);
    }
    EXPECT_EQ(ids, expected);
  });
}

TEST(OldDevices, AreSkippedAndTheOthersKeepTheirIds) {
  expect_devices("OpenCL C 1.1 ", {"opencl:1"});
  expect_devices("", {"opencl:1"});
  expect_devices("OpenCL C 1.2 ", {"opencl:0", "opencl:1"});
  expect_devices("OpenCL C 2.0", {"opencl:0", "opencl:1"});
}

}  // namespace
}  // namespace temper::testing
