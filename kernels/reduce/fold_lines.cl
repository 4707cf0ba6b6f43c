// Folds each line, which is a column, in up to four passes, and then writes the outputs. A pass's
// term may use the folds before it. Its rules are in src/families/reduce/fold_lines.cpp.
//
// TEAM items share a line, and load runs of RUN elements along it. With ACROSS they share RUN
// lines, and a run has an element of each. With HOLDS the lines stay in registers, ITEM_RUNS runs
// for each item. Otherwise each pass reads them again, and a line may be cut into slices for
// several groups: then each pass is a launch, which leaves its slices' folds in scratch memory.

#include "common/prelude.h"
#include "common/chunk.h"
#include "common/run.h"
#include "common/unroll.h"
#include "generated/formulas.h"
#include "reduce/line_fold.h"

#define LINES (ACROSS ? RUN : 1)        // Of a team.
#define ROW_PITCH (TEAM * RUN / LINES)  // From one of an item's runs to the next.
#define STEP (ITEM_RUNS * ROW_PITCH)
// Sums start afresh this often, so that their rounding errors stay small on any length.
#define STRETCH (256 * STEP)
#define FOLD_OF(pass) ((FOLDS >> 4 * (pass)) & 15)

typedef struct {
  Value unused;
#define DECLARE_RUN(x, type, access, is_shared) Value x[RUN];
  FOR_EACH_INPUT(DECLARE_RUN)
} Runs;

typedef struct {
  State of[PASSES][LINES];
} Folds;

// What an item works on.
typedef struct {
  Index col, first, end;  // Rows of its slice, from its own first.
  bool has_line;          // Otherwise it repeats the first, and stores nothing.
} Share;

#define RUN_STRIDE(x, access) stride_for(access, ACROSS ? sizes.x.col_stride : sizes.x.row_stride)
#define PLACE(x, access)                                                         \
  (operands.x + (ACROSS ? row * sizes.x.row_stride + col * RUN_STRIDE(x, access) \
                        : col * sizes.x.col_stride + row * RUN_STRIDE(x, access)))

FUNCTION int elements_in_run(const Sizes sizes, Index row, Index col) {
  return WHOLE_RUNS ? RUN : min(ACROSS ? (Index)sizes.n - col : (Index)sizes.m - row, (Index)RUN);
}

// `wanted` has a bit for each input. A short run repeats its last element. NVIDIA's OpenCL
// would take `runs` for any kind of memory if it were declared as a pointer.
FUNCTION void load_runs(const Sizes sizes, const Operands operands, const int wanted, Index row,
                        Index col, Runs runs[1]) {
  const int count = elements_in_run(sizes, row, col);
  int input = 0;
#define LOAD_RUN(x, type, access, is_shared)                                         \
  if (wanted >> input++ & 1) {                                                       \
    if (count == RUN) {                                                              \
      load_run(type, access, PLACE(x, access), RUN_STRIDE(x, access), runs->x);      \
    } else {                                                                         \
      load_short_run(type, PLACE(x, access), RUN_STRIDE(x, access), count, runs->x); \
    }                                                                                \
  }
  FOR_EACH_INPUT(LOAD_RUN)
}

FUNCTION Inputs inputs_at(const Runs* runs, int r, const Folds* folds) {
  Inputs in = inputs_with(zero());
#define TAKE(x, type, access, is_shared) in.x = runs->x[r];
  FOR_EACH_INPUT(TAKE)
#pragma unroll
  for (int pass = 0; pass < PASSES; ++pass) in.folded[pass] = folds->of[pass][r % LINES].value;
  return in;
}

FUNCTION Value term_of(const int pass, const Sizes sizes, const Operands operands,
                       const Inputs in) {
#if PASSES > 3
  if (pass == 3) return term3(sizes, operands, in, false);
#endif
#if PASSES > 2
  if (pass == 2) return term2(sizes, operands, in, false);
#endif
#if PASSES > 1
  if (pass == 1) return term1(sizes, operands, in, false);
#endif
  return term0(sizes, operands, in, false);
}

// Takes the item's runs of one step into `lanes`, which has a state for each element of a run.
FUNCTION void fold_step(const int pass, const Sizes sizes, const Operands operands,
                        const Share share, Index first, const Runs runs[ITEM_RUNS],
                        const Folds* folds, State lanes[RUN]) {
#pragma unroll
  for (int i = 0; i < ITEM_RUNS; ++i) {
    const Index row = first + i * ROW_PITCH;
    if (row >= share.end) continue;
#pragma unroll
    for (int r = 0; r < RUN; ++r) {
      if (!ACROSS && r >= elements_in_run(sizes, row, share.col)) continue;
      const Value term = term_of(pass, sizes, operands, inputs_at(&runs[i], r, folds));
      lanes[r] = joined(FOLD_OF(pass), lanes[r], state_of(term, ACROSS ? row : row + r));
    }
  }
}

FUNCTION void load_step(const Sizes sizes, const Operands operands, const int wanted,
                        const Share share, Index first, Runs runs[ITEM_RUNS]) {
#pragma unroll
  for (int i = 0; i < ITEM_RUNS; ++i) {
    const Index row = first + i * ROW_PITCH;
    if (row < share.end) load_runs(sizes, operands, wanted, row, share.col, &runs[i]);
  }
}

// Leaves the item's own part of the pass in `folds`.
FUNCTION void fold_share(const int pass, const Sizes sizes, const Operands operands,
                         const Share share, Runs runs[ITEM_RUNS], Folds* folds) {
  const int fold = FOLD_OF(pass);
  Index first = share.first;
#pragma unroll 1
  do {
    State lanes[RUN];
#pragma unroll
    for (int r = 0; r < RUN; ++r) lanes[r] = empty_state(fold);
#if HOLDS
    fold_step(pass, sizes, operands, share, first, runs, folds, lanes);
#else
#pragma unroll 1
    for (int steps = 0; steps < STRETCH / STEP && first < share.end; ++steps, first += STEP) {
      load_step(sizes, operands, FOLDED_INPUTS, share, first, runs);
      fold_step(pass, sizes, operands, share, first, runs, folds, lanes);
    }
#endif
#pragma unroll
    for (int r = 0; r < RUN; ++r)
      folds->of[pass][r % LINES] = joined(fold, folds->of[pass][r % LINES], lanes[r]);
  } while (!HOLDS && first < share.end);
}

// An output has either an element for each row, or one for the line. An index is a pass's own.
#define IS_PER_LINE(c) (PER_LINE_##c != 0)
#define INDEX_PASS(c) (PER_LINE_##c - 2)

FUNCTION void write_runs(const bool per_line, const Sizes sizes, const Operands operands, Index row,
                         Index col, const Runs* runs, const Folds* folds) {
  const int count = per_line && !ACROSS ? 1 : elements_in_run(sizes, row, col);
  Value values[RUN];
#if FINDS_INDICES
#define STORE_INDICES(c, access)                                    \
  for (int r = 0; r < LINES; ++r) {                                 \
    if (r < count)                                                  \
      ((GLOBAL long*)PLACE(c, access))[r * RUN_STRIDE(c, access)] = \
          folds->of[LARGER(INDEX_PASS(c), 0)][r].index;             \
  }
#else
#define STORE_INDICES(c, access)
#endif
#define STORE_RUN(c, type, access, is_shared)                                        \
  if (IS_PER_LINE(c) == per_line && INDEX_PASS(c) >= 0) {                            \
    STORE_INDICES(c, access)                                                         \
  } else if (IS_PER_LINE(c) == per_line) {                                           \
    _Pragma("unroll") for (int r = 0; r < RUN; ++r) values[r] =                      \
        new_##c(sizes, operands, inputs_at(runs, r, folds), false);                  \
    if (count == RUN) {                                                              \
      store_run(type, access, PLACE(c, access), RUN_STRIDE(c, access), values);      \
    } else {                                                                         \
      store_short_run(type, PLACE(c, access), RUN_STRIDE(c, access), count, values); \
    }                                                                                \
  }
  FOR_EACH_OUTPUT(STORE_RUN)
}

FUNCTION void write_rows(const Sizes sizes, const Operands operands, const Share share, Index row,
                         Runs runs[1], const Folds* folds) {
  if (row >= share.end) return;
  if (HOLDS) load_runs(sizes, operands, ROW_INPUTS & ~FOLDED_INPUTS, row, share.col, runs);
  write_runs(false, sizes, operands, row, share.col, runs, folds);
}

FUNCTION void write_outputs(const Sizes sizes, const Operands operands, const Share share,
                            Runs runs[ITEM_RUNS], const Folds* folds) {
#define OR_PER_LINE(c, type, access, is_shared) || IS_PER_LINE(c)
#define OR_PER_ROW(c, type, access, is_shared) || !IS_PER_LINE(c)
  if ((false FOR_EACH_OUTPUT(OR_PER_LINE)) && share.first == 0) {
    Runs own;
    load_runs(sizes, operands, LINE_INPUTS, 0, share.col, &own);
    write_runs(true, sizes, operands, 0, share.col, &own, folds);
  }
  if (!(false FOR_EACH_OUTPUT(OR_PER_ROW))) return;
  Index first = share.first;
#pragma unroll 1
  do {
    if (!HOLDS) load_step(sizes, operands, ROW_INPUTS, share, first, runs);
#define WRITE(i)       \
  if ((i) < ITEM_RUNS) \
    write_rows(sizes, operands, share, first + (i)*ROW_PITCH, &runs[(i) % ITEM_RUNS], folds);
    UNROLL_4(WRITE, 0);
    UNROLL_4(WRITE, 4);
    first += STEP;
  } while (!HOLDS && first < share.end);
}

// `partials` has a state for each pass, line and slice of the team's.
FUNCTION void take_pass(const int pass, const Sizes sizes, const Operands operands,
                        const Share share, uint slice, Runs runs[ITEM_RUNS], Folds* folds,
                        GLOBAL State* partials, LOCAL State* shared) {
  const int fold = FOLD_OF(pass);
  const uint slices = HOLDS ? 1 : sizes.slices;
  const bool is_due = slices == 1 || sizes.repeat == pass;
  if (is_due) fold_share(pass, sizes, operands, share, runs, folds);
#pragma unroll
  for (int line = 0; line < LINES; ++line) {
    GLOBAL State* own = partials + (pass * LINES + line) * slices;
    State state = folds->of[pass][line];
    for (uint i = own_member(); i < (slices > 1 && pass < sizes.repeat ? slices : 0); i += TEAM) {
      state = joined(fold, state, own[i]);
    }
    folds->of[pass][line] = state = joined_in_team(fold, state, shared);
    if (slices > 1 && is_due && own_member() == 0) own[slice] = state;
  }
}

KERNEL fold_lines(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  const uint slices = HOLDS ? 1 : sizes.slices;
  const uint slice = group_index() % slices, others = group_index() / slices;
  const uint matrix = others / (uint)sizes.groups_across;
  const Index col = ((Index)(others % (uint)sizes.groups_across) * TEAMS + own_team()) * LINES;
  Share share;
  share.has_line = col < (Index)sizes.n;
  share.col = share.has_line ? col : 0;
  share.first = (Index)slice * (Index)sizes.slice + (Index)own_member() * (RUN / LINES);
  share.end = min((slice + 1L) * sizes.slice, sizes.m);

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(matrix);
  GLOBAL State* partials =
      (GLOBAL State*)scratch + ((long)others * TEAMS + own_team()) * (PASSES * LINES) * slices;
  Runs runs[ITEM_RUNS];
  Folds folds;
#pragma unroll
  for (int i = 0; i < PASSES * LINES; ++i)
    folds.of[i / LINES][i % LINES] = empty_state(FOLD_OF(i / LINES));
  if (HOLDS) load_step(sizes, operands, FOLDED_INPUTS, share, share.first, runs);
#define PASS(pass)                                                                    \
  if (pass < PASSES)                                                                  \
    take_pass((pass) % PASSES, sizes, operands, share, slice, runs, &folds, partials, \
              (LOCAL State*)local_memory);
  UNROLL_4(PASS, 0)
  if (share.has_line && (slices == 1 || sizes.repeat == PASSES))
    write_outputs(sizes, operands, share, runs, &folds);
}
