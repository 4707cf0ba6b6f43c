#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "families/family.hpp"
#include "routines/example.hpp"

namespace temper::impl {

/// One row of a workload: a call as a program makes it.
struct WorkloadRow {
  std::string routine = "gemm";
  Shape shape;
  /// In bytes, for a, b and c: caps the width of an access, as odd offsets and strides do.
  std::array<int64_t, 3> alignments = {kMaxAlignment, kMaxAlignment, kMaxAlignment};
  std::optional<int64_t> count;  ///< How often the program makes it.
  std::string details;           ///< See details.hpp.
};

using Workload = std::vector<WorkloadRow>;

/// Rejects a call that is empty or that the routine does not take.
Problem problem_of(const WorkloadRow& call);

/// The row whose problem is exactly this one, which a call gave.
WorkloadRow row_of(const Problem& problem);

/// The type of the operand that `alignments[i]` is about.
inline DType type_for_alignment(const Shape& shape, size_t i) {
  return i < 2 ? shape.type : shape.out_type;
}

/// What the tuner runs for one of tunable_calls.
Problem tuned_problem_of(const WorkloadRow& call);

/// "gemm f32 NT 64x64x32", with the batch, output type, mode, alignment and details where they are
/// unusual.
std::string to_string(const WorkloadRow& call);

/// Reads the format of docs/cli.md. Rejects what is wrong or ambiguous, naming the file and line.
Workload parse_workload(std::string_view text, const std::string& file_name);
Workload read_workload(const std::string& path);

/// With one row for each distinct problem, in order of first appearance, and the counts added up.
Workload merge_repeats(const Workload& workload);

/// The distinct calls whose records the workload's kernels are chosen by: for trsm, its general
/// products and its small triangles.
Workload tunable_calls(const Workload& workload, const Target& target);

/// One of `count` parts that together hold each row once. Rows that share kernels stay together.
Workload shard_of(Workload workload, int64_t index, int64_t count);

}  // namespace temper::impl
