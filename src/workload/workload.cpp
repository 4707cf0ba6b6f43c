#include "workload/workload.hpp"

#include <algorithm>
#include <limits>
#include <tuple>
#include <unordered_map>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "dispatch/task.hpp"
#include "routines/steps.hpp"
#include "workload/details.hpp"
#include "workload/routine.hpp"

namespace temper::impl {

namespace {

/// Of the operands that a row's alignments are about. One that the routine lacks is kNoSlot.
std::array<Slot, 3> slots_of(const Routine& routine) {
  return {routine.a, routine.slot_of('b'), routine.c};
}

}  // namespace

Problem problem_of(const WorkloadRow& call) {
  const Routine& routine = find_routine(call.routine);
  Problem problem = checked_problem_of(routine, call.shape);
  bool is_tight = true;
  for (size_t i = 0; i < call.alignments.size(); ++i) {
    const int64_t bytes = call.alignments[i];
    const Slot slot = slots_of(routine)[i];
    const DType type = is_quantized_product(problem) ? problem.operands[slot].type
                                                     : type_for_alignment(call.shape, i);
    if (bytes < size_of(type) || (bytes & (bytes - 1)) != 0) {
      reject("an alignment is {}; it must be a power of two, and at least the {} bytes of one {}",
             bytes, size_of(type), name_of(type));
    }
    if (slot == kNoSlot || bytes >= access_bytes(problem.operands[slot])) continue;
    problem.operands[slot].alignment = bytes;
    is_tight = false;
  }
  if (call.details.empty())
    return is_tight ? problem : lowered_again(problem, has_blocks(call.shape.type));
  try {
    return with_details(problem, call.details);
  } catch (const Error& error) {
    reject("{}: {}", routine.name, error.what());
  }
}

WorkloadRow row_of(const Problem& problem) {
  const Routine& routine = routine_of(problem);
  WorkloadRow row = {std::string(routine.name), shape_of(problem)};
  // A row's sizes are positive. The details say which operands are empty.
  for (const auto& [name, size] :
       {std::pair{'m', &row.shape.m}, {'n', &row.shape.n}, {'k', &row.shape.k}}) {
    if (routine.takes(name) && (name != 'k' || routine.storage != Storage::banded))
      *size = std::max<int64_t>(*size, 1);
  }
  const Problem tight = problem_of(row);
  for (size_t i = 0; i < row.alignments.size(); ++i) {
    const Slot slot = slots_of(routine)[i];
    if (slot != kNoSlot && problem.operands[slot].alignment < tight.operands[slot].alignment) {
      row.alignments[i] = problem.operands[slot].alignment;
    }
  }
  row.details = details_of(problem, problem_of(row));
  return row;
}

Problem tuned_problem_of(const WorkloadRow& call) { return as_step(problem_of(call)); }

std::string to_string(const WorkloadRow& call) {
  const Shape& shape = call.shape;
  std::string text = fmt::format("{} {}", call.routine, name_of(shape.type));
  if (shape.out_type != shape.type) text += fmt::format(">{}", name_of(shape.out_type));
  if (shape.mode != MathMode::standard) text += fmt::format(" {}", name_of(shape.mode));
  const Routine& routine = find_routine(call.routine);
  if (routine.takes('a')) text += {' ', static_cast<char>(shape.trans_a)};
  if (routine.takes('b')) text += static_cast<char>(shape.trans_b);
  char separator = ' ';
  for (const auto& [name, size] : {std::pair{'m', shape.m}, {'n', shape.n}, {'k', shape.k}}) {
    if (routine.takes(name)) text += std::exchange(separator, 'x') + std::to_string(size);
  }
  if (shape.batch != 1) text += fmt::format(" batch {}", shape.batch);
  if (problem_of(WorkloadRow{call.routine, shape, call.alignments}) !=
      problem_of(WorkloadRow{call.routine, shape})) {
    text +=
        fmt::format(" align {}/{}/{}", call.alignments[0], call.alignments[1], call.alignments[2]);
  }
  return call.details.empty() ? text : text + ' ' + call.details;
}

Workload merge_repeats(const Workload& workload) {
  Workload distinct;
  // By hash, since a problem is several times as large as its row.
  std::unordered_multimap<size_t, size_t> positions;
  for (const WorkloadRow& call : workload) {
    const Problem problem = problem_of(call);
    const size_t hash = ProblemHash()(problem);
    const auto [first, last] = positions.equal_range(hash);
    const auto found = std::find_if(first, last, [&](const auto& entry) {
      return problem_of(distinct[entry.second]) == problem;
    });
    if (found == last) {
      positions.emplace(hash, distinct.size());
      distinct.push_back(call);
    } else if (std::optional<int64_t>& count = distinct[found->second].count; count || call.count) {
      const int64_t earlier = count.value_or(1);
      count =
          earlier + std::min(call.count.value_or(1), std::numeric_limits<int64_t>::max() - earlier);
    }
  }
  return distinct;
}

Workload tunable_calls(const Workload& workload, const Target& target) {
  Workload calls;
  for (const WorkloadRow& call : workload) {
    const Problem whole = problem_of(call);
    for (const auto& [problem, count] : parts_of(whole, target)) {
      if (flops_of(problem) == 0) continue;
      const std::optional<Problem> stored = problem_of(task_of(problem));
      WorkloadRow part = call;
      if (stored &&
          (problem != as_step(whole) || stored->keys != whole.keys || !call.details.empty())) {
        part = {.routine = std::string(routine_of(*stored).name),
                .shape = shape_of(*stored),
                .count = call.count};
        part.alignments.fill(std::max(
            {task_of(problem).alignment, size_of(part.shape.type), size_of(part.shape.out_type)}));
      }
      if (part.count) part.count = exact_product(*part.count, count).value_or(INT64_MAX);
      calls.push_back(std::move(part));
    }
  }
  return merge_repeats(calls);
}

Workload shard_of(Workload workload, int64_t index, int64_t count) {
  std::ranges::stable_sort(workload, {}, [](const WorkloadRow& call) {
    const Shape& shape = call.shape;
    return std::tie(call.routine, shape.type, shape.out_type, shape.mode, shape.trans_a,
                    shape.trans_b);
  });
  const auto size = static_cast<int64_t>(workload.size());
  const auto start = [&](int64_t part) {
    return workload.begin() + part * (size / count) + std::min(part, size % count);
  };
  return {start(index), start(index + 1)};
}

}  // namespace temper::impl
