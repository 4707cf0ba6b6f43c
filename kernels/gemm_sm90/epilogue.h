// Takes one warp's TILE_M x 16 sums to global memory.

#define WARP_COLUMNS 16
#define OUTBOX_BYTES (WARP_COLUMNS * LINE_BYTES)

// Straight from the registers, for any c. If k is split, to `partial` instead.
FUNCTION void write_sums(const Product product, const MatMulSizes sizes, Index first_row,
                         Index first_col, const Value sums[SUM_COUNT], bool is_split,
                         GLOBAL Value* partial) {
  const int lane = item_index() % 32;
#pragma unroll
  for (int index = 0; index < SUM_COUNT; index += C_VECTOR) {
    const Index row = first_row + lane % 4 * 2 + (index / 4 * 8 + index % 2);
    const Index col = first_col + lane / 4 + index / 2 % 2 * 8;
    if (row >= (Index)sizes.m || col >= (Index)sizes.n) continue;
    Chunk chunk;
#pragma unroll
    for (int i = 0; i < C_VECTOR; ++i) chunk.values[i] = sums[index + i];
    if (is_split) {
      store_global(partial + (col * (Index)sizes.m + row), chunk, C_VALUE_BYTES);
    } else {
      write_result(product, sizes, row, col, chunk);
    }
  }
}

#if C_BY_TENSOR_COPY

FUNCTION uint narrow_pair(float low, float high) {
  uint pair;
#if OUTPUT_TYPE == F16
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
#else
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
#endif
  return pair;
}

// For an aligned 16-bit c and a beta of zero. The warp fills its two outboxes in turn, and the copy
// engine empties them while the next tile is under way.
FUNCTION void send_sums(float alpha, GLOBAL const void* map, int first_row, int first_col,
                        int matrix, const Value sums[SUM_COUNT], uint outboxes, uint* boxes_sent) {
  const uint lane = item_index() % 32;
#pragma unroll
  for (int box = 0; box < TILE_M / 64; ++box) {
    const uint outbox = outboxes + (*boxes_sent)++ % 2 * OUTBOX_BYTES;
    if (lane == 0) await_older_stores();
    warp_barrier();
#pragma unroll
    for (int quarter = 0; quarter < 4; ++quarter) {
      const Value* own = sums + 32 * box + 8 * quarter;
      const uint line = lane % 16, swizzled = (2 * quarter + lane / 16) ^ lane % 8;
      asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                       outbox + line * LINE_BYTES + swizzled * 16),
                   "r"(narrow_pair(alpha * own[0], alpha * own[1])),
                   "r"(narrow_pair(alpha * own[2], alpha * own[3])),
                   "r"(narrow_pair(alpha * own[4], alpha * own[5])),
                   "r"(narrow_pair(alpha * own[6], alpha * own[7]))
                   : "memory");
    }
    publish_to_copy_engine();
    warp_barrier();
    if (lane == 0) store_box(map, first_row + 64 * box, first_col, matrix, outbox);
  }
}

#endif
