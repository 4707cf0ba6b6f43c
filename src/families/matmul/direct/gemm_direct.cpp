#include "families/matmul/direct/gemm_direct.hpp"

#include <algorithm>

#include "families/hardware/streaming.hpp"
#include "families/matmul/launch.hpp"

namespace temper::impl {
namespace {

Planned plan_of(const Problem& problem, const Config& config, const Target& target) {
  if (!config.parameters.empty()) return Refusal{"gemm_direct has no parameters"};
  if (auto refusal = check_matmul_types(problem.a.type, problem.c.type)) return *refusal;
  const int64_t group_size = std::min<int64_t>(target.device.limits.max_work_group, 64);
  KernelSpec kernel = {"gemm_direct", matmul_defines(problem), group_size};
  kernel.defines.push_back({"A_CONJUGATED", problem.a.conjugated});
  kernel.defines.push_back({"B_CONJUGATED", problem.b.conjugated});
  kernel.defines.push_back({"ADDS_MIRROR_IMAGE", problem.operation == Operation::syr2k});

  const int64_t groups = ceil_div(problem.m() * problem.n() * problem.batch(), group_size);
  const Traffic traffic = {
      .bytes = flops_of(problem) * static_cast<double>(size_of(problem.a.type)),
      .groups = groups,
      .group_size = group_size,
      .rounds = static_cast<double>(problem.k())};
  return Plan{.launches = {{std::move(kernel), groups, matmul_sizes(problem, {})}},
              .estimated_seconds = estimated_seconds(traffic, target)};
}

bool solves(const Problem& problem) {
  return problem.is_plain_product() ||
         (problem.operation == Operation::syr2k && is_narrow(problem.c.type));
}

bool suits(const Problem& problem, const Target& target) {
  if (problem.operation == Operation::syr2k) return true;
  return is_mesa_22(target.device.strings) && !is_matvec(problem.operation);
}

std::vector<Config> starting_points(const Problem& /*problem*/, const Target& /*target*/) {
  return {safe_config(gemm_direct_family())};
}

}  // namespace

const Family& gemm_direct_family() {
  static const Family& family = *new Family{.name = "gemm_direct",
                                            .version = 1,
                                            .solves = solves,
                                            .suits = suits,
                                            .plan = plan_of,
                                            .starting_points = starting_points};
  return family;
}

}  // namespace temper::impl
