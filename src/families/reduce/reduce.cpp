#include "families/reduce/reduce.hpp"

#include "families/hardware/streaming.hpp"
#include "families/matmul/launch.hpp"
#include "families/parameter_table.hpp"

namespace temper::impl {
namespace {

struct Slicing {
  int64_t threads, run_bytes, item_runs, groups_per_unit;
};

const ParameterTable<Slicing>& table() {
  static const auto& parameters = *new ParameterTable<Slicing>(
      "reduce", {
                    {"threads", &Slicing::threads, {1, 16, 32, 64, 128, 256, 512, 1024}, 16},
                    // An item has item_runs runs of adjacent elements in flight.
                    {"run_bytes", &Slicing::run_bytes, {4, 8, 16, 32, 64}, 4},
                    {"item_runs", &Slicing::item_runs, {1, 2, 4, 8}, 1},
                    // 0 leaves all to one group, which saves the second launch.
                    {"groups_per_unit", &Slicing::groups_per_unit, {0, 1, 2, 4, 8, 16, 32}, 4},
                });
  return parameters;
}

/// Room for a State of kernels/reduce, of any kind.
constexpr int64_t kStateBytes = 24;

int64_t sign_of(Operation operation) {
  if (!finds_index(operation)) return 0;
  return operation == Operation::iamax || operation == Operation::imax ? 1 : -1;
}

Planned plan_of(const Problem& problem, const Config& config, const Target& target) {
  using enum Operation;
  Slicing slicing = {};
  if (auto refusal = table().read(config, slicing)) return *refusal;
  const Operation operation = problem.operation;
  const bool sums_in_f64 =
      operation == sdsdot || (problem.a.type == DType::f32 && problem.c.type == DType::f64);
  if (sums_in_f64 && !target.device.limits.fp64) {
    return Refusal{"its sum needs double precision, which the device lacks"};
  }
  const int64_t run = run_of(slicing.run_bytes, target, {&problem.a, &problem.b});
  constexpr int64_t kMostElements = 64;
  if (run * slicing.item_runs > kMostElements) {
    return Refusal{fmt::format("an item would hold more than {} elements", kMostElements)};
  }

  const int64_t size = problem.a.rows;
  const int64_t step = slicing.threads * slicing.item_runs * run;
  const int64_t steps = std::max<int64_t>(ceil_div(size, step), 1);
  const int64_t wanted = std::min(slicing.groups_per_unit * target.device.limits.compute_units,
                                  target.scratch_limit / kStateBytes);
  const int64_t rounds = ceil_div(steps, std::max<int64_t>(wanted, 1));
  const int64_t slices = ceil_div(steps, rounds);

  KernelSpec kernel = {"reduce", matmul_defines(problem), slicing.threads,
                       round_up(slicing.threads * kStateBytes, kMaxAlignment)};
  const auto access = [&](const Operand& o) { return static_cast<int64_t>(access_of(o, run)); };
  // clang-format off
  kernel.defines.insert(kernel.defines.end(), {
      {"SIGN", sign_of(operation)},       {"IS_NORM", operation == nrm2},
      {"SUMS_IN_F64", sums_in_f64},       {"READS_B", operation == dot || operation == sdsdot},
      {"RUN", run},                       {"ITEM_RUNS", slicing.item_runs},
      {"A_ACCESS", access(problem.a)},    {"B_ACCESS", access(problem.b)},
      {"OF_MAGNITUDES", operation == asum || operation == iamax || operation == iamin}});
  // clang-format on
  const bool sums_strips = is_cpu(target) && slicing.threads == 1 && run > 1 && !sums_in_f64 &&
                           operation != nrm2 && !finds_index(operation) &&
                           problem.a.row_stride == 1 &&
                           (operation != dot || problem.b.row_stride == 1);
  define_strip(kernel, sums_strips ? strip_width(slicing.run_bytes, problem.a.type) : 1,
               problem.a.type);
  const auto sizes_with = [&](int64_t slice) {
    std::vector<int64_t> sizes =
        matmul_sizes(problem, {problem.a.conjugated, problem.b.conjugated, slice, slices});
    sizes.front() = size;
    return sizes;
  };

  const int64_t element = size_of(problem.a.type);
  const int64_t ragged_rounds = size % step != 0 ? std::min(run * slicing.item_runs, size) / 2 : 0;
  Plan result = {.launches = {{kernel, slices, sizes_with(rounds * step)}}};
  result.estimated_seconds = estimated_seconds(
      {bytes_of(problem), slices, slicing.threads, static_cast<double>(rounds + ragged_rounds),
       run * element, rounds * step * element},
      target);
  if (slices > 1) {
    result.launches.push_back({kernel, 1, sizes_with(0)});
    result.scratch_bytes = slices * kStateBytes;
    result.estimated_seconds +=
        estimated_seconds({.group_size = slicing.threads,
                           .rounds = static_cast<double>(ceil_div(slices, 4 * slicing.threads))},
                          target);
  }
  return result;
}

bool solves(const Problem& problem) { return is_reduction(problem.operation); }

std::vector<Config> starting_points(const Problem& /*problem*/, const Target& target) {
  const std::vector<Slicing> for_cpus = {{1, 64, 1, 0}, {1, 64, 1, 4}};
  const std::vector<Slicing> for_gpus = {{64, 16, 1, 0},  {256, 16, 1, 0}, {256, 16, 4, 0},
                                         {256, 16, 1, 4}, {256, 16, 4, 4}, {64, 16, 4, 16}};
  std::vector<Config> configs;
  for (const Slicing& slicing : is_cpu(target) ? for_cpus : for_gpus) {
    configs.push_back(table().write(slicing));
  }
  return configs;
}

}  // namespace

const Family& reduce_family() {
  static const Family& family = *new Family{.name = table().family(),
                                            .version = 1,
                                            .parameters = table().parameters(),
                                            .solves = solves,
                                            .suits = suits_every_device,
                                            .plan = plan_of,
                                            .starting_points = starting_points};
  return family;
}

}  // namespace temper::impl
