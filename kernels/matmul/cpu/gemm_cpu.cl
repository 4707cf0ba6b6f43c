// The matrix product for CPUs, in OpenCL C only. Its rules are in src/families/matmul/cpu.
//
// A work-group is one item, which a core runs from start to end. It owns a strip of c and walks
// along k in blocks. Each block of a stays in the L2 cache while all the strip's columns of b pass
// by, a panel at a time; a panel stays in L1 while the tiles of its columns are summed.

#define TILE_ROWS (TILE_VECTORS * VECTOR_ELEMENTS)
#define STRIPS_ARE_VECTORS 1

#include "common/prelude.h"
#include "common/cpu_hints.h"
#include "common/strip.h"
#include "common/strip_access.h"
#include "matmul/epilogue.h"
#include "matmul/cpu/factor.h"
#include "matmul/cpu/block.h"
#include "matmul/cpu/pack.h"
#include "matmul/cpu/tile.h"
#include "matmul/cpu/output.h"

typedef struct {
  long first, count;
} Range;

// One of `parts` nearly equal parts of an extent, cut at multiples of `granule`.
FUNCTION Range share_of(long extent, long granule, long part, long parts) {
  const long granules = (extent + granule - 1) / granule;
  const long each = granules / parts, spare = granules % parts;
  const long first = (part * each + part * spare / parts) * granule;
  const long end = ((part + 1) * each + (part + 1) * spare / parts) * granule;
  const Range range = {first, min(end, extent) - first};
  return range;
}

// Multiplies two blocks into the part of c that starts at the corner.
FUNCTION void multiply_blocks(const Sizes sizes, const Operands operands, const Destination corner,
                              const Block a, const Block b, LOCAL const Vector* packed_a,
                              LOCAL const Factor* packed_b, LOCAL Values* carried, bool first,
                              bool last) {
  // Tiles take turns to fetch the next blocks early, each moving on by so many 1024ths of a line.
  const int tiles = (a.lines + TILE_ROWS - 1) / TILE_ROWS * ((b.lines + TILE_COLS - 1) / TILE_COLS);
  const int a_pace = (a.lines << 10) / max(tiles, 1), b_pace = (b.lines << 10) / max(tiles, 1);
  int done = 0;
#pragma unroll 1
  for (int col = 0; col < b.lines; col += TILE_COLS) {
#pragma unroll 1
    for (int row = 0; row < a.lines; row += TILE_ROWS, ++done) {
      if (!writes_any(corner.row + row - corner.col - col, TILE_ROWS, TILE_COLS)) continue;
      const PanelA panel_a = panel_of_a(a, packed_a, row, done * a_pace >> 10);
      const PanelB panel_b = panel_of_b(b, packed_b, col, done * b_pace >> 10);
      const Destination to = {corner.first + (row * corner.row_stride + col * corner.col_stride),
                              corner.row_stride,
                              corner.col_stride,
                              min(a.lines - row, TILE_ROWS),
                              min(b.lines - col, TILE_COLS),
                              panel_a.overlap,
                              panel_b.overlap,
                              corner.row + row,
                              corner.col + col,
                              corner.pass};
      const bool writes = last || !CARRIES_SUMS;
      if (writes) fetch_destination_early(to);

      Tile tile;
      sum_tile(to.rows, panel_a, panel_b, a.depth, &tile);
      if (CARRIES_SUMS) {
        carry_sums(&tile, carried, first, last);
        carried += TILE_COLS * TILE_VECTORS;
      }
      if (writes) write_tile(sizes, operands, to, &tile);
    }
  }
}

FUNCTION uint strip_at(uint index, uint strips) {
  return C_TRIANGLE == WHOLE ? index : from_both_ends(index, strips);
}

KERNEL gemm_cpu(KERNEL_PARAMETERS) {
  LOCAL Vector local_memory[LOCAL_BYTES / sizeof(Vector)];
  // The starts in local memory count vectors.
  LOCAL Factor* packed_b = (LOCAL Factor*)(local_memory + sizes.packed_b_start);

  const uint strips_m = sizes.strips_m, strips_n = sizes.strips_n, splits = sizes.splits;
  const uint layer = group_index() / strips_m / strips_n;
  const Range rows =
      share_of(sizes.m, TILE_ROWS, strip_at(group_index() % strips_m, strips_m), strips_m);
  const Range cols = share_of(sizes.n, TILE_COLS,
                              strip_at(group_index() / strips_m % strips_n, strips_n), strips_n);
  const long strip_vectors = (rows.count + TILE_ROWS - 1) / TILE_ROWS * TILE_VECTORS;

  const Operands operands = OPERANDS_AT(layer / splits);
  Destination corner = {operands.c, sizes.c.row_stride, sizes.c.col_stride};
#if !NARROW_OUTPUT  // A split product is compiled with Value as its output.
  if (splits > 1) {
    const Destination partial = {scratch + layer * sizes.m * sizes.n, 1, sizes.m};
    corner = partial;
    corner.pass.is_partial = true;
  }
#endif
  corner.pass.reads_old = !corner.pass.is_partial && needs_old(operands);
  corner.row = rows.first;
  GLOBAL Output* strip =
      corner.first + (rows.first * corner.row_stride + cols.first * corner.col_stride);
  const long first_k =
      min(layer % splits * sizes.k_per_split, (long)depth_of_sums(sizes, operands));
  const long end_k = min(first_k + sizes.k_per_split, (long)depth_of_sums(sizes, operands));

  // Runs once even for an empty sum, to scale c.
  long k = first_k;
  do {
    const int depth = min(sizes.block_k, end_k - k);
    const Block a = block_of(A_ADJACENT, operands.a, sizes.a.row_stride, sizes.a.col_stride,
                             rows.first, rows.count, k, depth);
    if (PACK_A && writes_any(rows.first - cols.first, rows.count, cols.count))
      pack_a(a, local_memory);

#pragma unroll 1
    for (long col = 0; col < cols.count; col += sizes.block_n) {
      Block b = block_of(B_ADJACENT, operands.b, sizes.b.col_stride, sizes.b.row_stride,
                         cols.first + col, min(sizes.block_n, cols.count - col), k, depth);
      b.next = col + b.lines < cols.count ? element_of(b, b.lines, 0) : element_of(b, -col, depth);
      const Index below = rows.first - cols.first - col;
      if (!writes_any(below, a.lines, b.lines)) continue;
      if (PACK_B) pack_b(b, sizes.n - cols.first - col, packed_b);
      corner.first = strip + col * corner.col_stride;
      corner.col = cols.first + col;
      multiply_blocks(sizes, operands, corner, a, b, local_memory, packed_b,
                      (LOCAL Values*)local_memory + (sizes.carried_start + col * strip_vectors),
                      k == first_k, k + a.depth == end_k);
    }
    corner.pass.adds = !CARRIES_SUMS;
    corner.pass.reads_old &= CARRIES_SUMS;
    k += sizes.block_k;
  } while (k < end_k);
}
