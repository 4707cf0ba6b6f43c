#pragma once

#include <cstdint>
#include <variant>

#include "families/family.hpp"
#include "families/hardware/cpu_model.hpp"
#include "families/matmul/launch.hpp"

namespace temper::impl::blocked {

/// The parameters of the gemm_cpu family; gemm_cpu.cpp says what each means.
struct Blocking {
  int64_t tile_vectors, tile_cols;
  int64_t block_m, block_n, block_k;
  int64_t pack_a, pack_b;
  int64_t strips_per_core;
  int64_t split_k;

  bool packs_a() const { return pack_a != 0; }
  bool packs_b() const { return pack_b != 0; }
};

/// Which of an input's strides is 1; mirrors kernels/matmul/cpu/pack.h.
enum class Adjacent : uint8_t { across_k, along_k, neither };

/// All that follows from a blocking, a problem and a device.
struct Schedule {
  Blocking blocking;
  Adjacent a, b;
  int64_t vector_rows;  ///< Elements in a vector.
  int64_t tile_rows;

  /// Each work-group sums one strip of c over one split of k.
  int64_t strips_m, strips_n;
  KSplit split;
  int64_t groups;
  int64_t strip_rows, strip_cols;  ///< Of the largest strip, in whole tiles.
  int64_t block_n, block_k;        ///< As run: cut down to the strip, and evened out.

  int64_t local_bytes;
  int64_t packed_b_start, carried_start;  ///< In local memory, counting vectors.
  double seconds;                         ///< Estimated.
};

/// Holds every rule of the family.
std::variant<Schedule, Refusal> schedule_of(const Product& product, const Blocking& blocking,
                                            const Target& target, const CpuModel& cpu);

/// Whether each block of k may add its part of the result to c. That takes a linear epilogue, and a
/// c as wide as the sums. Otherwise unfinished sums wait in local memory.
bool can_sum_in_c(const Product& product);

double estimated_seconds(const Product& product, const Schedule& schedule, const CpuModel& cpu);

/// Accepted blockings that differ in tile or in packing, best first by the cost model.
std::vector<Blocking> promising_blockings(const Product& product, const Target& target);

}  // namespace temper::impl::blocked
