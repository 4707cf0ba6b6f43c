// Takes one warp's TILE_M x 16 sums to global memory.

#define WARP_COLUMNS 16
#define STORE_BUFFER_BYTES (WARP_COLUMNS * LINE_BYTES)
#define STORE_BUFFER_ROWS (LINE_BYTES / (int)sizeof(Output))

// Straight from the registers, for any c. The corner is at the work-item's first sum.
FUNCTION void write_sums(const Sizes sizes, const Corner corner, enum StoreMode mode,
                         const Value sums[SUM_COUNT]) {
#pragma unroll
  for (int index = 0; index < SUM_COUNT; index += C_VECTOR) {
    Chunk chunk;
#pragma unroll
    for (int i = 0; i < C_VECTOR; ++i) chunk.values[i] = sums[index + i];
    write_chunk(sizes, corner, mode, index / 4 * 8 + index % 2, index / 2 % 2 * 8, chunk);
  }
}

#if C_BY_TMA && (OUTPUT_TYPE == F16 || OUTPUT_TYPE == BF16)

FUNCTION uint narrow_pair(float low, float high) {
  uint pair;
#if OUTPUT_TYPE == F16
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
#else
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
#endif
  return pair;
}

FUNCTION void fill_store_buffer(uint store_buffer, const Value* sums) {
  const uint lane = item_index() % 32;
#pragma unroll
  for (int quarter = 0; quarter < 4; ++quarter) {
    const Value* own = sums + 8 * quarter;
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                     store_buffer + swizzled(lane % 16, 32 * quarter + lane / 16 * 16)),
                 "r"(narrow_pair(own[0], own[1])), "r"(narrow_pair(own[2], own[3])),
                 "r"(narrow_pair(own[4], own[5])), "r"(narrow_pair(own[6], own[7]))
                 : "memory");
  }
}

#elif C_BY_TMA

FUNCTION void fill_store_buffer(uint store_buffer, const Value* sums) {
  const uint lane = item_index() % 32;
#pragma unroll
  for (int index = 0; index < 16; index += 2) {
    Chunk pair;
    pair.values[0] = sums[index];
    pair.values[1] = sums[index + 1];
    const uint line = lane / 4 + index / 2 % 2 * 8, byte = index / 4 * 32 + lane % 4 * 8;
    asm volatile("st.shared.v2.b32 [%0], {%1, %2};" ::"r"(store_buffer + swizzled(line, byte)),
                 "r"(pair.words[0]), "r"(pair.words[1])
                 : "memory");
  }
}

#endif

#if C_BY_TMA

// Overwrites an aligned c. The warp fills its two store buffers in turn, and TMA empties
// them while the next tile is under way.
FUNCTION void send_sums(const Sizes sizes, const Operands operands, GLOBAL const void* map,
                        int first_row, int first_col, int matrix, const Value sums[SUM_COUNT],
                        uint store_buffers, uint* boxes_sent) {
  const bool leads_warp = item_index() % 32 == 0;
#pragma unroll
  for (int row = 0; row < TILE_M; row += STORE_BUFFER_ROWS) {
    const uint store_buffer = store_buffers + (*boxes_sent)++ % 2 * STORE_BUFFER_BYTES;
    if (leads_warp) await_older_stores();
    warp_barrier();
    Value results[STORE_BUFFER_ROWS / 2];
#pragma unroll
    for (int i = 0; i < STORE_BUFFER_ROWS / 2; ++i) {
      results[i] = finished(sizes, operands, sums[row / 2 + i], 0, false,
                            first_row + row + item_index() % 4 * 2 + i / 4 * 8 + i % 2,
                            first_col + item_index() % 32 / 4 + i / 2 % 2 * 8);
    }
    fill_store_buffer(store_buffer, results);
    publish_to_tma();
    warp_barrier();
    if (leads_warp) store_box(map, first_row + row, first_col, matrix, store_buffer);
  }
}

#endif
