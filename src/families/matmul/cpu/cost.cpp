#include <algorithm>
#include <cmath>

#include "families/matmul/cpu/schedule.hpp"

namespace temper::impl::blocked {
namespace {

constexpr double kPageBytes = 4096;
constexpr double kTlbPages = 64;

/// The cycles for one value of k in a tile. A core starts two multiply-adds and two loads a cycle,
/// and a sum can be added to again after four cycles.
double step_cycles(int64_t vectors, int64_t factors) {
  if (vectors == 0) return 0;
  const double multiply_adds = real(vectors * factors);
  const double loads = real(vectors + factors);
  return std::max({multiply_adds / 2, loads / 2, 4.0}) + 0.02 * loads;
}

/// The size of the operands, or 0 if they stay in the last cache from one call to the next.
double bytes_from_memory(const Product& product, const CpuModel& cpu) {
  const double m = real(product.m());
  const double n = real(product.n());
  const double bytes = ((m + n) * real(product.k()) + m * n) * real(product.batch()) *
                       real(size_of(product.a().type));
  return bytes > real(cpu.l3_bytes) / 2 ? bytes : 0;
}

/// One work-group's share of a product, and what it costs in cycles.
class Strip {
 public:
  Strip(const Product& product, const Schedule& schedule, const CpuModel& cpu)
      : product_(product),
        schedule_(schedule),
        cpu_(cpu),
        rows_(std::min(schedule.strip_rows, product.m())),
        depth_(real(std::min(schedule.split.depth, product.k()))),
        far_bytes_per_cycle_(bytes_from_memory(product, cpu) > 0 ? cpu.memory_bytes_per_cycle
                                                                 : cpu.l3_bytes_per_cycle),
        input_bytes_(real(size_of(product.a().type))),
        value_bytes_(real(size_of(accumulator_of(product.a().type)))) {}

  double cycles() const {
    constexpr double kStartCycles = 200;
    return kStartCycles + summing_cycles() + a_cycles() + b_cycles() + c_cycles();
  }

 private:
  double panels() const { return real(schedule_.strip_cols / schedule_.blocking.tile_cols); }
  double tiles_a_panel() const { return real(ceil_div(rows_, schedule_.tile_rows)); }

  /// To fetch `bytes` that lie in runs of `run` bytes. Each new run is a surprise to the core.
  double fetch_cycles(double bytes, double run) const {
    return bytes * (1 + 128 / std::max(run, 1.0)) / far_bytes_per_cycle_;
  }

  /// The part of a cache that holds lines `stride` elements apart: a power of two crowds few sets.
  double usable_share(int64_t stride, double run_bytes) const {
    const int64_t period = power_of_two_factor(stride * size_of(product_.a().type), 4 * kKiB);
    return std::min(std::max(run_bytes, 64.0) / real(period), 1.0);
  }

  double summing_cycles() const {
    const Blocking& blocking = schedule_.blocking;
    const int64_t factors = blocking.tile_cols * (is_complex(product_.a().type) ? 2 : 1);
    const int64_t vectors = ceil_div(rows_, schedule_.vector_rows);
    const double arithmetic =
        real(vectors / blocking.tile_vectors) * step_cycles(blocking.tile_vectors, factors) +
        step_cycles(vectors % blocking.tile_vectors, factors);

    // The block of a passes through the core once for each panel of b.
    const double step_bytes = real(vectors * cpu_.vector_bytes);
    const double block_bytes = step_bytes * real(schedule_.block_k);
    const double blocks_held = blocking.packs_a() ? 1 : 2;  // The next one is being fetched.
    const double overflow =
        std::clamp(blocks_held * block_bytes / real(cpu_.l2_bytes) - 0.5, 0.0, 1.0);
    double stalls = overflow * step_bytes / cpu_.l3_bytes_per_cycle / 2;
    // A panel read in place takes more instructions, and may crowd itself out of the cache.
    const auto strided_stalls = [&](double bytes, int64_t stride, double run_bytes) {
      const double room = real(cpu_.l1_bytes) * usable_share(stride, run_bytes);
      const double crowding = std::clamp(std::log2(bytes / room) / 4, 0.0, 1.0);
      return arithmetic * (0.16 + 0.25 * crowding * crowding);
    };
    if (!blocking.packs_a()) {
      stalls += strided_stalls(block_bytes, product_.a().col_stride, step_bytes);
      const bool straddles_lines = product_.a().col_stride % schedule_.vector_rows != 0;
      const bool outruns_tlb =
          real(schedule_.block_k) *
              std::min(std::abs(real(product_.a().col_stride)) * input_bytes_ / kPageBytes, 1.0) >
          kTlbPages;
      stalls += arithmetic * ((straddles_lines ? 0.2 : 0) + (outruns_tlb ? 0.15 : 0));
    }
    if (!blocking.packs_b() && schedule_.b != Adjacent::along_k) {
      stalls += strided_stalls(128 * real(schedule_.block_k), product_.b().row_stride, 64);
    }
    return panels() * depth_ * std::max(arithmetic + stalls, step_bytes / cpu_.l2_bytes_per_cycle);
  }

  double a_cycles() const {
    const double elements = real(rows_) * depth_;
    const double run = real(schedule_.a == Adjacent::along_k ? schedule_.block_k : rows_);
    const double fetch = fetch_cycles(elements * input_bytes_, run * input_bytes_);
    if (!schedule_.blocking.packs_a()) return fetch / 2;  // Sums go on meanwhile.

    const bool by_vectors = schedule_.a == Adjacent::across_k ||
                            (schedule_.a == Adjacent::along_k && !is_complex(product_.a().type));
    const double singly = real(by_vectors ? rows_ % schedule_.vector_rows : rows_);
    const double per_vector = schedule_.a == Adjacent::across_k ? 3 : 6;
    return fetch + elements / real(schedule_.vector_rows) * per_vector + 2 * singly * depth_;
  }

  double b_cycles() const {
    const double elements = real(std::min(schedule_.strip_cols, product_.n())) * depth_;
    const double run =
        real(schedule_.b == Adjacent::along_k ? schedule_.block_k : schedule_.block_n);
    const double fetch = fetch_cycles(elements * input_bytes_, run * input_bytes_);
    if (!schedule_.blocking.packs_b()) return fetch / 2;  // Sums go on meanwhile.
    const double per_copy = real(std::min(schedule_.vector_rows, schedule_.blocking.tile_cols));
    const double block_bytes = real(schedule_.block_n * schedule_.block_k) * value_bytes_;
    return fetch * (1 + 2 * block_bytes / real(cpu_.l2_bytes)) +
           2 * elements / (schedule_.b == Adjacent::neither ? 1 : per_copy);
  }

  double c_cycles() const {
    constexpr double kTileCycles = 40;
    const Blocking& blocking = schedule_.blocking;
    const double blocks = std::max(std::ceil(depth_ / real(schedule_.block_k)), 1.0);
    const double per_tile = kTileCycles + 2 * real(blocking.tile_vectors * blocking.tile_cols);
    const double singly = real(rows_ % schedule_.vector_rows * blocking.tile_cols);
    return blocks * panels() * (tiles_a_panel() * per_tile + 3 * singly);
  }

  const Product& product_;
  const Schedule& schedule_;
  const CpuModel& cpu_;
  int64_t rows_;
  double depth_;
  double far_bytes_per_cycle_;  ///< From beyond the core's own caches.
  double input_bytes_;
  double value_bytes_;
};

}  // namespace

double estimated_seconds(const Product& product, const Schedule& schedule, const CpuModel& cpu) {
  // The largest strip is costed. Over many rounds, smaller ones make up for it.
  const double rounds = real(ceil_div(schedule.groups, cpu.cores));
  const double mean_share = real(round_up(product.m(), schedule.tile_rows)) /
                            real(std::max<int64_t>(schedule.strips_m * schedule.strip_rows, 1));
  const double busiest_core =
      Strip(product, schedule, cpu).cycles() * (1 + (rounds - 1) * mean_share);
  const double memory = bytes_from_memory(product, cpu) / cpu.shared_memory_bytes_per_cycle;
  double seconds = cpu.launch_seconds + std::hypot(busiest_core, memory) / cpu.hertz;
  if (schedule.split.splits > 1) {
    const double bytes_per_second = cpu.memory_bytes_per_cycle * real(cpu.cores) * cpu.hertz;
    seconds += cpu.launch_seconds + 2 * real(schedule.split.scratch_bytes) / bytes_per_second;
  }
  return seconds;
}

}  // namespace temper::impl::blocked
