// Applies the scales that a call gives beside its factors to a work-item's sums.

#include "matmul/quantized/scales.h"

// A_SCALE_ROWS neighbouring rows of a tile share a scale: one, or a multiple of 16.
#define ROW_SCALES (A_SCALE_ROWS == 1 ? TILE_M / 4 : TILE_M / A_SCALE_ROWS)

// The call's scales for a work-item's sums.
typedef struct {
  float of_rows[ROW_SCALES], of_cols[2];
} Scales;

// Those of one kind, OF_LINES or OF_BLOCKS. The others count as 1.
FUNCTION Scales scales_at(const Sizes sizes, const Operands operands, const Piece piece, uint warp,
                          int kind, Index k) {
  const int lane = item_index() % 32;
  Scales scales;
#pragma unroll
  for (int i = 0; i < ROW_SCALES; ++i) {
    const int row = A_SCALE_ROWS == 1 ? i / 2 * 8 + lane % 4 * 2 + i % 2 : i * A_SCALE_ROWS;
    const int inside = min(piece.first_row + row, (int)sizes.m - 1);
    scales.of_rows[i] = A_SCALES == kind ? scale_of_a(sizes, operands, inside, k) : 1;
  }
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    const int inside = min(piece.first_col + 16 * (int)warp + lane / 4 + 8 * i, (int)sizes.n - 1);
    scales.of_cols[i] = B_SCALES == kind ? scale_of_b(sizes, operands, inside, k) : 1;
  }
  return scales;
}

FUNCTION float scale_of_sum(const Scales* scales, int index) {
  const int row = A_SCALE_ROWS == 1 ? index / 4 * 2 + index % 2 : 2 * index / A_SCALE_ROWS;
  return scales->of_rows[row] * scales->of_cols[index / 2 % 2];
}

// Once a piece's sums are complete.
FUNCTION void scale_lines(const Sizes sizes, const Operands operands, const Piece piece, uint warp,
                          Value sums[SUM_COUNT]) {
  const Scales scales = scales_at(sizes, operands, piece, warp, OF_LINES, 0);
#pragma unroll
  for (int i = 0; i < SUM_COUNT; ++i) sums[i] *= scale_of_sum(&scales, i);
}
