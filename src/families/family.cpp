#include "families/family.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "families/hardware/watchdog.hpp"

namespace temper::impl {

std::span<const Family* const> all_families() {
  static const std::array families = {&gemm_family(),           &gemm_cpu_family(),
                                      &gemm_sm90_family(),      &map_family(),
                                      &transpose_family(),      &reduce_family(),
                                      &matvec_family(),         &matvec_band_family(),
                                      &trisolve_family(),       &givens_family(),
                                      &gemm_direct_family(),    &gemm_registers_family(),
                                      &fold_lines_family(),     &panel_family(),
                                      &interchange_family(),    &unpack_reflectors_family(),
                                      &gemm_quantized_family(), &gemm_skinny_family()};
  return families;
}

const Family* find_family(std::string_view name) {
  for (const Family* family : all_families()) {
    if (family->name == name) return family;
  }
  return nullptr;
}

std::vector<const Family*> families_for(const Problem& problem, const Target& target) {
  std::vector<const Family*> suited;
  for (const Family* family : all_families()) {
    if (family->solves(problem) && family->suits(problem, target)) {
      suited.push_back(family);
    }
  }
  return suited;
}

namespace {

/// The limits that hold for every family.
std::optional<Refusal> check_limits(const Plan& plan, const Target& target) {
  const DeviceLimits& limits = target.device.limits;
  const int64_t local_bytes = capabilities_of(target.device).local_bytes;
  for (const Launch& launch : plan.launches) {
    if (launch.kernel.group_size > limits.max_work_group) {
      return Refusal{fmt::format("it needs work-groups of {}; the device allows {}",
                                 launch.kernel.group_size, limits.max_work_group)};
    }
    if (launch.kernel.local_bytes > local_bytes) {
      return Refusal{fmt::format("it needs {} bytes of local memory; the device has {}",
                                 launch.kernel.local_bytes, local_bytes)};
    }
    if (launch.groups > INT32_MAX) {
      return Refusal{
          fmt::format("it needs {} work-groups; a launch has fewer than 2^31", launch.groups)};
    }
  }
  if (plan.scratch_bytes > target.scratch_limit) {
    return Refusal{fmt::format("it needs {} bytes of scratch memory; the limit is {}",
                               plan.scratch_bytes, target.scratch_limit)};
  }
  return std::nullopt;
}

/// See Quirks::cuts_loops_short.
std::optional<Refusal> check_loop_rounds(const Problem& problem, const Plan& plan) {
  constexpr int64_t kMostSteps = 16'384;  // A step can take a round of several nested loops.
  int64_t items = 1;
  for (const Launch& launch : plan.launches) {
    items = std::max(items, launch.groups * launch.kernel.group_size * launch.repeats);
  }
  const double steps = std::max(flops_of(problem) / 2, bytes_of(problem) / 4);
  // With few rows or columns, most items are idle.
  const bool is_deep = problem.as<MatMul>() != nullptr && Product(problem).k() > kMostSteps;
  if (!is_deep && steps <= kMostSteps * real(items)) return std::nullopt;
  return Refusal{"it is too large for llvmpipe, which cuts long loops short; install PoCL"};
}

}  // namespace

Planned plan(const Problem& problem, const Config& config, const Target& target) {
  if (problem.shares_scratch) {
    Problem alone = problem;
    alone.shares_scratch = false;
    Target halved = target;
    halved.scratch_limit /= 2;
    return plan(alone, config, halved);
  }
  const Family* family = find_family(config.family);
  if (family == nullptr || !family->solves(problem)) {
    return Refusal{fmt::format("no kernel family called '{}' solves this problem", config.family)};
  }
  if (needs_fp64(problem.value_type) && !target.device.limits.fp64) {
    return Refusal{fmt::format("{} needs double precision, which the device lacks",
                               name_of(problem.value_type))};
  }
  Planned planned = family->plan(problem, config, target);
  if (auto* accepted = std::get_if<Plan>(&planned)) {
    if (auto refusal = check_limits(*accepted, target)) return *refusal;
    if (quirks_of(target.device.strings).cuts_loops_short) {
      if (auto refusal = check_loop_rounds(problem, *accepted)) return *refusal;
    }
    if (!target.only_estimates) cut_for_watchdog(*accepted, target.device);
  }
  return planned;
}

Config safe_config(const Family& family, const NamedIntegers& changes) {
  Config config = {.family = std::string(family.name), .parameters = changes};
  for (const Parameter& parameter : family.parameters) {
    config.parameters.emplace(parameter.name, parameter.safe);
  }
  return config;
}

std::optional<Config> random_accepted_config(const Family& family, const Problem& problem,
                                             const Target& target, std::mt19937_64& random) {
  constexpr int kDraws = 20'000;
  Config config = safe_config(family);
  for (int draw = 0; draw < kDraws; ++draw) {
    for (const Parameter& parameter : family.parameters) {
      config.parameters.find(parameter.name)->second =
          parameter.values[random() % parameter.values.size()];
    }
    if (std::holds_alternative<Plan>(plan(problem, config, target))) return config;
  }
  return std::nullopt;
}

}  // namespace temper::impl
