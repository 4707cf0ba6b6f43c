// Cholesky's factor of a panel that is held in registers. Its rules are in src/families/factor.
//
// A team holds the square and some rows below it. Its items form a grid, over which rows and
// columns are dealt out in turn, so that all items have equal work at every step. Every team
// factors the square for itself, so none waits for another, and the last to have read it writes it.
// Columns are divided by their roots only in the end, which keeps the roots out of the chain of
// steps.

#include "factor/matrix.h"
#include "common/unroll.h"

#define ITEM_COLS 8
#define TEAM (TEAM_ROWS * TEAM_COLS)
#define HEIGHT (TEAM_ROWS * ITEM_ROWS)
#define HAS_PARTS (HEIGHT > WIDTH)

// Whether this element of every item lies above the diagonal, where nothing depends on it.
FUNCTION bool is_above(int r, int c) { return (r + 1) * TEAM_ROWS <= c * TEAM_COLS; }

FUNCTION Value add_multiple(Real factor, Value x, Value y) {
  return from_parts(fma(factor, real_part(x), real_part(y)),
                    fma(factor, imaginary_part(x), imaginary_part(y)));
}

// For a normal number whose reciprocal is one too. NVIDIA's own would branch to test for that.
FUNCTION Real reciprocal_of(Real x) {
#if PTX_ARCHITECTURE && IS_DOUBLE
  double rough;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(x));
  const double error = fma(-x, rough, 1.0);
  return fma(fma(error, error, error), rough, rough);
#elif PTX_ARCHITECTURE
  float rough;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(x));
  return rough;
#else
  return 1 / x;
#endif
}

// One reciprocal serves all rows. A step of Newton's then rounds each quotient as division would,
// so that a row that equals the pivot's cancels exactly.
FUNCTION void divide_all(Value x[ITEM_ROWS], Real divisor) {
  const Real size = fabs(divisor);
  if (!(size > 0x1p-100f && size < 0x1p100f)) {
    const Real scale = size < 1 ? 0x1p64f : (isinf(size) ? 0 : 0x1p-64f);
    divisor = isinf(size) ? 1 : divisor * scale;
#pragma unroll
    for (int r = 0; r < ITEM_ROWS; ++r) x[r] = times_real(scale, x[r]);
  }
  const Real inverse = reciprocal_of(divisor);
#pragma unroll
  for (int r = 0; r < ITEM_ROWS; ++r) {
    const Value rough = times_real(inverse, x[r]);
    x[r] = add_multiple(inverse, add_multiple(-divisor, rough, x[r]), rough);
  }
}

// The steps of the TEAM_COLS columns that are the items' column `first`, a constant.
FUNCTION void eliminate(int first, int member, int n, Value own[ITEM_COLS][ITEM_ROWS],
                        LOCAL Value* columns, LOCAL Real* pivots, int* failure) {
  const int down = member % TEAM_ROWS, across = member / TEAM_ROWS;
  const int col = first * TEAM_COLS + across;
#pragma unroll 2
  for (int j = first * TEAM_COLS; j < (first + 1) * TEAM_COLS; ++j) {
    LOCAL Value* column = columns + j % 2 * HEIGHT;
#pragma unroll
    for (int r = 0; r < ITEM_ROWS; ++r) {
      if (col == j) column[r * TEAM_ROWS + down] = own[first][r];
    }
    group_barrier();
    const Real pivot = real_part(column[j]);
    Value factors[ITEM_ROWS], above[ITEM_COLS];
#pragma unroll
    for (int r = 0; r < ITEM_ROWS; ++r) factors[r] = column[r * TEAM_ROWS + down];
#pragma unroll
    for (int c = 0; c < ITEM_COLS; ++c) {
      if (c >= first) above[c] = conjugate(column[c * TEAM_COLS + across]);
    }
    if (member == 0) pivots[j] = pivot;
    if (*failure == 0 && j < n && !(pivot > 0)) *failure = j + 1;
    divide_all(factors, -pivot);
#pragma unroll
    for (int c = 0; c < ITEM_COLS; ++c) {
#pragma unroll
      for (int r = 0; r < ITEM_ROWS; ++r) {
        if (!is_above(r, c) && (c > first || (c == first && col > j)))
          own[c][r] = multiply_add(factors[r], above[c], own[c][r]);
      }
    }
  }
}

KERNEL cholesky_panel(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  const int member = item_index() % TEAM, team = item_index() / TEAM;
  const int down = member % TEAM_ROWS, across = member / TEAM_ROWS;
  LOCAL Value* columns = (LOCAL Value*)local_memory + team * (2 * HEIGHT + WIDTH + 4);
  LOCAL Real* pivots = (LOCAL Real*)(columns + 2 * HEIGHT);
  LOCAL Real* inverse_roots = (LOCAL Real*)columns;
  LOCAL uint* is_last = (LOCAL uint*)(columns + 2 * HEIGHT + WIDTH);
  const uint parts = HAS_PARTS ? sizes.parts : 1;
  const long matrix = (long)(group_index() / parts) * (GROUP_SIZE / TEAM) + team;
  const bool exists = matrix < sizes.batch;
  const int n = sizes.n;
  const Index first_below = n + (Index)(group_index() % parts) * (HEIGHT - WIDTH);

  Index rows[ITEM_ROWS];  // In the panel; -1 if it has no such row.
#pragma unroll
  for (int r = 0; r < ITEM_ROWS; ++r) {
    const int line = r * TEAM_ROWS + down;
    const Index row = line < WIDTH ? line : first_below + line - WIDTH;
    rows[r] = exists && row < (line < WIDTH ? n : sizes.m) ? row : -1;
  }

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(exists ? matrix : 0);
  Value own[ITEM_COLS][ITEM_ROWS];
#pragma unroll
  for (int c = 0; c < ITEM_COLS; ++c) {
    const int col = c * TEAM_COLS + across;
#pragma unroll
    for (int r = 0; r < ITEM_ROWS; ++r) {
      // Ones on the diagonal pad the square.
      const Value padding = from_real(r * TEAM_ROWS + down == col ? 1 : 0);
      own[c][r] = !is_above(r, c) && col < n && col <= rows[r] ? A(rows[r], col) : padding;
    }
  }

  int failure = 0;
#define ELIMINATE(first) eliminate(first, member, n, own, columns, pivots, &failure);
  ELIMINATE(0);
  global_memory_barrier();  // The whole team has now read the square.
#if HAS_PARTS
  const uint earlier_readers = member == 0 ? count_up(flags + matrix) : 0;
#else
  const uint earlier_readers = 0;
#endif
  ELIMINATE(1);
  ELIMINATE(2);
  ELIMINATE(3);
  UNROLL_4(ELIMINATE, 4);

  if (member == 0) *is_last = earlier_readers == parts - 1;
  group_barrier();
  const bool writes_square = exists && *is_last;
  for (int j = member; j < n; j += TEAM) {
    const Real root = sqrt(pivots[j]);
    inverse_roots[j] = 1 / root;
    if (writes_square) A(j, j) = from_real(pivots[j] > 0 ? root : pivots[j]);
  }
  if (writes_square && member == 0) {
#if HAS_PARTS
    flags[matrix] = 0;
#endif
    REPORT(failure);
  }
  group_barrier();
#pragma unroll
  for (int r = 0; r < ITEM_ROWS; ++r) {
    const int end = rows[r] >= n ? n : (writes_square ? rows[r] : 0);
#pragma unroll
    for (int c = 0; c < ITEM_COLS; ++c) {
      const int col = c * TEAM_COLS + across;
      const Value result = times_real(inverse_roots[col], own[c][r]);
      if (!is_above(r, c) && col < end) A(rows[r], col) = result;
    }
  }
}
