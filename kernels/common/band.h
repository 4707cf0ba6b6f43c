// Matrices of any structure and storage. A Band has the members of Layout on the host.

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
