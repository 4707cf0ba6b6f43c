// What the kernels of dispatch/trial.cpp share: a batch of matrices, and a small table that
// repeats over it.

#include "types.h"
#include "arguments.h"

typedef struct {
  long rows, cols, batch;
} Triple;

typedef struct {
  Triple extents, strides;
  Triple periods, table_strides;
  long rows_per_line;  // Columns are cut into lines of this length, each for one work-group.
  long groups;
} Sizes;

// Part of one column. Its first row is `row`.
typedef struct {
  long row, end;
  long start, table_start;  // The column's offsets in the matrices and in the table.
} Line;

FUNCTION long lines_per_column(const Sizes sizes) {
  return (sizes.extents.rows + sizes.rows_per_line - 1) / sizes.rows_per_line;
}

FUNCTION long line_count(const Sizes sizes) {
  return lines_per_column(sizes) * sizes.extents.cols * sizes.extents.batch;
}

FUNCTION Line line_at(const Sizes sizes, long index) {
  const long column = index / lines_per_column(sizes);
  const long col = column % sizes.extents.cols, matrix = column / sizes.extents.cols;
  Line line;
  line.row = index % lines_per_column(sizes) * sizes.rows_per_line;
  line.end = min(line.row + sizes.rows_per_line, sizes.extents.rows);
  line.start = col * sizes.strides.cols + matrix * sizes.strides.batch;
  line.table_start = col % sizes.periods.cols * sizes.table_strides.cols +
                     matrix % sizes.periods.batch * sizes.table_strides.batch;
  return line;
}

FUNCTION long offset_of(const Sizes sizes, const Line line, long row) {
  return line.start + row * sizes.strides.rows;
}

FUNCTION long table_offset_of(const Sizes sizes, const Line line, long row) {
  return line.table_start + row % sizes.periods.rows * sizes.table_strides.rows;
}
