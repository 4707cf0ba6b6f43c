// c is a formula of one input, x0, which does not lie by columns as c does. A tile passes through
// local memory, so that both are accessed along their lines. Its rules are in
// src/families/map/transpose.cpp.

#include "common/prelude.h"
#include "common/band.h"
#include "generated/formulas.h"

// Where c's columns start anywhere, each column of a tile is moved up by less than SHEAR rows, to
// an aligned address. The tile then holds as many more rows, and no two groups write one sector.
#define HEIGHT (TILE + SHEAR)
#define PITCH (HEIGHT + PADDING)
// The items that share a line, and the lines that they take at once.
#define LANES (GROUP_SIZE < TILE ? GROUP_SIZE : TILE)
#define LINES (GROUP_SIZE / LANES)
// Loads that an item has in flight.
#define ITEM_LINES ((HEIGHT + LINES - 1) / LINES)
#define BURST                                          \
  (GROUP_SIZE == 1              ? 8                    \
   : ITEM_LINES <= 20           ? ITEM_LINES           \
   : (ITEM_LINES + 1) / 2 <= 20 ? (ITEM_LINES + 1) / 2 \
                                : 16)
// Whether inner tiles, which meet no edge, get code without tests or loops. Those would keep a GPU
// from issuing accesses as fast as its memory serves them.
#define UNROLLS (UNIT_STRIDES && GROUP_SIZE >= TILE)

// Part by part: Intel's compiler keeps an array in memory if whole structs are copied into it.
FUNCTION Input load_input(GLOBAL const Input* from) {
#if IS_COMPLEX
  return complex_value(from->re, from->im);
#else
  return *from;
#endif
}

FUNCTION void load_inner(GLOBAL const Input* corner, const Band band, LOCAL Value* tile) {
  const int first = item_index() / TILE, col = item_index() % TILE;
  Input burst[ITEM_LINES];
#pragma unroll
  for (int i = 0; i < ITEM_LINES; ++i) {
    const int row =
        (i + 1) * LINES <= HEIGHT ? first + i * LINES : min(first + i * LINES, HEIGHT - 1);
    burst[i] = load_input(corner + (row * (Index)band.row_stride + col));
  }
#pragma unroll
  for (int i = 0; i < ITEM_LINES; ++i) {
    if ((i + 1) * LINES > HEIGHT && first + i * LINES >= HEIGHT) continue;
    tile[col * PITCH + first + i * LINES] = from_input(burst[i]);
  }
}

// For a general matrix, of which the tile's rows from `least` to `most` exist. Repeating the edge,
// rather than skipping it, lets all the loads be in flight together.
FUNCTION void load_general(GLOBAL const Input* corner, const Band band, int least, int most,
                           int cols, LOCAL Value* tile) {
  const Index stride = UNIT_STRIDES ? 1 : band.col_stride, pitch = band.row_stride;
  for (int first = item_index() / LANES; first <= most; first += BURST * LINES) {
    for (int col = item_index() % LANES; col < cols; col += LANES) {
      Input burst[BURST];
#pragma unroll
      for (int i = 0; i < BURST; ++i) {
        burst[i] =
            load_input(corner + (min(max(first + i * LINES, least), most) * pitch + col * stride));
      }
#pragma unroll
      for (int i = 0; i < BURST; ++i) {
        if (HEIGHT % (BURST * LINES) != 0 && first + i * LINES >= HEIGHT) continue;
        tile[col * PITCH + first + i * LINES] = from_input(burst[i]);
      }
    }
  }
}

FUNCTION void load_mirrored(GLOBAL const Input* matrix, const Band band, long first_row,
                            long first_col, int rows, int cols, LOCAL Value* tile) {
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

// The row of the tile at which its share of a column of c starts.
FUNCTION int top_of(GLOBAL const Output* column) {
  return SHEAR - (SHEAR > 0 ? (int)((size_t)column / sizeof(Output)) & (SHEAR - 1) : 0);
}

FUNCTION Output result_of(const Sizes sizes, const Operands operands, Value x) {
  Inputs in = inputs_with(zero());
  in.x0 = x;
  return to_output(new_c(sizes, operands, in, false));
}

FUNCTION void store_inner(const Sizes sizes, const Operands operands, LOCAL const Value* tile,
                          GLOBAL Output* columns, Index pitch, Index first_row) {
#pragma unroll
  for (int i = 0; i < TILE / LINES; ++i) {
    const int col = item_index() / TILE + i * LINES;
    const int row = top_of(columns + col * pitch) + item_index() % TILE;
    columns[col * pitch + first_row + row] = result_of(sizes, operands, tile[col * PITCH + row]);
  }
}

KERNEL transpose(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  LOCAL Value* tile = (LOCAL Value*)local_memory;
  // In diagonal order, the groups that run together spread over all channels of the memory.
  const uint down = group_index() % (uint)sizes.tiles_down;
  const uint across = (group_index() / (uint)sizes.tiles_down + (sizes.diagonal_order ? down : 0)) %
                      (uint)sizes.tiles_across;
  const long first_row = (long)down * TILE - SHEAR, first_col = (long)across * TILE;
  const int least = max(-first_row, 0L), rows = min(sizes.m - first_row, (long)HEIGHT);
  const int cols = min(sizes.n - first_col, (long)TILE);

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(0);
  const bool reads_a = needs_x0(operands);
  Band band = sizes.x0;
  band.conjugated = 0;  // The formula does that.
  const long a_row = sizes.first_row + first_row;
  const bool is_inner = UNROLLS && reads_a && least == 0 && rows == HEIGHT && cols == TILE;
  if (reads_a && !band.mirrored) {
    GLOBAL const Input* corner = operands.x0 + place_of(band, a_row, first_col);
    if (is_inner) {
      load_inner(corner, band, tile);
    } else {
      load_general(corner, band, least, rows - 1, cols, tile);
    }
  } else if (reads_a && SHEAR == 0) {
    load_mirrored(operands.x0, band, a_row, first_col, rows, cols, tile);
  }
  group_barrier();

  GLOBAL Output* columns = operands.c + first_col * sizes.c.col_stride;
  if (is_inner) {
    store_inner(sizes, operands, tile, columns, sizes.c.col_stride, first_row);
    return;
  }
  const long stride = UNIT_STRIDES ? 1 : sizes.c.row_stride;
#if GROUP_SIZE > 1
#pragma unroll 4
#endif
  for (int col = item_index() / LANES; col < cols; col += LINES) {
    GLOBAL Output* column = columns + col * sizes.c.col_stride;
    const int top = top_of(column);
    for (int along = item_index() % LANES; along < TILE; along += LANES) {
      const int row = top + along;
      if (row < least || row >= rows) continue;
      column[(first_row + row) * stride] = result_of(sizes, operands, tile[col * PITCH + row]);
    }
  }
}
