#pragma once

#include <cstdint>

#include "core/device_info.hpp"

// The one place that tells from a device's strings what it can do, and what its driver gets wrong.
namespace temper::impl {

struct Capabilities {
  /// A group of one item, working in vectors, suits it. Mesa runs even a CPU as it would a GPU.
  bool runs_like_cpu;
  /// A group may wait for another's stores. OpenCL itself does not promise that.
  bool groups_can_wait;
  bool async_copy;  ///< NVIDIA's cp.async, from compute capability 8.0.
  bool sm90a;       ///< TMA and wgmma.
  bool clusters;
  /// A built kernel's private memory tells against it. Not on NVIDIA's drivers, where plans limit
  /// the registers on purpose.
  bool reports_spills;
  /// That a group can really have. Beyond the reported size, it takes a self-check.
  int64_t local_bytes;
  /// Its set of matrix or dot instructions, or nothing. It lasts as long as the DeviceInfo.
  std::string_view instructions;
};

Capabilities capabilities_of(const DeviceInfo& device);

/// For a CPU.
bool is_x86(const DeviceStrings& strings);

struct Quirks {
  bool compiles_at_first_launch;   ///< PoCL compiles a kernel again for its group size.
  bool assembly_crashes_compiler;  ///< PoCL 4 to 6 take inline assembly for local memory.
  /// Mesa keeps a variable in memory if it is accessed as another type. Unions do that, and so does
  /// the code that its front end makes of an inlined function.
  bool keeps_casts_in_memory;
  /// Before Mesa 26, a store to a struct counts as dead if only a copy of the whole struct reads it
  /// before the next store. Any unrolled loop that passes a struct by value does that.
  bool drops_stores_to_structs;
  bool unroll_counts_crash_compiler;  ///< Mesa aborts on the SPIR-V that some of them give.
  /// Mesa 22 takes many minutes over a tiled product, and allows a kernel only one subgroup.
  bool needs_simple_kernels;
  /// llvmpipe ends an item's loops after 65,535 rounds in all, and reports a success.
  bool cuts_loops_short;
  /// llvmpipe leaves functions as calls unless they are marked for inlining, and gets some wrong.
  bool miscompiles_calls;
  bool accepts_llvm_options;    ///< Mesa does, before version 26.
  bool understates_group_size;  ///< NVIDIA's OpenCL does, for a built kernel.
};

Quirks quirks_of(const DeviceStrings& strings);

}  // namespace temper::impl
