// What the kernels of dispatch/trial.cpp share: the stored elements of a batch of matrices, and a
// small table that repeats over them.

#include "common/types.h"
#include "common/arguments.h"
#include "common/band.h"

typedef struct {
  long rows, cols, batch;
} Triple;

typedef struct {
  Triple extents;
  long batch_stride;
  Band band;
  Triple periods, table_strides;
  // Columns are cut into lines, each for one work-group.
  long rows_per_line, lines_per_column;
  long groups;
} Sizes;

// Part of one column. Its first row is `row`.
typedef struct {
  long row, end;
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
  line.row = max(col - sizes.band.above, 0L) + index % sizes.lines_per_column * sizes.rows_per_line;
  line.end =
      min(min(line.row + sizes.rows_per_line, sizes.extents.rows), col + sizes.band.below + 1);
  line.start = place_of(sizes.band, 0, col) + matrix * sizes.batch_stride;
  line.table_start = col % sizes.periods.cols * sizes.table_strides.cols +
                     matrix % sizes.periods.batch * sizes.table_strides.batch;
  line.table_row = line.row % sizes.periods.rows;
  return line;
}

FUNCTION long offset_of(const Sizes sizes, const Line line, long row) {
  return line.start + row * sizes.band.row_stride;
}

FUNCTION long table_offset_of(const Sizes sizes, const Line line, long row) {
  const uint table_row = (line.table_row + (uint)(row - line.row)) % (uint)sizes.periods.rows;
  return line.table_start + table_row * sizes.table_strides.rows;
}
