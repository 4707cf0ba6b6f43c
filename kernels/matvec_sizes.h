// What both kernels of the matrix-vector product are told.
//
// For each product, scratch memory holds the spread sums, `length` for each range, and then the
// gathered ones, `line_count` for each segment.

typedef struct {
  MatMulSizes shape;
  Band a;
  Band lines;  // The matrix with its lines as columns, and without a diagonal that has a meaning.
  long x_conjugated;
  long length, line_count;
  long segment, segments, range, ranges;  // The sizes of a group's parts, and how many there are.
  long spreads, gathers, gathered_start, partials;
  long team, source, stages;  // For matvec_rows.cl.
} Sizes;
