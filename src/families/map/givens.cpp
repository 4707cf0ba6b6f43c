#include "families/map/givens.hpp"

#include "families/hardware/streaming.hpp"
#include "families/matmul/launch.hpp"

namespace temper::impl {
namespace {

Planned plan_of(const Problem& problem, const Config& config, const Target& target) {
  if (!config.parameters.empty()) return Refusal{"givens has no parameters"};
  KernelSpec kernel = {"givens", matmul_defines(problem)};
  kernel.defines.push_back({"MODIFIED", problem.operation == Operation::rotmg});
  return Plan{.launches = {{std::move(kernel), 1, {problem.b.row_stride}}},
              .estimated_seconds = estimated_seconds({}, target)};
}

bool solves(const Problem& problem) {
  return problem.operation == Operation::rotg || problem.operation == Operation::rotmg;
}

std::vector<Config> starting_points(const Problem& /*problem*/, const Target& /*target*/) {
  return {safe_config(givens_family())};
}

}  // namespace

const Family& givens_family() {
  static const Family& family = *new Family{.name = "givens",
                                            .version = 1,
                                            .solves = solves,
                                            .suits = suits_every_device,
                                            .plan = plan_of,
                                            .starting_points = starting_points};
  return family;
}

}  // namespace temper::impl
