#pragma once

#include <cstdint>

#include "core/device_info.hpp"

// The one place that tells from a device's strings what it can do, and what its driver gets wrong.
namespace temper::impl {

enum class Vendor : uint8_t { unknown, nvidia, amd, intel, apple, arm, qualcomm };

Vendor vendor_of(const DeviceStrings& strings);

struct Capabilities {
  /// A group of one item, working in vectors, suits it. Mesa runs even a CPU as it would a GPU.
  bool runs_like_cpu;
  /// A group may wait for another's stores. OpenCL itself does not promise that.
  bool groups_can_wait;
  bool async_copy;  ///< NVIDIA's cp.async and mma.sync, from compute capability 8.0.
  bool sm90a;       ///< TMA and wgmma.
  bool clusters;
  /// That a group can really have. Beyond the reported size, it takes a self-check.
  int64_t local_bytes;
};

Capabilities capabilities_of(const DeviceInfo& device);

struct Quirks {
  bool compiles_at_first_launch;   ///< PoCL compiles a kernel again for its group size.
  bool assembly_crashes_compiler;  ///< PoCL 4 to 6 take inline assembly for local memory.
  bool loop_hints_crash_compiler;  ///< Mesa aborts on the SPIR-V that some of them give.
  /// Mesa 22 takes many minutes over a tiled product, and allows a kernel only one subgroup.
  bool needs_simple_kernels;
  /// llvmpipe ends an item's loops after 65,535 rounds in all, and reports a success.
  bool cuts_loops_short;
  bool understates_group_size;  ///< NVIDIA's OpenCL does, for a built kernel.
};

Quirks quirks_of(const DeviceStrings& strings);

}  // namespace temper::impl
