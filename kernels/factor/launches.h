// For groups that share a tall panel but cannot wait for each other. Launch r finishes column r - 1
// from what the last one left in scratch memory, and leaves there each group's part of column r.

#define COLS 32            // The most that the panel has.
#define RECORD (COLS + 2)  // The values that a group leaves.

// A record for each group, and then the top row.
FUNCTION GLOBAL Value* records_of(const Sizes sizes, GLOBAL Value* scratch, int column) {
  return scratch + column % 2 * (sizes.groups + 1) * RECORD;
}

FUNCTION int first_row_of(const Sizes sizes) { return group_index() * (int)sizes.group_rows; }
FUNCTION int end_row_of(const Sizes sizes) {
  return min(first_row_of(sizes) + sizes.group_rows, sizes.m);
}

// To the columns after j. Several are loaded before any is stored, which a compiler would not dare.
FUNCTION void add_multiple(const Sizes sizes, const Operands operands, int row, int j, Value factor,
                           LOCAL const Value* other) {
  const int n = sizes.n;
  for (int first = j + 1; first < n; first += 8) {
    Value old[8];
#pragma unroll
    for (int i = 0; i < 8; ++i) old[i] = A(row, min(first + i, n - 1));
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      if (first + i < n) A(row, first + i) = multiply_add(factor, other[first + i], old[i]);
    }
  }
}
