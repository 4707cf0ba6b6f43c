#include "runtimes/devices.hpp"

#include "database/identity/identity.hpp"
#include "support/setup.hpp"

namespace temper::testing {

using namespace impl;

DeviceInfo typical(const DeviceStrings& strings) {
  const IdentityRules shipped("");
  const DeviceLimits limits = shipped.figures_of(shipped.identify(strings)).typical_limits();
  return shipped.completed({.strings = strings, .limits = limits});
}

std::vector<DeviceInfo> absent_devices() {
  struct Row {
    const char *vendor, *name;
    int64_t units, work_group, local_kib, allocation_mib;
    bool fp64;
  };
  constexpr const char* kAmd = "Advanced Micro Devices, Inc.";
  constexpr const char* kIntel = "Intel(R) Corporation";
  constexpr Row kRows[] = {
      {kAmd, "gfx90a:sramecc+:xnack-", 110, 256, 64, 55692, true},
      {kAmd, "gfx1100", 48, 256, 64, 20876, true},
      {kAmd, "Ellesmere", 36, 256, 32, 4048, true},
      {kIntel, "Intel(R) Arc(TM) A770 Graphics", 512, 1024, 64, 4095, false},
      {kIntel, "Intel(R) UHD Graphics 620", 24, 256, 64, 3072, true},
      {"ARM", "Mali-G610 r0p0", 4, 1024, 32, 1024, false},
      {"ARM", "Mali-T760", 4, 256, 32, 512, true},
      {"QUALCOMM", "QUALCOMM Adreno(TM) 740", 6, 1024, 32, 1024, false},
      {"QUALCOMM", "QUALCOMM Adreno(TM) 330", 4, 512, 8, 256, false},
      {"Apple", "Apple M1 Max", 32, 256, 32, 4096, false},
  };
  std::vector<DeviceInfo> devices;
  for (const Row& row : kRows) {
    devices.push_back(described({.strings = {.vendor = row.vendor, .name = row.name},
                                 .limits = {.compute_units = row.units,
                                            .max_work_group = row.work_group,
                                            .local_memory_bytes = row.local_kib * kKiB,
                                            .max_allocation_bytes = row.allocation_mib * kMiB,
                                            .fp64 = row.fp64}}));
  }
  return devices;
}

}  // namespace temper::testing
