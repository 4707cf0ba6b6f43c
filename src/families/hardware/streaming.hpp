#pragma once

#include <cstdint>
#include <span>

#include "families/family.hpp"

// What the families share whose speed is that of the memory.
namespace temper::impl {

Access access_of(const Operand& operand, int64_t run);

/// The elements in a run of so many bytes, of the widest of these operands. It is one if the rows
/// of any are not adjacent, unless that is a column which repeats.
int64_t run_of(int64_t bytes, const Target& target, std::span<const Operand> operands);
int64_t run_of(int64_t bytes, const Target& target, const Problem& problem,
               std::span<const Slot> slots);

/// The elements in a Strip of kernels/common/strip.h that has up to so many bytes.
int64_t strip_width(int64_t bytes, DType type);

void define_strip(KernelSpec& kernel, int64_t width, DType type);

/// For KernelSpec::sub_group_size, of a kernel that sums across its group in sub-groups of any
/// size.
int64_t sub_group_size_for(int64_t group_size, const DeviceInfo& device);

/// Whether a band's lines are so short that a CPU reads them fastest one after another.
bool is_narrow_band(const Operand& operand);

/// Zeroes the first 64-bit words of scratch memory, for groups that signal to each other there.
Launch clearing_launch(const Problem& problem, int64_t words, const Target& target);

/// One launch, as the cost model sees it.
struct Traffic {
  double bytes = 0;
  int64_t groups = 1;
  int64_t group_size = 1;
  double rounds = 1;         ///< How often an item waits for its loads.
  int64_t access_bytes = 4;  ///< Of one load.
  int64_t line_bytes = 0;    ///< That a group accesses in one piece.
  int64_t local_bytes = 0;
  int64_t registers = 0;  ///< For each work-item, where they may run short.
  double busy_share = 1;  ///< Of a group's items.
};

double estimated_seconds(const Traffic& traffic, const Target& target);

}  // namespace temper::impl
