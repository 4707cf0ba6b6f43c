#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

#include "core/plan.hpp"
#include "core/problem.hpp"
#include "families/family.hpp"

// What the families of the matrix product share; mirrors kernels/common/matmul.h.
namespace temper::impl {

/// Refuses pairs of input and output types that no product has.
std::optional<Refusal> check_matmul_types(DType input, DType output);

/// The defines that types.h and matmul.h need.
std::vector<Define> matmul_defines(const Problem& problem);

/// A MatMulSizes followed by the kernel's own sizes.
std::vector<int64_t> matmul_sizes(const Problem& problem, std::initializer_list<int64_t> own);

/// Of a grid of tiles over one matrix, about how many hold a part of c that is written.
int64_t written_tiles(const Problem& problem, int64_t tiles_m, int64_t tiles_n);

/// How k is divided among work-groups. Every split but the last has the same depth.
struct KSplit {
  int64_t splits = 1;
  int64_t depth = 0;
  int64_t scratch_bytes = 0;  ///< For the partial sums.
};

/// At most `wanted` splits whose depth is a multiple of `granule`, within the scratch limit.
KSplit split_k(const Problem& problem, const Target& target, int64_t wanted, int64_t granule);

/// Appends a TileOrder of kernels/matmul/tile_order.h.
void append_tile_order(std::vector<int64_t>& sizes, const Problem& problem, int64_t tile_m,
                       int64_t tile_n, const KSplit& split);

/// The most rows of c, at most `limit`, that one access can write, to c or as partial sums.
int64_t output_vector(const Problem& problem, int64_t limit = kMaxAlignment);

/// The launch of gemm_sum_splits.cl, which turns the partial sums into c.
Launch sum_splits_launch(const Problem& problem, const Target& target, int64_t splits);

}  // namespace temper::impl
