#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "families/factor/launch.hpp"
#include "families/hardware/gpu_model.hpp"
#include "families/hardware/streaming.hpp"

namespace temper::impl::factor {
namespace {

/// That share one panel. Each hears from all the others, for every column.
constexpr int64_t kMostGroups = 64;
/// So that the first-use check meets several groups.
constexpr int64_t kMostGroupRows = 1024;
constexpr int64_t kLanes = 32;

int64_t power_of_two_from(int64_t least, int64_t size) {
  return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(std::max(least, size))));
}

/// Of the registers. The panels of one large matrix share a kernel, however narrow the last is.
int64_t width_of(const Problem& problem) {
  return power_of_two_from(problem.batch() > 1 ? 8 : 32, problem.n());
}

/// Of the pivot's row or column, as many as compilers load ahead.
int64_t values_in_flight(const Problem& problem) {
  return std::min(width_of(problem), 128 / size_of(problem.value_type));
}

/// What the time of a panel follows from.
struct Work {
  int64_t item_values;      ///< That an item holds, and works on in each step.
  double latency_cycles;    ///< Of a step, within a group.
  double instructions;      ///< Of a step, for each item, besides the multiply-adds.
  int64_t kept_values = 0;  ///< That an item loads in a step, and needs at once.
};

int64_t registers_for(const Problem& problem, const Work& work) {
  return (work.item_values + work.kept_values) * size_of(problem.value_type) / 4 + 48;
}

double seconds_of(const Problem& problem, const Plan& plan, const Work& work,
                  const Target& target) {
  const GpuModel gpu = gpu_model_of(target.device);
  const Launch& launch = plan.launches.back();
  const DType type = problem.value_type;
  const int64_t threads = launch.kernel.group_size;
  const int64_t registers = registers_for(problem, work);
  const int64_t room = std::min(gpu.registers_per_unit / registers, gpu.items_per_unit) / threads;
  const int64_t per_unit = ceil_div(launch.groups, gpu.units);
  const int64_t resident = std::clamp<int64_t>(room, 1, per_unit);
  const double multiply_adds = real(work.item_values) * (is_complex(type) ? 4 : 1);
  const double issue = real(resident * threads) *
                       (multiply_adds / gpu.rate_for(type) + work.instructions / gpu.f32_rate);
  const double exchange =
      launch.takes_scratch ? gpu.memory_latency_cycles * (2.5 + real(launch.groups) / 24) : 0;
  const double steps = real(std::min(problem.m(), problem.n()));
  const double cycles =
      real(ceil_div(per_unit, resident)) *
      (steps * (work.latency_cycles + issue + exchange) + 3 * gpu.memory_latency_cycles);
  // A CPU runs it only in tests.
  const double slowdown = is_cpu(target) ? 1e4 : (room == 0 ? 4 : 1);
  return slowdown * (real(std::ssize(plan.launches)) * gpu.launch_seconds + cycles / gpu.hertz);
}

/// A kernel that spills is slower than one that works in memory by design.
std::optional<Refusal> check_item(const Problem& problem, const Work& work, const Target& target) {
  const int64_t registers = registers_for(problem, work);
  const int64_t most = is_cpu(target) ? 320 : target.device.hardware.registers_per_item;
  if (registers <= most) return std::nullopt;
  return Refusal{fmt::format("an item would need {} registers; it has {}", registers, most)};
}

/// Finishes a launch whose groups each hold so many rows of a matrix. If it takes several, they
/// post this many values each for every column.
Planned plan_groups(const Problem& problem, Launch launch, int64_t group_rows, int64_t message,
                    const Work& work, const Target& target) {
  if (auto refusal = check_item(problem, work, target)) return *refusal;
  if (group_rows > kMostGroupRows) return Refusal{"a group holds at most 1024 rows"};
  const int64_t groups = ceil_div(problem.m(), group_rows), bytes = size_of(problem.value_type);
  launch.define({{"COOPERATES", groups > 1}, {"MOST_GROUPS", kMostGroups}});
  Plan plan;
  if (groups > 1) {
    if (!capabilities_of(target.device).groups_can_wait) {
      return Refusal{
          "groups can wait for each other only on NVIDIA compute capability 7.0 or a CPU"};
    }
    if (problem.batch() > 1) return Refusal{"each matrix of a batch must fit one group"};
    if (group_rows < problem.n()) return Refusal{"one group must hold the panel's square"};
    // All must run at once.
    if (groups > std::min(kMostGroups, target.device.limits.compute_units)) {
      return Refusal{"it needs more than 64 groups, or more than the device has compute units"};
    }
    const int64_t words = 2 * (groups + 1) * message * bytes / 4;
    launch.groups = groups;
    launch.sizes.add({{"groups", groups}});
    launch.takes_scratch = true;
    launch.needs_all_groups = true;
    launch.kernel.local_bytes += round_up((kMostGroups + 1) * message * bytes, kMaxAlignment);
    plan.launches.push_back(clearing_launch(problem, words, target));
    plan.scratch_bytes = 8 * words;
  }
  plan.launches.push_back(std::move(launch));
  plan.estimated_seconds = seconds_of(problem, plan, work, target);
  return plan;
}

}  // namespace

Planned plan_lu_in_registers(const Problem& problem, const Sharing& sharing, const Target& target) {
  const int64_t threads = sharing.threads, item_rows = sharing.item_rows;
  int64_t width = width_of(problem);
  if (problem.batch() > 1 && width > 16 && problem.n() <= width / 4 * 3) width = width / 4 * 3;
  const int64_t offer = width + 4;
  const int64_t team =
      problem.batch() == 1
          ? threads
          : std::min(power_of_two_from(4, ceil_div(problem.m(), item_rows)), threads);
  const int64_t lanes = std::min(team, kLanes);
  const bool shuffles = target.device.ptx_architecture() > 0;
  Launch launch = panel_launch(
      "lu_panel", problem, threads,
      2 * threads / lanes * offer * size_of(problem.value_type) + (shuffles ? 0 : 16 * threads));
  launch.groups = ceil_div(problem.batch(), threads / team);
  // Unrolled whole, a step works on no finished column. Only a batch repays that much code.
  const int64_t round = problem.batch() > 1 && width * item_rows <= (shuffles ? 32 : 8) ? width : 4;
  launch.define({{"WIDTH", width}, {"ROUND", round}, {"TEAM", team}, {"ITEM_ROWS", item_rows}});
  const double search = real((team > lanes ? 2 : 1) * (shuffles ? 40 : 6 * lanes));
  return plan_groups(problem, std::move(launch), team * item_rows, offer,
                     {item_rows * width, 500, search + real(item_rows * (100 + 3 * width)),
                      values_in_flight(problem)},
                     target);
}

Planned plan_qr_in_registers(const Problem& problem, const Sharing& sharing, const Target& target) {
  const int64_t width = width_of(problem), item_rows = sharing.item_rows, sums = width + 2;
  if (sharing.threads < width) return Refusal{"it needs a thread for each column"};
  int64_t slices = sharing.threads / width;
  if (problem.batch() > 1)
    slices = std::min(slices, power_of_two_from(1, ceil_div(problem.m(), item_rows)));
  Launch launch =
      panel_launch("qr_panel", problem, slices * width,
                   (2 * slices * item_rows + (slices + 2) * sums) * size_of(problem.value_type));
  launch.groups = problem.batch();
  launch.define({{"WIDTH", width}, {"ITEM_ROWS", item_rows}});
  return plan_groups(
      problem, std::move(launch), slices * item_rows, sums,
      {item_rows, 900 + real(8 * (item_rows + slices)), real(120 + 20 * item_rows), item_rows},
      target);
}

Planned plan_cholesky_in_registers(const Problem& problem, const Sharing& sharing,
                                   const Target& target) {
  constexpr int64_t kItemCols = 8;
  const int64_t threads = sharing.threads, item_rows = sharing.item_rows;
  const int64_t width = width_of(problem), team_cols = width / kItemCols;
  const Work work = {item_rows * kItemCols, 200 + real(12 * item_rows), real(30 + 5 * item_rows),
                     2 * (item_rows + kItemCols)};
  if (auto refusal = check_item(problem, work, target)) return *refusal;
  const bool has_parts = problem.batch() == 1 || problem.m() > problem.n();
  const int64_t height = has_parts ? threads / team_cols * item_rows : width;
  const int64_t team = height / item_rows * team_cols;
  if (item_rows > 8 || team > threads || (has_parts && height <= width))
    return Refusal{"a group must hold the square and any rows below it, at most 8 to an item"};
  if (has_parts && problem.batch() > kFlagCount) return Refusal{"the batch has too many matrices"};
  const int64_t parts =
      has_parts ? std::max<int64_t>(ceil_div(problem.m() - problem.n(), height - width), 1) : 1;
  Launch launch =
      panel_launch("cholesky_panel", problem, threads,
                   threads / team * (2 * height + width + 4) * size_of(problem.value_type));
  launch.groups = ceil_div(problem.batch(), threads / team) * parts;
  launch.takes_flags = has_parts;
  launch.sizes.add({{"parts", parts}});
  launch.define({{"WIDTH", width},
                 {"TEAM_ROWS", height / item_rows},
                 {"TEAM_COLS", team_cols},
                 {"ITEM_ROWS", item_rows}});
  Plan plan = {.launches = {std::move(launch)}};
  plan.estimated_seconds = seconds_of(problem, plan, work, target);
  return plan;
}

}  // namespace temper::impl::factor
