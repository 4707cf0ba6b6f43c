#include <array>
#include <cstdlib>

#include "families/hardware/cpu_model.hpp"
#include "families/hardware/gpu_model.hpp"
#include "families/hardware/streaming.hpp"
#include "families/parameter_table.hpp"
#include "families/solve/launch.hpp"

namespace temper::impl {
namespace {

using triangular::Blocking;

ParameterTable<Blocking> parameters() {
  return {
      {"threads", &Blocking::threads, {1, 16, 32, 64, 128, 256, 512, 1024}, 16},
      // A group's part of c. There is a launch for each block of rows.
      {"block", &Blocking::block, {16, 32, 64, 128, 256}, 16},
      {"cols", &Blocking::cols, {1, 4, 8, 16, 32, 64, 128}, 4},
      // The rows that one item solves between two barriers.
      {"step_rows", &Blocking::step_rows, {4, 8, 16}, 4},
      // The elements of c that an item updates at once.
      {"item_rows", &Blocking::item_rows, {1, 2, 4, 8, 16}, 1},
      {"item_cols", &Blocking::item_cols, {1, 2, 4, 8, 16}, 1},
      // For one column: 1 takes one launch for all of it, and 2 takes two for each panel of
      // threads * item_rows columns. The item's elements are otherwise unused then.
      {"one_pass", &Blocking::one_pass, {0, 1, triangular::kByPanels}, 0},
  };
}

double seconds_of(const TriangularSystem& problem, const Blocking& blocking, const Launch& launch,
                  const Target& target) {
  const double rows = real(std::min(blocking.block, problem.m()));
  const double elements = real(blocking.block) * real(blocking.block + 3 * blocking.cols);
  const double multiply_adds =
      rows * rows * real(blocking.cols) * (is_complex(problem.a().type) ? 4 : 1);
  const double item_elements = real(blocking.item_rows * blocking.item_cols);
  const double loads = real(blocking.item_rows + blocking.item_cols) / item_elements;
  // On average a launch has half of its groups' work to do.
  const int64_t groups = launch.repeats > 2 ? ceil_div(launch.groups, 2) : launch.groups;
  if (is_cpu(target)) {
    const CpuModel cpu = cpu_model_of(target.device);
    const double most_lanes = blocking.item_cols > 1 ? 16 : 2;
    const double lanes = blocking.threads == 1 ? std::min(item_elements, most_lanes) : 0.25;
    // Only half of the lead's own block is there, and it alone needs no source.
    const double share = launch.repeats == 1 ? 0.5 : 1;
    // A block comes in lines that are too short for the core to foresee.
    const double fetching =
        rows * (rows * real(size_of(problem.a().type)) + 512) / cpu.memory_bytes_per_cycle;
    const double cycles = share * (fetching + 2 * elements + multiply_adds * (1 + loads) / lanes);
    return real(launch.repeats) *
           (cpu.launch_seconds + real(ceil_div(groups, cpu.cores)) * cycles / cpu.hertz);
  }
  const GpuModel gpu = gpu_model_of(target.device);
  const double threads = real(blocking.threads);
  const double busy = std::min({threads, rows * real(blocking.cols) / item_elements, gpu.f32_rate});
  const double cycles = gpu.memory_latency_cycles * (2 + elements / threads / 8) +
                        multiply_adds * (2 + 3 * loads) / busy +
                        rows * (40 + 150 / real(blocking.step_rows));
  const int64_t resident =
      std::clamp<int64_t>(gpu.local_bytes_per_unit / launch.kernel.local_bytes, 1, 2);
  return real(launch.repeats) *
         (gpu.launch_seconds + real(ceil_div(groups, resident * gpu.units)) * cycles / gpu.hertz);
}

Planned plan_of(const TriangularSystem& problem, Blocking blocking, const Target& target) {
  if (problem.n() == 1) blocking.cols = blocking.item_cols = 1;
  if (blocking.item_rows > blocking.step_rows || blocking.item_cols > blocking.cols) {
    return Refusal{"item_rows cannot exceed step_rows, nor item_cols cols"};
  }
  if (blocking.threads > blocking.block * blocking.block) {
    return Refusal{"there are more threads than elements in a block"};
  }
  const int64_t value_bytes = size_of(accumulator_of(problem.a().type));
  const int64_t item_bytes = std::max(blocking.item_rows * blocking.item_cols,
                                      blocking.step_rows * blocking.step_rows / 2) *
                             value_bytes;
  if (item_bytes > 1024) return Refusal{"an item would hold more than 1024 bytes"};

  if (blocking.one_pass != 0) return plan_one_pass(problem, blocking, target);

  Launch launch = triangular::solve_launch("trisolve", problem, blocking);
  const Operand a = launch.buffers.front().operand;
  const int64_t stride = is_by_columns(a) ? a.row_stride : a.col_stride;
  // Only there does a constant stride pay for another kernel.
  const bool is_long_on_cpu = is_cpu(target) && problem.m() >= 256;
  // Moves each row of c to another bank or, on a CPU, to another set of the cache.
  const int64_t padding = blocking.threads > 1 ? (blocking.cols > 1 ? 1 : 0)
                                               : (blocking.cols >= 32 ? 64 / value_bytes : 0);
  const int64_t local_values =
      blocking.block * (blocking.block + 4 + 2 * (blocking.cols + padding));
  launch.kernel.local_bytes = local_values * value_bytes;
  // clang-format off
  launch.define({
      {"SOLVES", problem.solve().inverts}, {"C_BY_COLUMNS", is_by_columns(problem.x())},
      {"BLOCK", blocking.block},           {"COLS", blocking.cols},
      {"ITEM_ROWS", blocking.item_rows},   {"ITEM_COLS", blocking.item_cols},
      {"A_STEP", is_long_on_cpu && std::abs(stride) == 1 ? stride : 0},
      {"BENDS", a.storage() == Storage::packed || is_cpu(target)},
      {"C_PADDING", padding},
      {"BURST_LIMIT", blocking.threads == 1 ? 1 : 32 / value_bytes * 2}});
  // clang-format on
  const bool uses_vectors = blocking.threads == 1 && is_cpu(target);
  define_strip(launch.kernel,
               uses_vectors ? strip_width(blocking.item_cols * value_bytes, a.type) : 1, a.type);

  const int64_t blocks = ceil_div(problem.m(), blocking.block);
  const int64_t met = std::min(blocks - 1, ceil_div(a.below, blocking.block));
  const int64_t targets = is_narrow(problem.x().type) ? 1 : std::max<int64_t>(met, 1);
  const int64_t strips = ceil_div(problem.n(), blocking.cols);
  launch.groups = targets * strips * problem.batch();
  launch.repeats = blocks;
  launch.sizes.add({{"blocks", blocks}, {"targets", targets}, {"strips", strips}});
  const Formula scale = problem.solve().scale;
  if (is_narrow(problem.x().type))
    launch.add_formula("scale_factor", scale ? scale : constant(1), problem);
  const double seconds = seconds_of(problem, blocking, launch, target);
  return Plan{.launches = {std::move(launch)}, .estimated_seconds = seconds};
}

/// Only a kernel that stores each element once can apply a scale.
bool solves(const Problem& problem) {
  const auto* solve = problem.as<Solve>();
  return solve != nullptr && (!solve->scale || is_narrow(problem.result().type));
}

std::vector<Blocking> starting_points(const TriangularSystem& problem, const Target& target) {
  std::vector<Blocking> configs;
  const bool is_vector = problem.n() == 1;
  if (is_vector && is_cpu(target)) configs = {{1, 16, 1, 8, 1, 1, 1}};
  if (is_vector && !is_cpu(target)) configs = {{256, 64, 1, 8, 1, 1, 1}, {128, 32, 1, 8, 1, 1, 1}};
  if (is_vector && !capabilities_of(target.device).groups_can_wait) {
    for (const auto& [threads, block, rows] :
         {std::array{256, 32, 2}, {256, 32, 1}, {256, 16, 1}, {64, 16, 2}}) {
      configs.push_back({threads, block, 1, 8, rows, 1, triangular::kByPanels});
    }
  }
  for (const int64_t block : {32, 64, 128}) {
    if (is_cpu(target)) {
      const int64_t lanes = strip_width(cpu_model_of(target.device).vector_bytes, problem.a().type);
      configs.push_back(
          {1, block, problem.n() < 64 ? 16 : (problem.n() < 512 ? 64 : 128), 8, 8, lanes});
      continue;
    }
    for (const int64_t threads : {64, 256, 512}) {
      for (const int64_t cols : {8, 32}) {
        configs.push_back({threads, block, cols, 8, is_vector ? 1 : 4, cols > 8 ? 2 : 1});
      }
    }
  }
  return configs;
}

}  // namespace

const Family& trisolve_family() {
  static const Family& family = family_of<Blocking>({.name = "trisolve",
                                                     .version = 2,
                                                     .parameters = parameters(),
                                                     .solves = solves,
                                                     .plan = plan_of,
                                                     .starting_points = starting_points});
  return family;
}

}  // namespace temper::impl
