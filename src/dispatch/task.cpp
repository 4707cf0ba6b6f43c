#include "dispatch/task.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/shape.hpp"
#include "device/kernel_source.hpp"

namespace temper::impl {
namespace {

/// Beyond these, growing an extent only adds more of the same work.
NamedIntegers saturation_of(const Problem& problem, const DeviceLimits& limits) {
  const auto units_a_side = static_cast<int64_t>(std::ceil(std::sqrt(limits.compute_units)));
  const bool is_vector = is_level_1(problem.operation);
  return {{"m", 256 * units_a_side},
          {"n", is_vector ? 65536 * limits.compute_units : 256 * units_a_side},
          {"k", 4096},
          {"batch", 4 * limits.compute_units}};
}

/// Ends the variant of a product that writes one triangle. The same kernels run it, but half of the
/// tiles make other waves, so that gemm's times only guide the cost model.
constexpr char kTriangleMark = 'L';

bool writes_triangle(const Problem& problem) {
  return problem.operation == Operation::gemmt || problem.operation == Operation::syrk;
}

/// The problem under whose routine and shape this one's times are stored.
Problem kin_of(Problem problem) {
  if (writes_triangle(problem)) {
    problem.operation = Operation::gemm;
    problem.c.structure = Structure::general;
    problem.c.below = problem.c.above = kAllDiagonals;
  }
  // Writing out a symmetric matrix is the work of transposing it.
  if (problem.operation == Operation::omatcopy && problem.a.is_mirrored()) {
    return problem_of(routine_of(problem), {.m = std::max<int64_t>(problem.n(), 2),
                                            .n = std::max<int64_t>(problem.m(), 2),
                                            .type = problem.a.type,
                                            .out_type = problem.a.type,
                                            .trans_a = Transpose::transpose});
  }
  return problem;
}

/// Of the operands that are large.
int64_t alignment_of(const Problem& problem) {
  if (problem.operation == Operation::gemm) {
    return std::min({access_bytes(problem.a), access_bytes(problem.b), access_bytes(problem.c)});
  }
  return access_bytes(is_rank_update(problem.operation) ? problem.c : problem.a);
}

}  // namespace

Task task_of(const Problem& problem) {
  const Problem kin = kin_of(problem);
  const Routine& routine = routine_of(kin);
  const Shape shape = shape_of(kin);
  // Conjugation costs nothing.
  const auto letter = [](Transpose transpose) { return transpose == Transpose::none ? 'N' : 'T'; };
  Task task = {.kernel = std::string(routine.name),
               .type = std::string(name_of(shape.type)),
               .out_type = std::string(name_of(shape.out_type)),
               .mode = std::string(name_of(shape.mode)),
               .variant = {letter(shape.trans_a), letter(shape.trans_b)},
               .extents = {{"batch", shape.batch}},
               .alignment = alignment_of(kin)};
  if (writes_triangle(problem)) task.variant += kTriangleMark;
  for (const auto& [name, size] : {std::pair{"m", shape.m}, {"n", shape.n}, {"k", shape.k}}) {
    if (routine.takes(*name)) task.extents.emplace(name, size);
  }
  return task;
}

std::optional<Problem> problem_of(const Task& task) {
  const bool is_triangle = task.kernel == "gemm" && task.variant.ends_with(kTriangleMark);
  const Routine* routine = routine_named(is_triangle ? "gemmt" : task.kernel);
  if (routine == nullptr || task.variant.size() != (is_triangle ? 3 : 2)) return std::nullopt;
  const auto extent = [&](std::string_view name) {
    const auto found = task.extents.find(name);
    return found != task.extents.end() ? found->second : 1;
  };
  try {
    Problem problem = problem_of(*routine, {.m = extent("m"),
                                            .n = extent("n"),
                                            .k = extent("k"),
                                            .batch = extent("batch"),
                                            .type = parse_dtype(task.type),
                                            .out_type = parse_dtype(task.out_type),
                                            .mode = parse_math_mode(task.mode),
                                            .trans_a = parse_transpose(task.variant.substr(0, 1)),
                                            .trans_b = parse_transpose(task.variant.substr(1, 1))});
    if (problem.c.empty()) return std::nullopt;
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

Record record_of(const Problem& problem, const Config& config) {
  return {.task = task_of(problem),
          .config = config,
          .version = find_family(config.family)->version,
          .revision = kernel_revision()};
}

size_t config_count_of(const Problem& problem, const Target& target) {
  size_t count = 0;
  for (const Family* family : families_for(problem, target)) {
    size_t own = 1;
    for (const Parameter& parameter : family->parameters) {
      own = std::min(own * parameter.values.size(), kTrialsToTune);
    }
    count += own;
  }
  return std::min(count, kTrialsToTune);
}

Query query_for(const Problem& problem, const Target& target) {
  Query query = {.task = task_of(problem),
                 .device = target.device,
                 .saturation = saturation_of(problem, target.device.limits),
                 .config_count = config_count_of(problem, target)};
  for (const Family* family : all_families()) query.versions.emplace(family->name, family->version);

  query.cost = [problem, own_task = query.task, limit = target.scratch_limit](
                   const Config& config, const Task& task,
                   const DeviceInfo& device) -> std::optional<double> {
    const std::optional<Problem> asked = task == own_task ? problem : problem_of(task);
    if (!asked) return std::nullopt;
    const Target described = {.device = device, .scratch_limit = limit};
    const Family* family = find_family(config.family);
    if (family == nullptr || !family->solves(*asked) || !family->suits(*asked, described))
      return std::nullopt;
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
