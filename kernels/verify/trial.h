// What the kernels of src/verify/trial.cpp share: the stored elements of a batch of `matrices`, and
// a small `table` that repeats over them. Columns are cut into lines, each for one work-group.

#include "common/prelude.h"
#include "common/band.h"

// Part of one column. Its first row is `row`.
typedef struct {
  long row, end, col;
  long start, table_start;  // The column's offsets in the matrices and in the table.
  uint table_row;
} Line;

FUNCTION long line_count(const Sizes sizes) {
  return sizes.lines_per_column * sizes.extents.cols * sizes.extents.batch;
}

FUNCTION Line line_at(const Sizes sizes, long index) {
  const long column = index / sizes.lines_per_column;
  const long col = column % sizes.extents.cols, matrix = column / sizes.extents.cols;
  Line line;
  line.col = col;
  line.row =
      max(col - sizes.matrices.above, 0L) + index % sizes.lines_per_column * sizes.rows_per_line;
  line.end =
      min(min(line.row + sizes.rows_per_line, sizes.extents.rows), col + sizes.matrices.below + 1);
  line.start = place_of(sizes.matrices, 0, col) + matrix * sizes.matrices.batch_stride;
  line.table_start = col % sizes.periods.cols * sizes.table.col_stride +
                     matrix % sizes.periods.batch * sizes.table.batch_stride;
  line.table_row = line.row % sizes.periods.rows;
  return line;
}

FUNCTION long offset_of(const Sizes sizes, const Line line, long row) {
  return line.start + row * sizes.matrices.row_stride;
}

FUNCTION long table_offset_of(const Sizes sizes, const Line line, long row) {
  const uint table_row = (line.table_row + (uint)(row - line.row)) % (uint)sizes.periods.rows;
  return line.table_start + table_row * sizes.table.row_stride;
}
