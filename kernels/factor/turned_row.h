// Registers cannot be indexed by a variable. So a loop over a row's columns takes ROUND of them in
// each round, and then turns the row, which brings the next ones to its front.

// Columns past the matrix are skipped so many at a time. A branch for each round's would keep their
// loads from overlapping.
#define SPAN (WIDTH % 16 == 0 ? 16 : 8)

// Whether this element of a row is still to be worked on, after turns by so many columns.
FUNCTION bool is_ahead(int c, int done) { return c < ROUND || c / ROUND * ROUND < WIDTH - done; }

FUNCTION void turn_row(Value row[WIDTH]) {
  Value front[ROUND];
#pragma unroll
  for (int c = 0; c < ROUND; ++c) front[c] = row[c];
#pragma unroll
  for (int c = 0; c < WIDTH - ROUND; ++c) row[c] = row[c + ROUND];
#pragma unroll
  for (int c = 0; c < ROUND; ++c) row[WIDTH - ROUND + c] = front[c];
}
