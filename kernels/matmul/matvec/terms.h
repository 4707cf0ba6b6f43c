// What the kernels of the matrix-vector product are told, and the steps that they share.
//
// For each product, scratch memory holds the spread sums of each range, and then the gathered ones
// of each segment. Part p's sum for row i is at p * pitch + i.

typedef struct {
  MatMulSizes shape;
  Band a;
  Band lines;  // The matrix with its lines as columns, and without a diagonal that has a meaning.
  long x_conjugated;
  long length, line_count;
  long segment, segments, range, ranges;  // The sizes of a group's parts, and how many there are.
  long spreads, gathers, spread_pitch, gathered_start, gathered_pitch, partials;
  long team, source, stages;  // For matvec_rows.cl.
} Sizes;

FUNCTION bool holds_diagonal(const Band band) { return band.below >= 0 && band.above >= 0; }

FUNCTION Value term_at(const Sizes sizes, const Product product, long row, long col) {
  const Value x = conjugate_if(sizes.x_conjugated, from_input(product.b[col * sizes.shape.b.row]));
  if (sizes.a.unit_diagonal && row == col) return x;
  return multiply(element_at(product.a, sizes.a, row, col), x);
}

FUNCTION void write_row(const Sizes sizes, const Product product, long row, Value sum) {
  GLOBAL Output* to = product.c + row * sizes.shape.c.row;
  *to = to_output(is_zero(product.beta) ? times(product.alpha, sum)
                                        : blend(product, sum, from_output(*to)));
}
