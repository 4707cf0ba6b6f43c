#pragma once

#include <cstdint>
#include <optional>

#include "families/family.hpp"
#include "families/hardware/gpu_model.hpp"

// What the families of the matrix product share.
namespace temper::impl {

inline bool is_plain_or_quantized_product(const Problem& problem) {
  return is_plain_product(problem) || is_quantized_product(problem);
}

/// Refuses types that no product has.
std::optional<Refusal> check_matmul_types(const Product& product);

/// With the sizes, buffers and epilogue that kernels/matmul/store.h needs. Unless an `input` is
/// given, that type is a's.
Launch matmul_launch(std::string_view kernel, const Product& product, int64_t groups,
                     int64_t group_size = 1, int64_t local_bytes = 0,
                     std::optional<DType> input = {});

/// Of a grid of tiles over one matrix, about how many hold a part of c that is written.
int64_t written_tiles(const Product& product, int64_t tiles_m, int64_t tiles_n);

/// How k is divided among work-groups. Every split but the last has the same depth.
struct KSplit {
  int64_t splits = 1;
  int64_t depth = 0;
  int64_t scratch_bytes = 0;  ///< For the partial sums.
};

/// At most `wanted` splits, or as many as a watchdog calls for, within the scratch limit. Their
/// depth is a multiple of `granule`.
KSplit split_k(const Product& product, const Target& target, int64_t wanted, int64_t granule);

/// Adds `order`, for kernels/matmul/tile_order.h.
void add_tile_order(NamedSizes& sizes, const Product& product, int64_t tile_m, int64_t tile_n,
                    const KSplit& split);

/// The most rows of c, at most `limit`, that one access can write, to c or as partial sums.
int64_t output_vector(const Product& product, int64_t limit = kMaxAlignment);

/// The launch of gemm_sum_splits.cl, which turns the partial sums into c.
Launch sum_splits_launch(const Product& product, const Target& target, int64_t splits);

// For cost models.

/// The time of two things that overlap, though never perfectly.
double overlapped(double x, double y);

double sum_splits_seconds(const KSplit& split, const GpuModel& gpu);

}  // namespace temper::impl
