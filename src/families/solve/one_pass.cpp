#include "families/solve/one_pass.hpp"

#include <algorithm>
#include <cstdlib>

#include "families/hardware/cpu_model.hpp"
#include "families/hardware/gpu_model.hpp"
#include "families/hardware/streaming.hpp"
#include "families/matmul/launch.hpp"

namespace temper::impl::triangular {
namespace {

double real(int64_t value) { return static_cast<double>(value); }

Launch launch_of(const char* name, const Problem& problem, const Blocking& blocking,
                 const Rebinding& rebinding) {
  Launch launch = {.kernel = {name, matmul_defines(problem), blocking.threads},
                   .groups = 1,
                   .sizes = matmul_sizes(problem, {}),
                   .rebinding = rebinding};
  launch.kernel.defines.insert(
      launch.kernel.defines.end(),
      {{"STEP_ROWS", blocking.step_rows}, {"A_BY_COLUMNS", is_by_columns(problem.a)}});
  append_band(launch.sizes, problem.a);
  return launch;
}

Planned plan_sweep(const Problem& problem, Blocking blocking, const Rebinding& rebinding,
                   const Target& target) {
  const Operand& a = problem.a;
  if (!is_cpu(target)) return Refusal{"one item alone suits only a CPU"};
  if (a.type != accumulator_of(a.type)) return Refusal{"one item sums in c, which is too narrow"};
  if (is_narrow_band(a)) blocking.step_rows = 1;
  const CpuModel cpu = cpu_model_of(target.device);
  const int64_t stride = is_by_columns(a) ? a.row_stride : a.col_stride;
  const bool unit_strides = std::abs(stride) == 1 && stride == problem.c.row_stride;
  const int64_t width = unit_strides ? strip_width(cpu.vector_bytes, a.type) : 1;

  Launch launch = launch_of("trisolve_sweep", problem, blocking, rebinding);
  define_strip(launch.kernel, width, a.type);
  launch.kernel.defines.insert(launch.kernel.defines.end(),
                               {{"UNIT_STRIDES", unit_strides}, {"IS_NARROW", is_narrow_band(a)}});
  // The small triangles and the ends of lines go element by element.
  const double cycles = bytes_of(problem) / cpu.memory_bytes_per_cycle +
                        stored_elements(a) / real(width) +
                        real(problem.m()) * 3 * real(blocking.step_rows + width);
  return Plan{.launches = {std::move(launch)},
              .estimated_seconds = cpu.launch_seconds + cycles / cpu.hertz};
}

Launch clearing_launch(int64_t words, int64_t group_size) {
  const auto type = static_cast<int64_t>(DType::f32);
  return {.kernel = {"clear_scratch", {{"INPUT_TYPE", type}, {"OUTPUT_TYPE", type}}, group_size},
          .groups = ceil_div(words, group_size),
          .sizes = {words}};
}

double relay_seconds(const Problem& problem, const Blocking& blocking, const Target& target) {
  const double blocks = real(ceil_div(problem.m(), blocking.block));
  const double elements = real(blocking.block * blocking.block);
  if (is_cpu(target)) {
    const CpuModel cpu = cpu_model_of(target.device);
    return 2 * cpu.launch_seconds +
           40 * (stored_elements(problem.a) + blocks * elements) / cpu.hertz;
  }
  const GpuModel gpu = gpu_model_of(target.device);
  const double step = real(blocking.step_rows);
  const double hop = 1.5 * gpu.memory_latency_cycles + 6 * elements / real(blocking.threads) +
                     real(blocking.block) * (50 + 2 * step + 100 / step);
  const double streaming = bytes_of(problem) / gpu.memory_bytes_per_cycle / real(gpu.units);
  return 2 * gpu.launch_seconds + std::max(blocks * hop, streaming) / gpu.hertz;
}

Planned plan_relay(const Problem& problem, const Blocking& blocking, const Rebinding& rebinding,
                   const Target& target) {
  // OpenCL does not promise that a running group makes progress, or sees another's stores.
  if (target.device.ptx_architecture() < 70 && !is_cpu(target)) {
    return Refusal{"groups can wait for each other only on NVIDIA compute capability 7.0 or a CPU"};
  }
  const int64_t block = blocking.block;
  const int64_t value_bytes = size_of(accumulator_of(problem.a.type));
  if (blocking.threads < block || block * block / blocking.threads * value_bytes > 256) {
    return Refusal{"one pass needs a thread for each row, and for each 256 bytes, of a block"};
  }
  Launch launch = launch_of("trisolve_relay", problem, blocking, rebinding);
  launch.groups = ceil_div(problem.m(), block);
  // For each row: its part of the triangle and a value of padding, two arrivals and a divisor.
  launch.kernel.local_bytes =
      (block * (block + 6) + blocking.threads) * value_bytes + kMaxAlignment;
  launch.kernel.defines.insert(
      launch.kernel.defines.end(),
      {{"BLOCK", block}, {"BENDS", problem.a.storage() == Storage::packed}});
  const int64_t messages = 1 + problem.m() * value_bytes / 4;
  const int64_t clearers = std::min<int64_t>(target.device.limits.max_work_group, 256);
  return Plan{.launches = {clearing_launch(messages, clearers), std::move(launch)},
              .scratch_bytes = 8 * messages,
              .estimated_seconds = relay_seconds(problem, blocking, target)};
}

}  // namespace

Planned plan_one_pass(const Problem& problem, const Blocking& blocking, const Rebinding& rebinding,
                      const Target& target) {
  if (problem.operation == Operation::trmm || problem.n() > 1) {
    return Refusal{"one pass only solves, for one column"};
  }
  if (problem.operation == Operation::trsm && is_narrow(problem.c.type)) {
    return Refusal{"one pass does not apply alpha, as a 16-bit c needs"};
  }
  if (blocking.threads == 1) return plan_sweep(problem, blocking, rebinding, target);
  return plan_relay(problem, blocking, rebinding, target);
}

}  // namespace temper::impl::triangular
