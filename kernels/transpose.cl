// c = alpha * a, where a does not lie by columns as c does. A tile passes through local memory, so
// that both are accessed along their lines. Its rules are in families/transpose.cpp.

#include "types.h"
#include "arguments.h"
#include "arithmetic.h"
#include "band.h"
#include "matmul.h"

#define PITCH (TILE + PADDING)
// The items that share a line, and the lines that they take at once.
#define LANES (GROUP_SIZE < TILE ? GROUP_SIZE : TILE)
#define LINES (GROUP_SIZE / LANES)
// Loads that an item has in flight.
#define BURST (GROUP_SIZE == 1 ? 8 : TILE / LINES < 16 ? TILE / LINES : 16)

typedef struct {
  MatMulSizes shape;
  Band a;
  long first_row;  // Of a, which c's first row is made from.
  long tiles_down, tiles_across, diagonal_order;
} Sizes;

// For a whole tile of a general matrix.
FUNCTION void load_whole(GLOBAL const Input* corner, const Band band, LOCAL Value* tile) {
  const long stride = UNIT_STRIDES ? 1 : band.col_stride;
  for (int first = item_index() / LANES; first < TILE; first += BURST * LINES) {
    for (int col = item_index() % LANES; col < TILE; col += LANES) {
      Input burst[BURST];
#pragma unroll
      for (int i = 0; i < BURST; ++i) {
        burst[i] = corner[(first + i * LINES) * band.row_stride + col * stride];
      }
#pragma unroll
      for (int i = 0; i < BURST; ++i) {
        tile[col * PITCH + first + i * LINES] = conjugate_if(band.conjugated, from_input(burst[i]));
      }
    }
  }
}

FUNCTION void load_any(GLOBAL const Input* matrix, const Band band, long first_row, long first_col,
                       int rows, int cols, LOCAL Value* tile) {
  // A mirror image runs the other way from what is stored.
  const bool by_columns = A_BY_COLUMNS == is_stored(band, first_row, first_col);
#if GROUP_SIZE > 1
#pragma unroll 4
#endif
  for (int line = item_index() / LANES; line < TILE; line += LINES) {
    for (int along = item_index() % LANES; along < TILE; along += LANES) {
      const int row = by_columns ? along : line, col = by_columns ? line : along;
      if (row < rows && col < cols) {
        tile[col * PITCH + row] = element_at(matrix, band, first_row + row, first_col + col);
      }
    }
  }
}

KERNEL transpose(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  LOCAL Value* tile = (LOCAL Value*)local_memory;
  // In diagonal order, the groups that run together spread over all channels of the memory.
  const uint down = group_index() % (uint)sizes.tiles_down;
  const uint across = (group_index() / (uint)sizes.tiles_down + (sizes.diagonal_order ? down : 0)) %
                      (uint)sizes.tiles_across;
  const long first_row = (long)down * TILE, first_col = (long)across * TILE;
  const int rows = min(sizes.shape.m - first_row, (long)TILE);
  const int cols = min(sizes.shape.n - first_col, (long)TILE);

  await_earlier_kernels();
  const Product product = product_at(0, sizes.shape, CALL_ARGUMENTS);
  const bool reads_a = !is_zero(product.alpha);
  const long a_row = sizes.first_row + first_row;
  const bool is_whole = rows == TILE && cols == TILE;
  if (reads_a && is_whole && !sizes.a.mirrored) {
    load_whole(product.a + place_of(sizes.a, a_row, first_col), sizes.a, tile);
  } else if (reads_a) {
    load_any(product.a, sizes.a, a_row, first_col, rows, cols, tile);
  }
  group_barrier();

  const long stride = UNIT_STRIDES ? 1 : sizes.shape.c.row;
  GLOBAL Output* corner = product.c + (first_row * stride + first_col * sizes.shape.c.col);
#if GROUP_SIZE > 1
#pragma unroll 4
#endif
  for (int col = item_index() / LANES; col < cols; col += LINES) {
    for (int row = item_index() % LANES; row < rows; row += LANES) {
      corner[row * stride + col * sizes.shape.c.col] =
          to_output(reads_a ? times(product.alpha, tile[col * PITCH + row]) : zero());
    }
  }
}
