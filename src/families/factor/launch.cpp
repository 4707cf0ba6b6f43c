#include "families/factor/launch.hpp"

#include <algorithm>

namespace temper::impl::factor {

bool has_job(const Problem& problem, Factorization::Job job) {
  const auto* factors = problem.as<Factorization>();
  return factors != nullptr && factors->job == job;
}

Launch launch_on(std::string_view kernel, const Problem& problem, Slot slot, int64_t group_size,
                 int64_t local_bytes) {
  const Operand& a = problem.operands[slot];
  const bool is_written = std::ranges::count(problem.outputs(), slot) > 0;
  Launch launch = {.kernel = kernel_for(kernel, problem, a.type, a.type, group_size,
                                        round_up(std::max<int64_t>(local_bytes, 1), kMaxAlignment)),
                   .sizes = {{"repeat", 0},
                             {"m", a.rows},
                             {"n", a.cols},
                             {"batch", a.batch},
                             {"first", problem.as<Factorization>()->first}},
                   .buffers = {(is_written ? writes : reads)("a", problem, slot)}};
  launch.define({{"ADJACENT_ROWS", a.row_stride == 1 || a.rows <= 1 || a.empty()}});
  return launch;
}

Launch panel_launch(std::string_view kernel, const Problem& problem, int64_t group_size,
                    int64_t local_bytes) {
  const Factorization& factors = *problem.as<Factorization>();
  Launch launch = launch_on(kernel, problem, factors.a, group_size, local_bytes);
  for (const auto& [name, slot] :
       {std::pair{"pivots", factors.pivots}, {"tau", factors.tau}, {"info", factors.info}}) {
    if (slot != kNoSlot) launch.buffers.push_back(writes(name, problem, slot));
  }
  return launch;
}

}  // namespace temper::impl::factor
