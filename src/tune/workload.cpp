#include "tune/workload.hpp"

#include <algorithm>
#include <limits>
#include <tuple>
#include <unordered_map>

#include "core/error.hpp"
#include "tune/routine.hpp"

namespace temper::impl {

Problem problem_of(const Call& call) {
  Problem problem = find_routine(call.routine).problem(call.shape);
  const std::array<Operand*, 3> operands = {&problem.a, &problem.b, &problem.c};
  for (size_t i = 0; i < operands.size(); ++i) {
    const int64_t bytes = call.alignments[i];
    if (bytes < size_of(operands[i]->type) || (bytes & (bytes - 1)) != 0) {
      reject("an alignment is {}; it must be a power of two, and at least the {} bytes of one {}",
             bytes, size_of(operands[i]->type), name_of(operands[i]->type));
    }
    if (bytes < access_bytes(*operands[i])) operands[i]->alignment = bytes;
  }
  return problem;
}

std::string to_string(const Call& call) {
  const MatMulShape& shape = call.shape;
  std::string text = fmt::format("{} {}", call.routine, name_of(shape.type));
  if (shape.out_type != shape.type) text += fmt::format(">{}", name_of(shape.out_type));
  if (shape.mode != MathMode::standard) text += fmt::format(" {}", name_of(shape.mode));
  text += fmt::format(" {}{} {}x{}x{}", static_cast<char>(shape.trans_a),
                      static_cast<char>(shape.trans_b), shape.m, shape.n, shape.k);
  if (shape.batch != 1) text += fmt::format(" batch {}", shape.batch);
  if (problem_of(call) != problem_of(Call{call.routine, shape})) {
    text +=
        fmt::format(" align {}/{}/{}", call.alignments[0], call.alignments[1], call.alignments[2]);
  }
  return text;
}

Workload merge_repeats(const Workload& workload) {
  Workload distinct;
  std::unordered_map<Problem, size_t, ProblemHash> positions;
  for (const Call& call : workload) {
    const auto [found, is_new] = positions.try_emplace(problem_of(call), distinct.size());
    if (is_new) {
      distinct.push_back(call);
    } else if (std::optional<int64_t>& count = distinct[found->second].count; count || call.count) {
      const int64_t earlier = count.value_or(1);
      count =
          earlier + std::min(call.count.value_or(1), std::numeric_limits<int64_t>::max() - earlier);
    }
  }
  return distinct;
}

Workload shard_of(Workload workload, int64_t index, int64_t count) {
  std::ranges::stable_sort(workload, {}, [](const Call& call) {
    const MatMulShape& shape = call.shape;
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
