// LU with partial pivoting of a tall panel, with a launch for each column. A group's record is its
// best row, and that row's place. Its rules are in src/families/factor.

#include "factor/matrix.h"
#include "factor/launches.h"
#include "factor/pivot.h"

FUNCTION Candidate best_of_group(Candidate own, LOCAL Candidate* exchange) {
  const int item = item_index();
  exchange[item] = own;
  global_memory_barrier();
  for (int i = 0; i < 16; ++i) own = better(own, exchange[item / 16 * 16 + i]);
  group_barrier();
  exchange[item] = own;
  group_barrier();
  for (int i = 0; i < GROUP_SIZE; i += 16) own = better(own, exchange[i]);
  group_barrier();
  return own;
}

FUNCTION GLOBAL int* place_in(GLOBAL Value* record) { return (GLOBAL int*)(record + COLS); }

KERNEL lu_by_launches(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  LOCAL Value* top = (LOCAL Value*)local_memory;
  LOCAL Candidate* exchange = (LOCAL Candidate*)(top + COLS);
  const int item = item_index(), m = sizes.m, n = sizes.n, groups = sizes.groups;
  const int next = sizes.repeat, j = next - 1;
  const bool leads = group_index() == 0;
  GLOBAL Value* left = records_of(sizes, scratch, next + 1);

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(0);
  Candidate best = no_candidate();
  for (int g = item; g < groups && j >= 0; g += GROUP_SIZE) {
    best = better(best, candidate_of(left[g * RECORD + j], *place_in(left + g * RECORD), j, m));
  }
  const int pivot_place = best_of_group(best, exchange).place;
  if (j >= 0 && item < n) {
    top[item] = left[pivot_place / (int)sizes.group_rows * RECORD + item];
    if (pivot_place >= first_row_of(sizes) && pivot_place < end_row_of(sizes)) {
      A(pivot_place, item) = left[groups * RECORD + item];
    }
    if (leads) A(j, item) = top[item];
  }
  global_memory_barrier();
  if (leads && item == 0) {
    if (j < 0 && sizes.first == 0) operands.info[0] = 0;
    if (j >= 0) operands.pivots[j * sizes.pivots.row_stride] = sizes.first + pivot_place + 1;
    if (j >= 0 && is_zero(top[j]) && operands.info[0] == 0) operands.info[0] = sizes.first + j + 1;
  }

  best = no_candidate();
  for (int row = first_row_of(sizes) + item; row < end_row_of(sizes); row += GROUP_SIZE) {
    if (j >= 0 && row > j) {
      const Value multiplier = multiplier_of(A(row, j), top[j]);
      A(row, j) = multiplier;
      add_multiple(sizes, operands, row, j, negative(multiplier), top);
    }
    if (next < n) best = better(best, candidate_of(A(row, next), row, next, m));
  }
  best = best_of_group(best, exchange);
  if (next < n && item < n) {
    GLOBAL Value* records = records_of(sizes, scratch, next);
    records[group_index() * RECORD + item] = A(best.place, item);
    if (item == 0) *place_in(records + group_index() * RECORD) = best.place;
    if (leads) records[groups * RECORD + item] = A(next, item);
  }
}
