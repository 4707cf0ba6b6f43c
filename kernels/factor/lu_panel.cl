// LU with partial pivoting, of a panel that is held in registers. Its rules are in
// src/families/factor.
//
// An item holds ITEM_ROWS whole rows, and a team of items a matrix. Rows never move: each knows its
// place, and is stored there in the end. For each column, every warp offers its best row. If groups
// share a tall panel, each then posts the best of those.

#include "factor/matrix.h"
#include "factor/mailbox.h"
#include "factor/pivot.h"

#define LANES SMALLER(TEAM, 32)
#define WARPS (TEAM / LANES)
#define OFFER (WIDTH + 4)  // A row and its place, padded so that the next is aligned.

#if PTX_ARCHITECTURE
FUNCTION uint word_of_lane(uint word, int mask) {
  asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(word) : "r"(mask));
  return word;
}

FUNCTION Candidate best_of_lanes(Candidate own, LOCAL Candidate* exchange) {
#pragma unroll
  for (int mask = 1; mask < LANES; mask *= 2) {
    Chunk chunk = with_whole_value(zero_chunk(), 0, from_real(own.size));
#pragma unroll
    for (int w = 0; w < (int)sizeof(Real) / 4; ++w) {
      chunk = with_word(chunk, w, word_of_lane(word_in(chunk, w), mask));
    }
    Candidate other;
    other.size = real_part(whole_value_in(chunk, 0));
    other.place = word_of_lane(own.place, mask);
    own = better(own, other);
  }
  return own;
}
#else
// A barrier comes between any two calls.
FUNCTION Candidate best_of_lanes(Candidate own, LOCAL Candidate* exchange) {
  exchange[item_index()] = own;
  group_barrier();
  for (int lane = 0; lane < LANES; ++lane) {
    own = better(own, exchange[item_index() / LANES * LANES + lane]);
  }
  return own;
}
#endif

// Its place also says which offer it is, without changing the order of places.
FUNCTION Candidate offered(LOCAL const Value* offers, int index, int i, int j, int m) {
  LOCAL const Value* offer = offers + index * OFFER;
  Candidate candidate = candidate_of(offer[i], (int)real_part(offer[WIDTH]), j, m);
  candidate.place = candidate.place * MOST_GROUPS + index;
  return candidate;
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
#pragma unroll 1
  for (; done < steps; done += ROUND) {
#pragma unroll
    for (int i = 0; i < ROUND; ++i) {
      const int j = done + i;
      Candidate best = no_candidate();
#pragma unroll
      for (int r = 0; r < ITEM_ROWS; ++r)
        best = better(best, candidate_of(rows[r][i], places[r], j, m));
      best = best_of_lanes(best, exchange);

      LOCAL Value* offers = all_offers + i % 2 * WARPS * OFFER;
      LOCAL Value* own = offers + member / LANES * OFFER;
#pragma unroll
      for (int r = 0; r < ITEM_ROWS; ++r) {
        if (places[r] != best.place) continue;
        own[WIDTH] = from_real(best.place);
#pragma unroll
        for (int first = 0; first < WIDTH; first += 2 * ROUND) {
          if (first >= n - done) continue;
#pragma unroll
          for (int c = first; c < first + 2 * ROUND; ++c) own[c] = rows[r][c];
        }
      }
      group_barrier();
#if WARPS > 1
      best = no_candidate();
#pragma unroll
      for (int w = 0; w < WARPS; ++w) best = better(best, offered(offers, w, i, j, m));
#else
      best.place *= MOST_GROUPS;
#endif
      LOCAL const Value* top = offers + best.place % MOST_GROUPS * OFFER;
#if COOPERATES
      const int count = sizes.groups * OFFER;
      for (int c = member; c < OFFER; c += TEAM) post(scratch, j, count, part * OFFER + c, top[c]);
      receive_all(scratch, j, count, posted);
      best = no_candidate();
      for (int g = member % LANES; g < (int)sizes.groups; g += LANES) {
        best = better(best, offered(posted, g, i, j, m));
      }
      best = best_of_lanes(best, exchange);
#if !PTX_ARCHITECTURE
      group_barrier();
#endif
      top = posted + best.place % MOST_GROUPS * OFFER;
#endif

      const int pivot_place = j < steps ? best.place / MOST_GROUPS : j;
      const Value pivot = top[i];
      if (j < steps && exists && member == 0 && part == 0) {
        operands.pivots[j * sizes.pivots.row_stride] = sizes.first + pivot_place + 1;
        if (failure == 0 && is_zero(pivot)) failure = j + 1;
      }
#pragma unroll
      for (int r = 0; r < ITEM_ROWS; ++r) {
        places[r] = places[r] == pivot_place ? j : (places[r] == j ? pivot_place : places[r]);
        if (places[r] > j && places[r] < m) rows[r][i] = multiplier_of(rows[r][i], pivot);
      }
#pragma unroll
      for (int first = 0; first < WIDTH; first += ROUND) {
        if (first >= n - done) continue;
#pragma unroll
        for (int c = first; c < first + ROUND; ++c) {
          if (c <= i) continue;
          const Value above = negative(top[c]);
#pragma unroll
          for (int r = 0; r < ITEM_ROWS; ++r) {
            if (places[r] > j) rows[r][c] = multiply_add(rows[r][i], above, rows[r][c]);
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
  if (exists && member == 0 && part == 0) {
    REPORT(failure);
  }
}
