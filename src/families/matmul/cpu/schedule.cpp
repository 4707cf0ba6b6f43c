#include "families/matmul/cpu/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace temper::impl::blocked {
namespace {

/// `operand` has k as its columns. A dimension of one element goes with any stride.
Adjacent adjacent_of(const Operand& operand) {
  if (operand.row_stride == 1) return Adjacent::across_k;
  if (operand.col_stride == 1 || operand.cols <= 1) return Adjacent::along_k;
  return Adjacent::neither;
}

std::optional<Refusal> check_blocking(const Product& product, const Schedule& schedule,
                                      const CpuModel& cpu) {
  const Blocking& blocking = schedule.blocking;
  const DType type = product.a().type;
  // The sums, a column of a, and an element of b.
  const int64_t registers =
      blocking.tile_vectors * (blocking.tile_cols * (is_complex(type) ? 2 : 1) + 1) + 1;
  if (registers > cpu.vector_registers) {
    return Refusal{fmt::format("the tile needs {} vector registers; the device has {}", registers,
                               cpu.vector_registers)};
  }
  if (!blocking.packs_a() &&
      (schedule.a != Adjacent::across_k || product.m() < schedule.vector_rows)) {
    return Refusal{fmt::format("A must be packed unless it has at least {} rows, all adjacent",
                               schedule.vector_rows)};
  }
  if (!blocking.packs_b() && type != accumulator_of(type)) {
    return Refusal{fmt::format("B must be packed, to widen its {} elements", name_of(type))};
  }
  if (!blocking.packs_b() && product.n() < blocking.tile_cols) {
    return Refusal{"B must be packed when it is narrower than the tile"};
  }
  return std::nullopt;
}

/// The size of the fewest equal blocks of at most `limit`, itself a multiple of `granule`.
int64_t even_block(int64_t extent, int64_t limit, int64_t granule) {
  const int64_t positive = std::max<int64_t>(extent, 1);
  return round_up(ceil_div(positive, ceil_div(positive, limit)), granule);
}

/// Divides every block_k, and is itself a whole number of vectors.
constexpr int64_t kDepthGranule = 16;

/// Places the largest blocks in local memory. Returns the most tiles that a strip may have along n.
std::variant<int64_t, Refusal> lay_out_local_memory(const Product& product, const CpuModel& cpu,
                                                    int64_t tiles_m, int64_t tiles_n,
                                                    Schedule& schedule) {
  const Blocking& blocking = schedule.blocking;
  const int64_t depth = std::min(blocking.block_k, round_up(product.k(), kDepthGranule));
  const int64_t strip_vectors = tiles_m * blocking.tile_vectors;
  const int64_t panels =
      blocking.packs_b() ? std::min(ceil_div(blocking.block_n, blocking.tile_cols), tiles_n) : 0;
  schedule.packed_b_start = blocking.packs_a() ? strip_vectors * (depth + 1) : 0;
  schedule.carried_start =
      schedule.packed_b_start + panels * (blocking.tile_cols * depth / schedule.vector_rows + 1);

  const bool carries = !can_sum_in_c(product) && product.k() > blocking.block_k;
  const int64_t carried_per_panel = carries ? strip_vectors * blocking.tile_cols : 0;
  const int64_t needed = (schedule.carried_start + carried_per_panel) * cpu.vector_bytes;
  if (needed > schedule.local_bytes) {
    return Refusal{fmt::format("its blocks need {} bytes of local memory; there are {}", needed,
                               schedule.local_bytes)};
  }
  if (!carries) return tiles_n;
  return (schedule.local_bytes / cpu.vector_bytes - schedule.carried_start) / carried_per_panel;
}

Schedule divided(const Product& product, const CpuModel& cpu, Schedule schedule, int64_t strips_m,
                 int64_t strips_n, const KSplit& split) {
  const Blocking& blocking = schedule.blocking;
  schedule.strips_m = strips_m;
  schedule.strips_n = strips_n;
  schedule.split = split;
  schedule.groups = strips_m * strips_n * split.splits * product.batch();
  schedule.strip_rows = round_up(ceil_div(product.m(), strips_m), schedule.tile_rows);
  schedule.strip_cols = round_up(ceil_div(product.n(), strips_n), blocking.tile_cols);
  schedule.block_k = even_block(split.depth, blocking.block_k, kDepthGranule);
  schedule.block_n = even_block(schedule.strip_cols, round_up(blocking.block_n, blocking.tile_cols),
                                blocking.tile_cols);
  schedule.seconds = estimated_seconds(product, schedule, cpu);
  return schedule;
}

}  // namespace

bool can_sum_in_c(const Product& product) {
  using enum Formula::Op;
  bool is_linear = true;
  for_each_node(product.matmul().epilogue, [&](Formula node) {
    is_linear &=
        node->is_scalar() || node->op == sum || node->op == scaled ||
        (node->op == element && node->slot == product.matmul().c) ||
        (node->op == add && !node->arguments[0]->is_scalar() && !node->arguments[1]->is_scalar());
  });
  return is_linear && product.c().type == product.value_type;
}

std::variant<Schedule, Refusal> schedule_of(const Product& product, const Blocking& blocking,
                                            const Target& target, const CpuModel& cpu) {
  if (!is_cpu(target) || target.device.backend() != Backend::opencl) {
    return Refusal{"it runs only on CPUs, through OpenCL"};
  }
  if (auto refusal = check_matmul_types(product)) return *refusal;

  const int64_t vector_rows = cpu.vector_bytes / size_of(accumulator_of(product.a().type));
  // Always all of the local memory, so that one binary serves blocks of every size.
  Schedule schedule = {.blocking = blocking,
                       .a = adjacent_of(product.a()),
                       .b = adjacent_of(transposed(product.b())),
                       .vector_rows = vector_rows,
                       .tile_rows = vector_rows * blocking.tile_vectors,
                       .local_bytes = std::min(target.device.limits.local_memory_bytes, 2 * kMiB)};
  if (auto refusal = check_blocking(product, schedule, cpu)) return *refusal;

  const int64_t tiles_m = std::max<int64_t>(ceil_div(product.m(), schedule.tile_rows), 1);
  const int64_t tiles_n = std::max<int64_t>(ceil_div(product.n(), blocking.tile_cols), 1);
  const int64_t fewest_m = ceil_div(tiles_m, ceil_div(blocking.block_m, schedule.tile_rows));
  const auto widest =
      lay_out_local_memory(product, cpu, ceil_div(tiles_m, fewest_m), tiles_n, schedule);
  if (const auto* refusal = std::get_if<Refusal>(&widest)) return *refusal;
  const int64_t fewest_n = ceil_div(tiles_n, std::get<int64_t>(widest));

  // Of the ways to make enough work for every core, the cost model picks the quickest.
  const int64_t unevenness = product.c().is_plain() ? 1 : 4;
  const int64_t wanted = ceil_div(cpu.cores * blocking.strips_per_core * unevenness,
                                  std::max<int64_t>(product.batch(), 1));
  const int64_t most_splits = blocking.split_k != 0 ? ceil_div(wanted, fewest_m * fewest_n) : 1;
  std::optional<Schedule> best;
  for (int64_t splits = most_splits; splits >= std::min<int64_t>(most_splits, 2); splits /= 2) {
    const KSplit split = split_k(product, target, splits, kDepthGranule);
    const int64_t strips = ceil_div(wanted, split.splits);
    for (int64_t m = fewest_m; m <= std::min(fewest_m + std::max(strips, cpu.cores), tiles_m);
         ++m) {
      const int64_t enough = std::clamp(ceil_div(strips, m), fewest_n, tiles_n);
      for (int64_t n = enough; n <= std::min(enough + 1, tiles_n); ++n) {
        const Schedule candidate = divided(product, cpu, schedule, m, n, split);
        if (!best || candidate.seconds < best->seconds) best = candidate;
      }
    }
  }
  return *best;
}

}  // namespace temper::impl::blocked
