// LU with partial pivoting, of a panel that is held in registers. Its rules are in
// src/families/factor.
//
// An item holds ITEM_ROWS whole rows, and a team of items a matrix. Rows never move: each knows its
// place, and is stored there in the end. For each column, every warp offers its best row. If groups
// share a tall panel, each then posts the best of those.

#include "factor/matrix.h"
#include "factor/mailbox.h"
#include "factor/pivot.h"
#include "factor/turned_row.h"

#define LANES SMALLER(TEAM, 32)
#define WARPS (TEAM / LANES)
#define OFFER (WIDTH + 4)  // A row and its place, padded so that the next is aligned.

#include "factor/lanes.h"

FUNCTION LOCAL int* place_in(LOCAL Value* offer) { return (LOCAL int*)(offer + WIDTH); }

// For column j, which is at index i of each offer. There are `count` of them, and at most `most`.
FUNCTION LOCAL Value* best_offer(LOCAL Value* offers, int count, int most, int i, int j, int m,
                                 LOCAL Candidate* exchange) {
  Candidate best = no_candidate();
#pragma unroll
  for (int first = 0; first < most; first += LANES) {
    const int index = min(first + (int)item_index() % LANES, count - 1);
    LOCAL Value* offer = offers + index * OFFER;
    Candidate candidate = candidate_of(offer[i], *place_in(offer), j, m);
    // Its place also says which offer it is, without changing the order of places.
    candidate.place = candidate.place * MOST_GROUPS + index;
    best = better(best, candidate);
  }
  const int index = best_place_of_lanes(best, exchange) & (MOST_GROUPS - 1);
  if (USES_EXCHANGE) group_barrier();
  return offers + index * OFFER;
}

KERNEL lu_panel(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  const int member = item_index() % TEAM, team = item_index() / TEAM;
  LOCAL Value* all_offers = (LOCAL Value*)local_memory + team * 2 * WARPS * OFFER;
  LOCAL Value* posted = (LOCAL Value*)local_memory + 2 * GROUP_SIZE / LANES * OFFER;
  LOCAL Candidate* exchange = (LOCAL Candidate*)(posted + COOPERATES * MOST_GROUPS * OFFER);
  const long matrix = COOPERATES ? 0 : (long)group_index() * (GROUP_SIZE / TEAM) + team;
  const int part = COOPERATES ? group_index() : 0;
  const bool exists = matrix < sizes.batch;
  const int m = exists ? sizes.m : 0, n = sizes.n, steps = min((int)sizes.m, n);

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(exists ? matrix : 0);
  Value rows[ITEM_ROWS][WIDTH];
  int places[ITEM_ROWS];
#pragma unroll
  for (int r = 0; r < ITEM_ROWS; ++r) {
    places[r] = (part * ITEM_ROWS + r) * TEAM + member;
#pragma unroll
    for (int c = 0; c < WIDTH; ++c) rows[r][c] = places[r] < m && c < n ? A(places[r], c) : zero();
  }

  // The last round may run past the matrix, where a step changes nothing that is stored.
  int failure = 0, done = 0;
  const bool reports = exists && member == 0 && part == 0;
  Index pivot_index = 0;
#pragma unroll 1
  for (; done < steps; done += ROUND) {
#pragma unroll
    for (int i = 0; i < ROUND; ++i) {
      const int j = done + i;
      Candidate best = candidate_of(rows[0][i], places[0], j, m);
#pragma unroll
      for (int r = 1; r < ITEM_ROWS; ++r)
        best = better(best, candidate_of(rows[r][i], places[r], j, m));
      const int best_place = best_place_of_lanes(best, exchange);

      LOCAL Value* top = all_offers + i % 2 * WARPS * OFFER;
      LOCAL Value* own = top + member / LANES * OFFER;
#pragma unroll
      for (int r = 0; r < ITEM_ROWS; ++r) {
        if (places[r] != best_place) continue;
        *place_in(own) = best_place;
#pragma unroll
        for (int first = 0; first < WIDTH; first += SPAN) {
          if (first > 0 && first >= n - done) continue;
#pragma unroll
          for (int c = first; c < first + SPAN; ++c) {
            if (c >= i / 4 * 4) own[c] = rows[r][c];
          }
        }
      }
      group_barrier();
#if WARPS > 1
      top = best_offer(top, WARPS, WARPS, i, j, m, exchange);
#endif
#if COOPERATES
      const int count = sizes.groups * OFFER;
      for (int c = member; c < OFFER; c += TEAM) post(scratch, j, count, part * OFFER + c, top[c]);
      receive_all(scratch, j, count, posted);
      top = best_offer(posted, sizes.groups, MOST_GROUPS, i, j, m, exchange);
#endif

      const int pivot_place = j < steps ? *place_in(top) : j;
      const Value pivot = top[i];
      Chunk chunk = zero_chunk();  // Of the pivot's row. Compilers would load each value alone.
      if (j < steps && reports) operands.pivots[pivot_index] = sizes.first + pivot_place + 1;
      pivot_index += sizes.pivots.row_stride;
      if (j < steps && failure == 0 && is_zero(pivot)) failure = j + 1;
#pragma unroll
      for (int r = 0; r < ITEM_ROWS; ++r) {
        places[r] = places[r] == pivot_place ? j : (places[r] == j ? pivot_place : places[r]);
        if (places[r] > j && places[r] < m) rows[r][i] = multiplier_of(rows[r][i], pivot);
      }
#pragma unroll
      for (int first = 0; first < WIDTH; first += SPAN) {
        if (first > 0 && first >= n - done) continue;
#pragma unroll
        for (int c = first; c < first + SPAN; ++c) {
          if (c <= i) continue;
          if (c == i + 1 || c % MAX_CHUNK_VALUES == 0)
            chunk = load_local(top + c - c % MAX_CHUNK_VALUES, 16);
          const Value above = negative(whole_value_in(chunk, c % MAX_CHUNK_VALUES));
#pragma unroll
          for (int r = 0; r < ITEM_ROWS; ++r) {
            if (places[r] > j && is_ahead(c, done))
              rows[r][c] = multiply_add(rows[r][i], above, rows[r][c]);
          }
        }
      }
    }
#pragma unroll
    for (int r = 0; r < ITEM_ROWS; ++r) turn_row(rows[r]);
  }

  global_memory_barrier();
#pragma unroll
  for (int r = 0; r < ITEM_ROWS; ++r) {
#pragma unroll
    for (int c = 0; c < WIDTH; ++c) {
      const int col = (c + done) % WIDTH;
      if (places[r] < m && col < n) A(places[r], col) = rows[r][c];
    }
  }
  if (reports) {
    REPORT(failure);
  }
}
