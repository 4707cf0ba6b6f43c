// Finishes a matrix-vector product, with a team of items for each element of the result. It adds up
// what matvec.cl left or, where that does not pay, the row itself.

#include "common/prelude.h"
#include "common/band.h"
#include "matmul/matvec/terms.h"

// Sizes.source is one of these; as Terms on the host.
#define PARTIALS 0
#define MATRIX 1
#define STAGED 2  // An earlier launch had `stages` set, since the result overwrites x.

FUNCTION Value sum_of_row(const Sizes sizes, const Operands operands, long row, uint member) {
  const long reach = min(sizes.a.below + sizes.a.above, sizes.k);
  const long first = max(row - (sizes.a.mirrored ? reach : sizes.a.below), 0L);
  const long end = min(row + (sizes.a.mirrored ? reach : sizes.a.above) + 1, sizes.k);
  Value sum = zero();
  for (long col = first + member; col < end; col += sizes.team) {
    sum = add(sum, term_at(sizes, operands, row, col));
  }
  return sum;
}

// Of the parts, each `part` long, that meet the indices from `first` to `end`.
FUNCTION Value sum_of_parts(GLOBAL const Value* sums, long pitch, long first, long end, long part,
                            uint member, uint team) {
  Value sum = zero();
  if (first >= end) return sum;
  const uint last = (Index)(end - 1) / (Index)part;
#pragma unroll 8
  for (uint i = (Index)first / (Index)part + member; i <= last; i += team) {
    sum = add(sum, sums[i * pitch]);
  }
  return sum;
}

FUNCTION Value sum_of_partials(const Sizes sizes, const Operands operands,
                               GLOBAL const Value* partials, long row, uint member) {
  const Band band = sizes.lines;
  Value sum = holds_diagonal(band) || member != 0 ? zero() : term_at(sizes, operands, row, row);
  if (sizes.spreads) {
    sum = add(sum, sum_of_parts(partials + row, sizes.spread_pitch, max(row - band.below, 0L),
                                min(row + band.above + 1, sizes.line_count), sizes.range, member,
                                sizes.team));
  }
  if (sizes.gathers) {
    sum = add(sum, sum_of_parts(partials + (sizes.gathered_start + row), sizes.gathered_pitch,
                                max(row - band.above, 0L), min(row + band.below + 1, sizes.length),
                                sizes.segment, member, sizes.team));
  }
  return sum;
}

FUNCTION void finish_row(const Sizes sizes, const Operands operands, GLOBAL Value* partials,
                         long row, uint member, uint teams, LOCAL Value* shares) {
  const bool inside = row < sizes.m;
  Value sum = zero();
  if (inside && depth_of_sums(sizes, operands) > 0) {
    if (sizes.source == PARTIALS) sum = sum_of_partials(sizes, operands, partials, row, member);
    if (sizes.source == MATRIX) sum = sum_of_row(sizes, operands, row, member);
    if (sizes.source == STAGED && member == 0) sum = partials[row];
  }
  shares[item_index()] = sum;
  group_barrier();

  if (!inside || member != 0) return;
  for (uint other = 1; other < sizes.team; ++other) {
    sum = add(sum, shares[item_index() + other * teams]);
  }
  if (sizes.stages) {
    partials[row] = sum;
    return;
  }
  store_result(sizes, operands, sum, row, 0);
}

KERNEL matvec_rows(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  const uint teams = GROUP_SIZE / (uint)sizes.team;
  const uint groups = (sizes.m + teams * TEAM_ROWS - 1) / (teams * TEAM_ROWS);
  const uint matrix = group_index() / groups;
  const long first_row = (long)(group_index() % groups) * teams * TEAM_ROWS + item_index() % teams;

  await_earlier_kernels();
  const Operands operands = OPERANDS_AT(matrix);
  // Only a group of one item takes several rows.
#pragma unroll 1
  for (int i = 0; i < TEAM_ROWS; ++i) {
    finish_row(sizes, operands, scratch + matrix * sizes.partials, first_row + i,
               item_index() / teams, teams, (LOCAL Value*)local_memory);
  }
}
