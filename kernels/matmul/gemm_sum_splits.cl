// Finishes a product that was split along k: adds the partial sums in scratch memory, in a fixed
// order, and writes c. Scratch holds a tight m x n matrix for each split of each product.

#include "common/prelude.h"
#include "common/chunk.h"
#include "matmul/epilogue.h"
#include "matmul/store.h"

KERNEL gemm_sum_splits(KERNEL_PARAMETERS) {
  DECLARE_LOCAL_MEMORY(local_memory);
  LOCAL Value* shares = (LOCAL Value*)local_memory;
  // A team is the items that share one chunk of c: a power of two, and large where chunks are few.
  const uint splits = sizes.splits, team = sizes.team;
  const uint chunks_per_group = GROUP_SIZE / team;
  const uint member = item_index() / chunks_per_group;

  // The plan keeps all of scratch memory within 32-bit indices.
  const uint elements = sizes.m * sizes.n;
  const uint index =
      (group_index() * chunks_per_group + item_index() % chunks_per_group) * C_VECTOR;
  const uint matrix = index / elements, element = index % elements;
  const bool inside = matrix < sizes.batch;

  await_earlier_kernels();
  Chunk sums = zero_chunk();
  if (inside) {
    GLOBAL const Value* partial = scratch + (matrix * splits * elements + element);
#pragma unroll 4
    for (uint split = member; split < splits; split += team) {
      sums = add_sums(sums, load_global(partial + split * elements, C_VALUE_BYTES));
    }
  }
  store_local(shares + item_index() * C_VECTOR, sums, C_VALUE_BYTES);
  group_barrier();

  if (inside && member == 0) {
#pragma unroll 4
    for (uint other = 1; other < team; ++other) {
      const uint item = item_index() + other * chunks_per_group;
      sums = add_sums(sums, load_local(shares + item * C_VECTOR, C_VALUE_BYTES));
    }
    const Operands operands = OPERANDS_AT(matrix);
    const Corner corner =
        corner_at(sizes, operands, scratch, element % (uint)sizes.m, element / (uint)sizes.m);
    write_chunk(sizes, corner, store_mode_of(operands, false), 0, 0, sums);
  }
}
