#include <algorithm>
#include <cstdlib>

#include "families/hardware/cpu_model.hpp"
#include "families/hardware/gpu_model.hpp"
#include "families/hardware/streaming.hpp"
#include "families/solve/launch.hpp"

namespace temper::impl::triangular {
namespace {

Planned plan_sweep(const TriangularSystem& problem, Blocking blocking, const Target& target) {
  const Operand& a = problem.a();
  if (!is_cpu(target)) return Refusal{"one item alone suits only a CPU"};
  if (a.type != accumulator_of(a.type)) return Refusal{"one item sums in c, which is too narrow"};
  if (is_narrow_band(a)) blocking.step_rows = 1;
  const CpuModel cpu = cpu_model_of(target.device);
  const int64_t stride = is_by_columns(a) ? a.row_stride : a.col_stride;
  const bool unit_strides = std::abs(stride) == 1 && stride == problem.x().row_stride;
  const int64_t width = unit_strides ? strip_width(cpu.vector_bytes, a.type) : 1;

  Launch launch = solve_launch("trisolve_sweep", problem, blocking);
  define_strip(launch.kernel, width, a.type);
  launch.define({{"UNIT_STRIDES", unit_strides}, {"IS_NARROW_BAND", is_narrow_band(a)}});
  // The small triangles and the ends of lines go element by element.
  const double cycles = bytes_of(problem) / cpu.memory_bytes_per_cycle +
                        stored_elements(a) / real(width) +
                        real(problem.m()) * 3 * real(blocking.step_rows + width);
  return Plan{.launches = {std::move(launch)},
              .estimated_seconds = cpu.launch_seconds + cycles / cpu.hertz};
}

double relay_seconds(const TriangularSystem& problem, const Blocking& blocking,
                     const Target& target) {
  const double blocks = real(ceil_div(problem.m(), blocking.block));
  const double elements = real(blocking.block * blocking.block);
  if (is_cpu(target)) {
    const CpuModel cpu = cpu_model_of(target.device);
    return 2 * cpu.launch_seconds +
           40 * (stored_elements(problem.a()) + blocks * elements) / cpu.hertz;
  }
  const GpuModel gpu = gpu_model_of(target.device);
  const double step = real(blocking.step_rows);
  const double hop = 1.5 * gpu.memory_latency_cycles + 6 * elements / real(blocking.threads) +
                     real(blocking.block) * (50 + 2 * step + 100 / step);
  const double streaming = bytes_of(problem) / gpu.memory_bytes_per_cycle / real(gpu.units);
  return 2 * gpu.launch_seconds + std::max(blocks * hop, streaming) / gpu.hertz;
}

Planned plan_relay(const TriangularSystem& problem, const Blocking& blocking,
                   const Target& target) {
  if (!capabilities_of(target.device).groups_can_wait) {
    return Refusal{"groups can wait for each other only on NVIDIA compute capability 7.0 or a CPU"};
  }
  const int64_t block = blocking.block;
  const int64_t value_bytes = size_of(accumulator_of(problem.a().type));
  if (blocking.threads < block || block * block / blocking.threads * value_bytes > 256) {
    return Refusal{"one pass needs a thread for each row, and for each 256 bytes, of a block"};
  }
  Launch launch = solve_launch("trisolve_relay", problem, blocking);
  launch.groups = ceil_div(problem.m(), block);
  launch.takes_scratch = true;
  // For each row: its part of the triangle and a value of padding, two arrivals and a divisor.
  launch.kernel.local_bytes =
      (block * (block + 6) + blocking.threads) * value_bytes + kMaxAlignment;
  launch.define({{"BLOCK", block}, {"BENDS", problem.a().storage() == Storage::packed}});
  const int64_t messages = 1 + problem.m() * value_bytes / 4;
  return Plan{.launches = {clearing_launch(problem, messages, target), std::move(launch)},
              .scratch_bytes = 8 * messages,
              .estimated_seconds = relay_seconds(problem, blocking, target)};
}

double panels_seconds(const TriangularSystem& problem, const Blocking& blocking,
                      const Launch& launch, const Target& target) {
  const GpuModel gpu = gpu_model_of(target.device);
  const double step = real(blocking.step_rows);
  const int64_t share = blocking.item_rows * blocking.block;
  const double block = 500 + 4 * real(share * blocking.threads) / gpu.f32_rate +
                       real(blocking.block) * (20 + 2 * step + 100 / step);
  const double cycles = real(launch.repeats) * 2 * gpu.memory_latency_cycles +
                        real(ceil_div(problem.m(), blocking.block)) * block +
                        bytes_of(problem) / gpu.memory_bytes_per_cycle / real(gpu.units);
  const int64_t words = size_of(accumulator_of(problem.a().type)) / 4;
  const int64_t addresses = problem.a().storage() == Storage::dense ? 0 : 2 * share;
  const int64_t registers = (share + 2 * blocking.step_rows) * words + addresses + 32;
  // A CPU runs it only in tests.
  const double slowdown = is_cpu(target) ? 100 : gpu.spill_slowdown(registers);
  return slowdown * (real(launch.repeats) * gpu.launch_seconds + cycles / gpu.hertz);
}

Planned plan_panels(const TriangularSystem& problem, const Blocking& blocking,
                    const Target& target) {
  const int64_t panel = blocking.threads * blocking.item_rows, block = blocking.block;
  const int64_t value_bytes = size_of(accumulator_of(problem.a().type));
  if (is_narrow(problem.x().type)) return Refusal{"panels sum in c, which is too narrow"};
  // The first-use check must meet two panels.
  if (panel > 512) return Refusal{"a panel has at most 512 rows"};
  if (blocking.threads < block || blocking.item_rows * block * value_bytes > 256) {
    return Refusal{"a panel needs a thread for each row, and for each 256 bytes, of a block"};
  }
  Launch launch = solve_launch("trisolve_panels", problem, blocking);
  const int64_t below = std::min(launch.buffers.front().operand.below, problem.m() - panel);
  launch.groups = std::max<int64_t>(ceil_div(below, block), 1);
  launch.repeats = 2 * ceil_div(problem.m(), panel) - 1;
  // The triangle with its padding and divisors, the panel's rows twice, and a sum for each item.
  launch.kernel.local_bytes = (block * (block + 4) + 2 * panel + blocking.threads) * value_bytes;
  const Storage storage = problem.a().storage();
  launch.define({{"BLOCK", block},
                 {"PANEL", panel},
                 {"BENDS", storage == Storage::packed},
                 {"IS_BANDED", storage == Storage::banded}});
  const double seconds = panels_seconds(problem, blocking, launch, target);
  return Plan{.launches = {std::move(launch)}, .estimated_seconds = seconds};
}

}  // namespace

Planned plan_one_pass(const TriangularSystem& problem, const Blocking& blocking,
                      const Target& target) {
  if (!problem.solve().inverts || problem.solve().scale || problem.n() > 1 || problem.batch() > 1 ||
      problem.batch_by_offsets) {
    return Refusal{"one pass only solves, for one column that is not scaled"};
  }
  if (blocking.one_pass == kByPanels) return plan_panels(problem, blocking, target);
  if (blocking.threads == 1) return plan_sweep(problem, blocking, target);
  return plan_relay(problem, blocking, target);
}

}  // namespace temper::impl::triangular
