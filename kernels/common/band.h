// Matrices of any structure and storage; mirrors Layout on the host, and append_band.

typedef struct {
  long row_stride, col_stride, row_bend, col_bend;
  long below, above;
  long conjugated, mirrored, hermitian, unit_diagonal;
} Band;

FUNCTION long place_of(const Band band, long row, long col) {
  return row * band.row_stride + col * band.col_stride +
         (band.row_bend * row * (row + 1) + band.col_bend * col * (col + 1)) / 2;
}

FUNCTION bool is_stored(const Band band, long row, long col) {
  return row - col <= band.below && col - row <= band.above;
}

// What an element stands for, which is stored or is the mirror image of one that is.
FUNCTION Value element_at(GLOBAL const Input* matrix, const Band band, long row, long col) {
  if (band.unit_diagonal && row == col) return one();
  const bool stored = is_stored(band, row, col);
  const Value x = from_input(matrix[place_of(band, stored ? row : col, stored ? col : row)]);
  if (band.hermitian && row == col) return from_real(real_part(x));
  return (band.conjugated != 0) != (band.hermitian && !stored) ? conjugate(x) : x;
}
