#include "families/family.hpp"
#include "families/hardware/streaming.hpp"
#include "families/parameter_table.hpp"

namespace temper::impl {
namespace {

struct Mapping {
  int64_t threads_rows, threads_cols, run_bytes, item_runs, item_cols, rounds;

  int64_t group_size() const { return threads_rows * threads_cols; }
};

ParameterTable<Mapping> parameters() {
  return {
      // The work-group.
      {"threads_rows", &Mapping::threads_rows, {1, 8, 16, 32, 64, 128, 256, 512}, 16},
      {"threads_cols", &Mapping::threads_cols, {1, 2, 4, 8, 16}, 1},
      // An item has item_runs x item_cols runs of adjacent elements in flight.
      {"run_bytes", &Mapping::run_bytes, {4, 8, 16, 32, 64}, 4},
      {"item_runs", &Mapping::item_runs, {1, 2, 4}, 1},
      {"item_cols", &Mapping::item_cols, {1, 2, 4, 8}, 1},
      // How often a group then moves on down its columns.
      {"rounds", &Mapping::rounds, {1, 4, 16, 128, 1024}, 16},
  };
}

/// The operands that a map's formulas read or write, with the outputs first.
InlineVector<Slot, kMostOperands> arrays_of(const Problem& problem) {
  InlineVector<Slot, kMostOperands> slots = problem.outputs();
  for (const Slot slot : problem.formula_inputs()) slots.push_back(slot);
  return slots;
}

Plan plan_patches(const Problem& problem, const Mapping& mapping, const Target& target) {
  const auto& [motion, from, to, kernels, window, first_row] = *problem.as<Patches>();
  const DType type = problem.result().type;
  const int64_t rounds = mapping.rounds * mapping.item_runs;
  const int64_t groups_down = ceil_div(problem.m(), rounds * mapping.group_size());
  Launch launch = {.kernel = kernel_for("map_patches", problem, type, type, mapping.group_size()),
                   .groups = groups_down * problem.n(),
                   .sizes = {{"m", problem.m()},
                             {"flipped", window.flipped},
                             {"first_row", first_row},
                             {"groups_down", groups_down},
                             {"rounds", rounds}},
                   .buffers = {reads("a", problem, from), writes("c", problem, to)}};
  launch.define({{"TO_IMAGE", motion == Patches::Motion::scatter}});
  for (const auto& [name, sweep] : {std::pair{"down", window.down}, {"across", window.across}}) {
    launch.sizes.add(name, "Sweep",
                     {{"extent", sweep.extent},
                      {"kernel_size", sweep.kernel},
                      {"padding", sweep.padding},
                      {"stride", sweep.stride},
                      {"dilation", sweep.dilation},
                      {"positions", sweep.positions()}});
  }
  const int64_t element = size_of(type);
  const Traffic traffic = {
      bytes_of(problem), launch.groups, mapping.group_size(),
      real(rounds),      element,       rounds * mapping.group_size() * element};
  return {.launches = {std::move(launch)}, .estimated_seconds = estimated_seconds(traffic, target)};
}

/// What map.cl and map_cpu.cl are both told.
Launch launch_of(const char* name, const Problem& problem, int64_t group_size, int64_t groups_down,
                 int64_t groups_across, int64_t rounds) {
  Launch launch = {
      .kernel = kernel_for(name, problem, problem.value_type, problem.value_type, group_size),
      .groups = groups_down * groups_across * problem.batch(),
      .sizes = {{"m", problem.m()},
                {"n", problem.n()},
                {"groups_down", groups_down},
                {"groups_across", groups_across},
                {"rounds", rounds}}};
  launch.add_outputs(problem.as<Map>()->outputs, problem, /*as_bands=*/true);
  return launch;
}

/// A routine's few operands always fit, but an expression may have a dozen.
int64_t fused_registers(const Problem& problem, int64_t elements, const Target& target) {
  if (is_cpu(target) || !problem.formulas()[0]->has_functions) return 0;
  return elements * std::ssize(arrays_of(problem)) * size_of(problem.value_type) / 4 + 32;
}

Planned plan_runs(const Problem& problem, const Mapping& mapping, const Target& target) {
  const int64_t run = run_of(mapping.run_bytes, target, problem, arrays_of(problem));
  constexpr int64_t kMostElements = 64;
  if (run * mapping.item_runs * mapping.item_cols > kMostElements) {
    return Refusal{fmt::format("an item would hold more than {} elements", kMostElements)};
  }

  const int64_t step = mapping.threads_rows * mapping.item_runs * run;
  const int64_t rounds = std::min(mapping.rounds, ceil_div(problem.m(), step));
  Launch launch =
      launch_of("map", problem, mapping.group_size(), ceil_div(problem.m(), step * rounds),
                ceil_div(problem.n(), mapping.threads_cols * mapping.item_cols), rounds);
  for (BufferArgument& buffer : launch.buffers) buffer.access = access_of(buffer.operand, run);
  launch.define({{"THREADS_ROWS", mapping.threads_rows},
                 {"RUN", run},
                 {"ITEM_RUNS", mapping.item_runs},
                 {"ITEM_COLS", mapping.item_cols}});

  // An item that meets an edge takes its elements one by one.
  const bool is_ragged = problem.m() < step || problem.n() < mapping.item_cols;
  const int64_t element = size_of(problem.result().type);
  const Traffic traffic = {
      .bytes = bytes_of(problem),
      .groups = launch.groups,
      .group_size = mapping.group_size(),
      .rounds = real(is_ragged ? run * mapping.item_runs * mapping.item_cols : rounds),
      .access_bytes = is_ragged ? element : run * element,
      .line_bytes = std::min(step * rounds, problem.m()) * element,
      .registers = fused_registers(problem, run * mapping.item_runs * mapping.item_cols, target)};
  return Plan{.launches = {std::move(launch)},
              .estimated_seconds = estimated_seconds(traffic, target)};
}

/// For one item on a CPU. The parameters give the strips in its part, of however many columns.
Plan plan_strips(const Problem& problem, const Mapping& mapping, const Target& target) {
  const Operand& c = problem.result();
  const int64_t width = c.row_stride == 1 && !is_integer(problem.value_type)
                            ? strip_width(mapping.run_bytes, problem.value_type)
                            : 1;
  constexpr int64_t kStripsPerRound = 8;
  const int64_t strips = kStripsPerRound * mapping.item_runs * mapping.rounds;
  const int64_t rounds = std::clamp<int64_t>(ceil_div(problem.m(), width), 1, strips);
  Launch launch = launch_of("map_cpu", problem, 1, ceil_div(problem.m(), rounds * width),
                            ceil_div(problem.n(), strips / rounds * mapping.item_cols), rounds);

  bool unit_strides = true;
  for (BufferArgument& buffer : launch.buffers) {
    if (buffer.use == BufferArgument::Use::scalar) continue;
    const int64_t stride = buffer.operand.row_stride;
    if (stride == 0 && buffer.use == BufferArgument::Use::element) buffer.access = Access::repeated;
    if (stride == 1) buffer.access = Access::adjacent;
    unit_strides &= buffer.access != Access::strided;
  }
  define_strip(launch.kernel, width, problem.value_type);
  launch.define({{"UNIT_STRIDES", unit_strides}});
  const Traffic traffic = {.bytes = bytes_of(problem),
                           .groups = launch.groups,
                           .access_bytes = width * size_of(c.type),
                           .line_bytes = rounds * width * size_of(c.type)};
  return {.launches = {std::move(launch)}, .estimated_seconds = estimated_seconds(traffic, target)};
}

Planned plan_of(const Problem& problem, const Mapping& mapping, const Target& target) {
  if (problem.as<Patches>() != nullptr) return plan_patches(problem, mapping, target);
  if (problem.n() == 1 && mapping.threads_cols * mapping.item_cols > 1) {
    return Refusal{"a vector has one column, so threads_cols and item_cols must be 1"};
  }
  if (is_cpu(target) && mapping.group_size() == 1) return plan_strips(problem, mapping, target);
  return plan_runs(problem, mapping, target);
}

bool solves(const Problem& problem) {
  if (const auto* patches = problem.as<Patches>()) return patches->kernels == kNoSlot;
  return problem.as<Map>() != nullptr && !transpose_family().solves(problem);
}

std::vector<Mapping> starting_points(const Problem& problem, const Target& target) {
  if (is_cpu(target)) return {{1, 1, 64, 4, 1, 16}, {1, 1, 64, 4, 1, 128}, {1, 1, 64, 4, 1, 1024}};
  // A run of 16-bit elements takes twice the registers, once widened.
  const bool is_tight =
      is_narrow(problem.result().type) && target.device.hardware.registers_per_item <= 128;
  const int wide = is_tight ? 2 : 4;
  std::vector<Mapping> configs;
  for (const auto& [rows, cols] : {std::pair{256, 1}, {128, 1}, {64, 1}, {32, 4}, {8, 16}}) {
    for (const auto& [runs, item_cols] : {std::pair{1, 1}, {2, 1}, {1, wide}}) {
      configs.push_back({rows, cols, 16, runs, item_cols, 1});
    }
  }
  return configs;
}

}  // namespace

const Family& map_family() {
  static const Family& family = family_of<Mapping>({.name = "map",
                                                    .version = 1,
                                                    .parameters = parameters(),
                                                    .solves = solves,
                                                    .plan = plan_of,
                                                    .starting_points = starting_points});
  return family;
}

}  // namespace temper::impl
