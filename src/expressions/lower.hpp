#pragma once

#include "expressions/fusion.hpp"
#include "problems/call.hpp"

namespace temper::impl::fused {

/// A kernel as a call, whose arguments still lack their memory and their values.
struct Lowered {
  Call call;
  /// What the arguments' batch_offsets point to.
  std::vector<std::vector<int64_t>> offsets;
};

/// A problem has rows, columns and a batch, so the kernel's axes are joined where every operand
/// allows it, and any beyond three become a table of offsets. Nothing if its lines are not one
/// axis.
std::optional<Lowered> lower(const Graph& graph, const Fusion& fusion, MathMode mode);

}  // namespace temper::impl::fused
