#include "dispatch/task.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace temper::impl {
namespace {

constexpr std::string_view kGemm = "gemm";

/// Beyond these, growing an extent only adds more of the same work.
NamedIntegers saturation_of(const DeviceLimits& limits) {
  const auto units_a_side = static_cast<int64_t>(std::ceil(std::sqrt(limits.compute_units)));
  return {{"m", 256 * units_a_side},
          {"n", 256 * units_a_side},
          {"k", 4096},
          {"batch", 4 * limits.compute_units}};
}

}  // namespace

Task task_of(const Problem& problem) {
  const MatMulShape shape = shape_of(problem);
  // Conjugation costs nothing.
  const auto letter = [](Transpose transpose) { return transpose == Transpose::none ? 'N' : 'T'; };
  return {.kernel = std::string(kGemm),
          .type = std::string(name_of(shape.type)),
          .out_type = std::string(name_of(shape.out_type)),
          .mode = std::string(name_of(shape.mode)),
          .variant = {letter(shape.trans_a), letter(shape.trans_b)},
          .extents = {{"m", shape.m}, {"n", shape.n}, {"k", shape.k}, {"batch", shape.batch}},
          .alignment = std::min(
              {access_bytes(problem.a), access_bytes(problem.b), access_bytes(problem.c)})};
}

std::optional<Problem> problem_of(const Task& task) {
  if (task.kernel != kGemm || task.variant.size() != 2) return std::nullopt;
  const auto extent = [&](std::string_view name) {
    const auto found = task.extents.find(name);
    return found != task.extents.end() ? found->second : 1;
  };
  try {
    Problem problem = problem_of({.m = extent("m"),
                                  .n = extent("n"),
                                  .k = extent("k"),
                                  .batch = extent("batch"),
                                  .type = parse_dtype(task.type),
                                  .out_type = parse_dtype(task.out_type),
                                  .mode = parse_math_mode(task.mode),
                                  .trans_a = parse_transpose(task.variant.substr(0, 1)),
                                  .trans_b = parse_transpose(task.variant.substr(1))});
    // What the sizes do not explain came from an offset or a leading dimension.
    if (task.alignment > 0 && task.alignment < task_of(problem).alignment) {
      for (Operand* operand : {&problem.a, &problem.b, &problem.c}) {
        operand->alignment = std::max(power_of_two_factor(task.alignment, operand->alignment),
                                      size_of(operand->type));
      }
    }
    return problem;
  } catch (const Error&) {
    return std::nullopt;
  }
}

Query query_for(const Problem& problem, const Target& target) {
  Query query = {.task = task_of(problem),
                 .device = target.device,
                 .saturation = saturation_of(target.device.limits)};
  for (const Family* family : all_families()) query.versions.emplace(family->name, family->version);

  query.cost = [problem, own_task = query.task, limit = target.scratch_limit](
                   const Config& config, const Task& task,
                   const DeviceInfo& device) -> std::optional<double> {
    const std::optional<Problem> asked = task == own_task ? problem : problem_of(task);
    if (!asked) return std::nullopt;
    const Target described = {.device = device, .scratch_limit = limit};
    const Family* family = find_family(config.family);
    if (family == nullptr || !family->suits(*asked, described)) return std::nullopt;
    const Planned planned = plan(*asked, config, described);
    if (const auto* accepted = std::get_if<Plan>(&planned)) return accepted->estimated_seconds;
    return std::nullopt;
  };
  query.starting_points = [problem, target] {
    std::vector<Config> configs;
    for (const Family* family : families_for(problem, target)) {
      const std::vector<Config> own = family->starting_points(problem, target);
      configs.insert(configs.end(), own.begin(), own.end());
    }
    return configs;
  };
  return query;
}

}  // namespace temper::impl
