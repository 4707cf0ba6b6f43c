#include "families/hardware/streaming.hpp"

#include <algorithm>
#include <cmath>

#include "families/hardware/cpu_model.hpp"
#include "families/hardware/gpu_model.hpp"

namespace temper::impl {
namespace {

/// What is lost at the ends of a piece of memory, if each costs as much as so many bytes.
double waste_of(const Traffic& traffic, double bytes_per_piece) {
  return 1 + bytes_per_piece / real(std::max<int64_t>(traffic.line_bytes, 1));
}

double seconds_on_cpu(const Traffic& traffic, const CpuModel& cpu) {
  constexpr double kCyclesPerGroup = 150;
  const auto groups = real(traffic.groups);
  // A runtime turns a group into loops over its items, which rarely become vector code.
  const double cycles_per_access = traffic.group_size == 1 ? 1.5 : 8;
  const double cycles = traffic.bytes * (waste_of(traffic, 512) / cpu.memory_bytes_per_cycle +
                                         cycles_per_access / real(traffic.access_bytes)) +
                        groups * kCyclesPerGroup;
  const auto turns = real(ceil_div(traffic.groups, cpu.cores));
  return cpu.launch_seconds + cycles * turns / groups / cpu.hertz;
}

double seconds_on_gpu(const Traffic& traffic, const GpuModel& gpu) {
  constexpr int64_t kGroupsPerUnit = 32;
  constexpr double kCyclesPerGroup = 12;
  const int64_t items = round_up(traffic.group_size, gpu.warp);
  const int64_t resident = std::max<int64_t>(
      std::min({gpu.items_per_unit / items, kGroupsPerUnit,
                gpu.local_bytes_per_unit / std::max<int64_t>(traffic.local_bytes, 1)}),
      1);
  const double waves = real(ceil_div(traffic.groups, resident * gpu.units));
  const double waiting = waves * (traffic.rounds + 1) * gpu.memory_latency_cycles;

  // One unit can draw a few times its share of the memory's bandwidth.
  const auto units = real(std::min(4 * traffic.groups, gpu.units));
  // Idle items take the place of others, which would have loads in flight.
  const double moving = traffic.bytes * waste_of(traffic, 16) / units / gpu.memory_bytes_per_cycle /
                        std::sqrt(traffic.busy_share);
  const double issuing = (traffic.bytes / real(traffic.access_bytes) /
                              real(std::min(traffic.group_size, gpu.warp)) * 3 +
                          real(traffic.groups) * kCyclesPerGroup) /
                         units;
  // The last groups leave most of the device idle while they end.
  const double tail = 0.05 * moving / waves;
  const double cycles = std::max({waiting, moving, issuing}) + 0.1 * (waiting + issuing) + tail;
  return gpu.launch_seconds + cycles * gpu.spill_slowdown(traffic.registers) / gpu.hertz;
}

}  // namespace

Access access_of(const Operand& operand, int64_t run) {
  if (operand.row_stride == 0 && operand.rows == 1 && operand.cols > 1) return Access::repeated;
  if (run == 1) return Access::strided;
  if (operand.row_stride != 1) return operand.row_stride == 0 ? Access::repeated : Access::strided;
  const int64_t element = size_of(operand.type);
  const bool is_aligned = operand.alignment % (run * element) == 0 &&
                          operand.col_stride % run == 0 && operand.col_bend == 0;
  return is_aligned ? Access::chunked : Access::adjacent;
}

int64_t run_of(int64_t bytes, const Target& target, std::span<const Operand> operands) {
  DType widest = operands.front().type;
  for (const Operand& operand : operands) {
    if (size_of(operand.type) > size_of(widest)) widest = operand.type;
    const bool repeats = operand.cols < operands.front().cols;
    if (operand.row_stride != 0 && operand.row_stride != 1 && !repeats) return 1;
  }
  // A CPU runtime converts f16 one element at a time, so longer runs only take longer to compile.
  if (is_cpu(target) && widest == DType::f16) bytes = std::min<int64_t>(bytes, 4);
  return std::max<int64_t>(bytes / size_of(widest), 1);
}

int64_t run_of(int64_t bytes, const Target& target, const Problem& problem,
               std::span<const Slot> slots) {
  InlineVector<Operand, kMostOperands> operands;
  for (const Slot slot : slots) operands.push_back(problem.operands[slot]);
  return run_of(bytes, target, operands);
}

int64_t strip_width(int64_t bytes, DType type) {
  constexpr int64_t kWidestVector = 64;
  return std::max<int64_t>(std::min(bytes, kWidestVector) / size_of(accumulator_of(type)), 1);
}

void define_strip(KernelSpec& kernel, int64_t width, DType type) {
  kernel.defines.insert(kernel.defines.end(),
                        {{"STRIP_WIDTH", width}, {"LANES", width * (is_complex(type) ? 2 : 1)}});
}

int64_t sub_group_size_for(int64_t group_size, const DeviceInfo& device) {
  const Hardware& hardware = device.hardware;
  const int64_t warp = hardware.smallest_warp > 0 ? hardware.smallest_warp : hardware.warp;
  if (!device.extensions.sub_groups || warp == 1 || group_size % warp != 0) return 0;
  return device.extensions.required_sub_group_size ? warp : 1;
}

bool is_narrow_band(const Operand& operand) {
  // No more, or a problem's miniature could fall on the other side and check another kernel.
  constexpr int64_t kWideBand = 256;
  return std::max(operand.below, operand.above) < kWideBand;
}

Launch clearing_launch(const Problem& problem, int64_t words, const Target& target) {
  const int64_t group_size = std::min<int64_t>(target.device.limits.max_work_group, 256);
  return {.kernel = kernel_for("clear_scratch", problem, problem.value_type, problem.value_type,
                               group_size),
          .groups = ceil_div(words, group_size),
          .sizes = {{"words", words}},
          .takes_scratch = true};
}

double estimated_seconds(const Traffic& traffic, const Target& target) {
  return is_cpu(target) ? seconds_on_cpu(traffic, cpu_model_of(target.device))
                        : seconds_on_gpu(traffic, gpu_model_of(target.device));
}

}  // namespace temper::impl
