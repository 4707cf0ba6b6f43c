#include <algorithm>

// The constants here were fitted to some 2,000 times on an H200; see docs/tuning.md. Operands are
// taken to come from memory.
#include "families/matmul/launch.hpp"
#include "families/matmul/quantized/factors.hpp"
#include "families/matmul/skinny/geometry.hpp"

namespace temper::impl::skinny {
namespace {

/// For a warp's run, on its scheduler.
double decoding_cycles(DType type) {
  switch (type) {
    case DType::q4_0: return 30;
    case DType::q8_0: return 54;
    case DType::q4_k: return 52;
    case DType::i8: return 16;
    default: return 63;
  }
}

}  // namespace

double estimated_seconds(const Product& product, const Geometry& geometry, const GpuModel& gpu) {
  const Tiling& tiling = geometry.tiling;
  const int64_t per_unit = ceil_div(geometry.groups, gpu.units);
  const int64_t parts = ceil_div(product.k(), tiling.runs * kRun);
  const double per_run = decoding_cycles(product.a().type) + 3.6 * real(tiling.tile_n);
  const double per_strip = real(tiling.runs) * per_run + 5.4 * real(geometry.copies) + 37;
  const double per_part =
      real(geometry.strips) * per_strip + 7.1 * real(tiling.runs * tiling.tile_n);
  const double issuing = real(per_unit * parts) * per_part / real(gpu.schedulers);

  const auto waves = real(ceil_div(per_unit, geometry.resident_groups));
  const double waiting =
      2.6 * gpu.memory_latency_cycles * real(geometry.strips) / (real(tiling.stages) - 0.55);
  const double slowest_warp =
      waves * real(ceil_div(parts, tiling.warps)) * overlapped(1.3 * per_part, waiting);

  // Every group reads all of its columns.
  const auto b_bytes = real(2 * std::min(product.n(), tiling.tile_n) * product.k());
  const auto a_bytes = real(geometry.strips * kStripRows * as_bytes(product.a()).cols);
  const double through_cache =
      real(per_unit) * (0.79 * a_bytes + 0.43 * b_bytes) / gpu.cache_bytes_per_cycle;
  const double from_memory =
      1.1 * bytes_of(product) / (gpu.memory_bytes_per_cycle * real(gpu.units));

  const double ends = 240 + 1400 * waves + 0.26 * b_bytes / gpu.cache_bytes_per_cycle +
                      per_strip * real(tiling.warps) / 60;
  const double cycles =
      ends + overlapped(overlapped(issuing, slowest_warp), std::max(through_cache, from_memory));
  return gpu.launch_seconds + cycles / gpu.hertz;
}

}  // namespace temper::impl::skinny
