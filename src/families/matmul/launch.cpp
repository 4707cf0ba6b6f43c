#include "families/matmul/launch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "families/hardware/watchdog.hpp"

namespace temper::impl {

std::optional<Refusal> check_matmul_types(const Product& product) {
  const DType input = product.a().type, output = product.c().type;
  if (product.b().type != input) return Refusal{"the inputs must have one type"};
  const bool widens = output == accumulator_of(input);
  if (is_integer(input) ? input == DType::i8 && widens : widens || output == input) return {};
  return Refusal{fmt::format(
      "there is no product from {} to {}; the output has the inputs' floating-point type, or is "
      "f32 for f16 and bf16, or i32 for i8",
      name_of(input), name_of(output))};
}

Launch matmul_launch(std::string_view kernel, const Product& product, int64_t groups,
                     int64_t group_size, int64_t local_bytes, std::optional<DType> input) {
  const MatMul& slots = product.matmul();
  Launch launch = {.kernel = kernel_for(kernel, product, input.value_or(product.a().type),
                                        product.c().type, group_size, local_bytes),
                   .groups = groups,
                   .sizes = {{"m", product.m()},
                             {"n", product.n()},
                             {"k", product.k()},
                             {"batch", product.batch()}},
                   .buffers = {reads("a", product, slots.a), reads("b", product, slots.b),
                               writes("c", product, slots.c)},
                   .takes_scratch = true};
  launch.add_formula("epilogue", slots.epilogue, product);
  for (BufferArgument& buffer : launch.buffers) {
    if (buffer.use != BufferArgument::Use::element) continue;
    if (buffer.operand.row_stride == 0) buffer.access = Access::repeated;
    if (buffer.operand.row_stride == 1) buffer.access = Access::adjacent;
  }
  return launch;
}

int64_t written_tiles(const Product& product, int64_t tiles_m, int64_t tiles_n) {
  const int64_t tiles = tiles_m * tiles_n;
  return product.c().is_plain() ? tiles
                                : (tiles + tiles_m + tiles_n - std::gcd(tiles_m, tiles_n)) / 2;
}

KSplit split_k(const Product& product, const Target& target, int64_t wanted, int64_t granule) {
  if (const double longest = longest_launch_seconds(target.device); longest > 0) {
    // A launch is cut between waves of groups, and one wave's sums fill half of the registers.
    const GpuModel gpu = gpu_model_of(target.device);
    const double deepest =
        longest * gpu.hertz * gpu.rate_for(product.a().type) / real(gpu.registers_per_unit / 2 + 1);
    wanted = std::max(wanted, ceil_div(product.k(), std::max<int64_t>(std::llround(deepest), 1)));
  }
  if (target.forced_k_splits > 0) wanted = target.forced_k_splits;
  const int64_t elements = std::max<int64_t>(product.m() * product.n() * product.batch(), 1);
  const int64_t value_bytes = size_of(product.value_type);
  const int64_t room = std::min<int64_t>(target.scratch_limit, INT32_MAX) / value_bytes / elements;
  const int64_t granules = std::max<int64_t>(ceil_div(product.k(), granule), 1);
  const int64_t per_split = ceil_div(granules, std::max<int64_t>(std::min(wanted, room), 1));
  const int64_t splits = ceil_div(granules, per_split);
  return {.splits = splits,
          .depth = per_split * granule,
          .scratch_bytes = splits > 1 ? splits * elements * value_bytes : 0};
}

void add_tile_order(NamedSizes& sizes, const Product& product, int64_t tile_m, int64_t tile_n,
                    const KSplit& split) {
  // The groups that run at one time then cover a roughly square part of c.
  constexpr int64_t kBandRows = 2048;
  const int64_t tiles_m = std::max<int64_t>(ceil_div(product.m(), tile_m), 1);
  const int64_t tiles_n = ceil_div(product.n(), tile_n);
  const int64_t band = std::min(ceil_div(kBandRows, tile_m), tiles_m);
  const int64_t last_band = (tiles_m - 1) / band;
  NamedSizes order = {{"last_band", last_band}, {"k_per_split", split.depth}};
  for (const auto& [name, wanted] : {std::pair{"tiles", tiles_m * tiles_n},
                                     {"band_tiles", band * tiles_n},
                                     {"band_rows", band},
                                     {"last_band_rows", tiles_m - last_band * band},
                                     {"splits", split.splits}}) {
    // A plan with no tiles is never launched, and one with too many is refused.
    const int64_t divisor = std::clamp<int64_t>(wanted, 1, INT32_MAX);
    const int64_t shift = 31 + static_cast<int>(std::bit_width(static_cast<uint64_t>(divisor - 1)));
    order.add(name, "Divisor",
              {{"value", divisor},
               {"multiplier", ceil_div(int64_t{1} << shift, divisor)},
               {"shift", shift}});
  }
  sizes.add("order", "TileOrder", order);
}

int64_t output_vector(const Product& product, int64_t limit) {
  if (product.c().row_stride != 1 || !product.c().is_plain()) return 1;
  return std::min({access_bytes(product.c()) / size_of(product.c().type),
                   kMaxAlignment / size_of(product.value_type), limit});
}

Launch sum_splits_launch(const Product& product, const Target& target, int64_t splits) {
  const DeviceLimits& limits = target.device.limits;
  const auto group_size = static_cast<int64_t>(
      std::bit_floor(static_cast<uint64_t>(std::min<int64_t>(limits.max_work_group, 256))));
  const int64_t vector = output_vector(product);
  const int64_t chunks = product.m() * product.n() * product.batch() / vector;

  // Teams grow until the device is busy or each member has only one round of loads left.
  constexpr int64_t kLoadsInFlight = 4;
  constexpr int64_t kLargestTeam = 32;
  int64_t team = 1;
  while (team < std::min(group_size, kLargestTeam) && team * kLoadsInFlight < splits &&
         chunks * team < 2 * group_size * limits.compute_units) {
    team *= 2;
  }

  Launch launch = matmul_launch("gemm_sum_splits", product, ceil_div(chunks, group_size / team),
                                group_size, group_size * kMaxAlignment);
  launch.define({{"C_VECTOR", vector}});
  launch.sizes.add({{"splits", splits}, {"team", team}});
  return launch;
}

double overlapped(double x, double y) { return std::cbrt(x * x * x + y * y * y); }

double sum_splits_seconds(const KSplit& split, const GpuModel& gpu) {
  if (split.splits == 1) return 0;
  const double bytes_per_second = gpu.cache_bytes_per_cycle * real(gpu.units) * gpu.hertz;
  return gpu.launch_seconds + 3 * gpu.memory_latency_cycles / gpu.hertz +
         3 * real(split.scratch_bytes) / bytes_per_second;
}

}  // namespace temper::impl
