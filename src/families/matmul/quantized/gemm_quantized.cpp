#include "families/hardware/cpu_model.hpp"
#include "families/hardware/gpu_model.hpp"
#include "families/matmul/launch.hpp"
#include "families/matmul/quantized/factors.hpp"
#include "families/parameter_table.hpp"

namespace temper::impl {
namespace {

struct Tiling {
  int64_t threads, lanes, item_rows, tile_n;

  int64_t tile_m() const { return threads / lanes * item_rows; }
  int64_t registers() const { return item_rows * (tile_n + 18) + 40; }
};

ParameterTable<Tiling> parameters() {
  return {
      // One is for a CPU.
      {"threads", &Tiling::threads, {1, 32, 64, 128, 256}, 32},
      // Items that share a row of a, each with every so many of its runs of 32 values.
      {"lanes", &Tiling::lanes, {1, 2, 4, 8, 16, 32}, 4},
      {"item_rows", &Tiling::item_rows, {1, 2, 4, 32, 128, 512}, 1},
      // Every item works on all of the tile's columns.
      {"tile_n", &Tiling::tile_n, {1, 2, 4, 8, 16, 32}, 4},
  };
}

Launch launch_of(const char* kernel, const Product& product, const Tiling& tiling,
                 int64_t local_bytes) {
  const int64_t tiles_m = ceil_div(product.m(), tiling.tile_m());
  const int64_t tiles_n = ceil_div(product.n(), tiling.tile_n);
  Launch launch = matmul_launch(kernel, product, tiles_m * tiles_n * product.batch(),
                                tiling.threads, round_up(local_bytes, 2 * kMaxAlignment));
  launch.takes_scratch = false;
  launch.sizes.add({{"tiles_m", tiles_m}, {"tiles_n", tiles_n}});
  add_factors(product, launch);
  launch.define({{"TILE_M", tiling.tile_m()}, {"TILE_N", tiling.tile_n}});
  return launch;
}

Planned plan_for_cpu(const Product& product, const Tiling& tiling, const Target& target) {
  if (!is_cpu(target)) return Refusal{"a group of one item is for a CPU"};
  if (tiling.lanes > 1 || tiling.item_rows < 32 || tiling.tile_n > 8)
    return Refusal{"one item has one lane, 32 rows or more, and at most 8 columns"};
  constexpr int64_t kStagedValues = 4096;
  const int64_t step = kStagedValues / tiling.tile_n;
  Launch launch = launch_of("gemm_quantized_cpu", product, tiling,
                            4 * (kStagedValues + tiling.tile_m() * tiling.tile_n));
  launch.define({{"STEP", step}});

  const CpuModel cpu = cpu_model_of(target.device);
  const double per_value =
      std::max(decoding_instructions(product) / 24, real(tiling.tile_n) / 14) + 0.1;
  const double per_k =
      real(std::min(tiling.tile_m(), product.m())) * per_value + real(tiling.tile_n);
  const double cycles = real(ceil_div(launch.groups, cpu.cores) * product.k()) * per_k;
  return Plan{.launches = {std::move(launch)},
              .estimated_seconds = cpu.launch_seconds + cycles / cpu.hertz};
}

double seconds_on_gpu(const Product& product, const Tiling& tiling, const Launch& launch,
                      const GpuModel& gpu) {
  const int64_t registers = tiling.registers();
  const auto per_unit = real(ceil_div(launch.groups, gpu.units));
  const auto steps = real(ceil_div(product.k(), tiling.lanes * kRun));
  const auto rows = real(tiling.item_rows), cols = real(tiling.tile_n);
  const double staged = real(tiling.lanes * kRun) * cols / real(tiling.threads);
  const double issue =
      (kRun * rows * (decoding_instructions(product) + cols) + 12 * staged + 40 * rows) /
      gpu.f32_rate;
  const double local =
      kRun * cols * 4 /
      (gpu.local_bytes_per_cycle * (tiling.lanes < 8 ? gpu.local_load_sharing : 1));
  // Neighbouring lanes' narrow loads lie a block apart, and take turns in the first cache.
  const double loads = rows * code_loads_per_run(product) * 34 / gpu.local_bytes_per_cycle;
  const double busy =
      per_unit * steps * real(tiling.threads) * std::max(2.1 * issue, local + loads);
  const int64_t resident = std::min({gpu.registers_per_unit / (registers * tiling.threads),
                                     gpu.items_per_unit / tiling.threads,
                                     gpu.local_bytes_per_unit / launch.kernel.local_bytes});
  const double waves = std::ceil(per_unit / real(std::max<int64_t>(resident, 1)));
  const double waiting = waves * (steps + 1) * gpu.memory_latency_cycles * (3.2 + staged / 14);
  // Few lanes use only part of what each load brings.
  const double memory = bytes_of(product) * (1 + 1 / real(tiling.lanes)) /
                        (gpu.memory_bytes_per_cycle * real(gpu.units));
  return gpu.launch_seconds +
         overlapped(overlapped(busy * gpu.spill_slowdown(registers), waiting), memory) / gpu.hertz;
}

Planned plan_of(const Product& product, const Tiling& tiling, const Target& target) {
  if (tiling.threads == 1) return plan_for_cpu(product, tiling, target);
  const int64_t sums = tiling.item_rows * tiling.tile_n;
  if (tiling.item_rows > 4 || sums > 64)
    return Refusal{"an item holds at most 4 rows, and 64 sums"};
  const int64_t staged = tiling.tile_n * tiling.lanes * (kRun + 4);
  const int64_t exchanged = tiling.threads * sums + tiling.lanes;
  Launch launch = launch_of("gemm_quantized", product, tiling, 4 * std::max(staged, exchanged));
  launch.define({{"LANES", tiling.lanes}, {"ITEM_ROWS", tiling.item_rows}});
  const GpuModel gpu = gpu_model_of(target.device);
  // Left to itself, NVIDIA's compiler decodes far ahead, and takes every register that it may.
  launch.kernel.resident_groups = std::clamp<int64_t>(
      gpu.registers_per_unit / (tiling.threads * (tiling.registers() + 24)), 1, 8);
  // A CPU runs it only in tests.
  const double seconds = (is_cpu(target) ? 1e4 : 1) * seconds_on_gpu(product, tiling, launch, gpu);
  return Plan{.launches = {std::move(launch)}, .estimated_seconds = seconds};
}

std::vector<Tiling> starting_points(const Problem& problem, const Target& target) {
  std::vector<Tiling> configs;
  for (const int64_t tile_n : {1, 2, 4, 8, 16, 32}) {
    if (tile_n >= 2 * problem.n() && tile_n > 1) break;
    if (is_cpu(target)) {
      for (const int64_t rows : {32, 128, 512}) configs.push_back({1, 1, rows, tile_n});
      continue;
    }
    for (const int64_t lanes : {2, 8, 32}) {
      for (const int64_t rows : {1, 2, 4}) {
        const Tiling tiling = {128, lanes, rows, tile_n};
        const bool is_least = rows == 1 && tile_n <= 4;
        if (is_least || tiling.registers() <= target.device.hardware.registers_per_item * 3 / 4)
          configs.push_back(tiling);
      }
    }
  }
  return configs;
}

}  // namespace

const Family& gemm_quantized_family() {
  static const Family& family = family_of<Tiling>({.name = "gemm_quantized",
                                                   .parameters = parameters(),
                                                   .solves = is_quantized_product,
                                                   .plan = plan_of,
                                                   .starting_points = starting_points});
  return family;
}

}  // namespace temper::impl
