#include <array>

#include "families/factor/launch.hpp"
#include "families/hardware/cpu_model.hpp"
#include "families/hardware/gpu_model.hpp"
#include "families/parameter_table.hpp"

namespace temper::impl {
namespace {

using factor::Sharing;
using enum Factorization::Method;

ParameterTable<Sharing> parameters() {
  return {
      {"threads", &Sharing::threads, {1, 16, 32, 64, 128, 256, 512}, 16},
      // An item keeps so many rows in registers: whole ones for LU, eight columns of each for
      // Cholesky, and one column for QR. With 0, the panel stays in memory.
      {"item_rows", &Sharing::item_rows, {0, 1, 2, 4, 8, 16, 32, 64}, 0},
      // For LU and QR in memory: many groups share the panel, with a launch for each column.
      {"by_launches", &Sharing::by_launches, {0, 1}, 0},
  };
}

Planned plan_in_memory(const Problem& problem, int64_t threads, const Target& target) {
  constexpr std::array kKernels = {"lu_in_memory", "cholesky_in_memory", "qr_in_memory"};
  const Factorization::Method method = problem.as<Factorization>()->method;
  Launch launch =
      factor::panel_launch(kKernels[static_cast<size_t>(method)], problem, threads, 16 * threads);
  // Only Cholesky's rows below the square do not depend on each other.
  const int64_t rows = threads == 1 ? 256 : threads;
  const int64_t below = method == cholesky ? problem.m() - problem.n() : 0;
  const int64_t parts = std::max<int64_t>(ceil_div(below, rows), 1);
  launch.groups = problem.batch() * parts;
  launch.repeats = below > 0 ? 2 : 1;
  launch.sizes.add({{"parts", parts}, {"group_rows", rows}});

  const double multiply_adds = flops_of(problem) / 2 / real(launch.groups);
  const double steps = real(launch.repeats * std::min(problem.m(), problem.n()));
  double seconds = 0;
  if (is_cpu(target)) {
    const CpuModel cpu = cpu_model_of(target.device);
    const double cycles = (threads == 1 ? 1 : 8) * multiply_adds + steps * real(threads * threads);
    seconds = cpu.launch_seconds + real(ceil_div(launch.groups, cpu.cores)) * cycles / cpu.hertz;
  } else {
    const GpuModel gpu = gpu_model_of(target.device);
    const double rounds = steps * (4 + real(problem.n()) / 2) + multiply_adds / real(threads);
    const double cycles = rounds * gpu.memory_latency_cycles / 2 + 8 * steps * real(threads);
    const int64_t at_once = gpu.units * std::clamp<int64_t>(gpu.items_per_unit / threads, 1, 16);
    seconds = gpu.launch_seconds + real(ceil_div(launch.groups, at_once)) * cycles / gpu.hertz;
  }
  return Plan{.launches = {std::move(launch)}, .estimated_seconds = seconds};
}

Planned plan_by_launches(const Problem& problem, const Sharing& sharing, const Target& target) {
  constexpr int64_t kCols = 32, kMostGroups = 256;
  const Factorization::Method method = problem.as<Factorization>()->method;
  if (method == cholesky || problem.batch() > 1 || problem.n() > kCols ||
      problem.m() <= problem.n())
    return Refusal{
        "a launch for each column serves one tall panel of LU or QR, of up to 32 columns"};
  if (sharing.item_rows > 0 || sharing.threads < kCols)
    return Refusal{"a launch for each column needs 32 threads, and keeps nothing in registers"};
  const int64_t rows = round_up(ceil_div(problem.m(), kMostGroups), sharing.threads);
  const int64_t bytes = size_of(problem.value_type);
  Launch launch = factor::panel_launch(method == lu ? "lu_by_launches" : "qr_by_launches", problem,
                                       sharing.threads, 16 * (kCols + sharing.threads));
  launch.groups = ceil_div(problem.m(), rows);
  launch.repeats = problem.n() + 1;
  launch.takes_scratch = true;
  launch.sizes.add({{"groups", launch.groups}, {"group_rows", rows}});

  const GpuModel gpu = gpu_model_of(target.device);
  const double traffic = real(ceil_div(launch.groups, gpu.units) * rows * problem.n() * bytes);
  const double cycles = (8 + 3 * real(rows / sharing.threads)) * gpu.memory_latency_cycles +
                        2 * traffic / gpu.memory_bytes_per_cycle + 8 * real(launch.groups);
  // A CPU runs it only in tests.
  const double seconds =
      (is_cpu(target) ? 1e4 : 1) * real(launch.repeats) * (gpu.launch_seconds + cycles / gpu.hertz);
  const int64_t scratch_bytes = 2 * (launch.groups + 1) * (kCols + 2) * bytes;
  return Plan{.launches = {std::move(launch)},
              .scratch_bytes = scratch_bytes,
              .estimated_seconds = seconds};
}

Planned plan_of(const Problem& problem, Sharing sharing, const Target& target) {
  const Factorization::Method method = problem.as<Factorization>()->method;
  if (sharing.by_launches != 0) return plan_by_launches(problem, sharing, target);
  if (sharing.item_rows == 0) return plan_in_memory(problem, sharing.threads, target);
  if (problem.n() > 64) return Refusal{"registers hold at most 64 columns"};
  if (sharing.threads < 32) return Refusal{"a panel in registers needs 32 threads"};
  if (quirks_of(target.device.strings).needs_simple_kernels)
    return Refusal{"this driver takes too long to compile a panel in registers"};
  if (method == lu) return factor::plan_lu_in_registers(problem, sharing, target);
  if (method == qr) return factor::plan_qr_in_registers(problem, sharing, target);
  return factor::plan_cholesky_in_registers(problem, sharing, target);
}

bool solves(const Problem& problem) {
  return factor::has_job(problem, Factorization::Job::factor_panel);
}

/// Few, since each that some panel of a factorisation picks is a kernel to compile.
std::vector<Sharing> starting_points(const Problem& problem, const Target& target) {
  if (is_cpu(target)) return {{1, 0}};
  std::vector<Sharing> configs = {{64, 0}, {256, 0}, {64, 0, 1}, {256, 0, 1}};
  const Factorization::Method method = problem.as<Factorization>()->method;
  if (method == lu) configs.insert(configs.end(), {{128, 1}, {256, 1}});
  // More rows for each item would leave too few of a batch's warps on a unit.
  if (method == lu && (problem.batch() == 1 || problem.m() > 256))
    configs.insert(configs.end(), {{256, 2}, {256, 4}});
  if (method == cholesky) configs.insert(configs.end(), {{128, 4}, {256, 4}, {128, 8}});
  if (method == cholesky && problem.n() <= 16 && problem.batch() > 1) return {{128, 1}, {64, 0}};
  if (method == qr)
    configs.insert(configs.end(), {{256, 8}, {256, 16}, {256, 32}, {256, 64}, {512, 32}});
  return configs;
}

}  // namespace

const Family& panel_family() {
  static const Family& family = family_of<Sharing>({.name = "panel",
                                                    .parameters = parameters(),
                                                    .solves = solves,
                                                    .plan = plan_of,
                                                    .starting_points = starting_points});
  return family;
}

}  // namespace temper::impl
