// Takes one warp's TILE_M x 16 sums to global memory.

#define WARP_COLUMNS 16
#define STORE_BUFFER_LINES 16
#define STORE_BUFFER_BYTES (STORE_BUFFER_LINES * LINE_BYTES)
#define LINE_OUTPUTS (LINE_BYTES / (int)sizeof(Output))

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

// `type` is a constant.
FUNCTION uint narrow_pair(int type, float low, float high) {
  uint pair;
  if (type == F16) asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  if (type != F16) asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}

// Both forms of stage_rows put 16 rows of the warp's results, from `row` of a pass on, into the
// four store buffers of its warpgroup. A line of a buffer is contiguous in c.
#if IS_NARROW(OUTPUT_TYPE)

#if C_BY_ROWS
#define STORE_MATRICES "stmatrix.sync.aligned.m8n8.x4.trans.shared.b16"
#else
#define STORE_MATRICES "stmatrix.sync.aligned.m8n8.x4.shared.b16"
#endif

FUNCTION void stage_rows(uint buffers, uint warp, int row, const Value results[8]) {
  const uint lane = item_index() % 32;
  const uint offset = C_BY_ROWS
                          ? swizzled(row + lane % 8 + lane / 16 * 8, 32 * warp + lane / 8 % 2 * 16)
                          : swizzled(16 * warp + lane % 16, 2 * row + lane / 16 * 16);
  asm volatile(STORE_MATRICES " [%0], {%1, %2, %3, %4};" ::"r"(buffers + offset),
               "r"(narrow_pair(OUTPUT_TYPE, results[0], results[1])),
               "r"(narrow_pair(OUTPUT_TYPE, results[2], results[3])),
               "r"(narrow_pair(OUTPUT_TYPE, results[4], results[5])),
               "r"(narrow_pair(OUTPUT_TYPE, results[6], results[7]))
               : "memory");
}

#else

FUNCTION void stage_rows(uint buffers, uint warp, int row, const Value results[8]) {
  const uint lane = item_index() % 32;
#pragma unroll
  for (int index = 0; index < 8; index += 2) {
    Chunk pair;
    pair.values[0] = results[index];
    pair.values[1] = results[index + 1];
    const uint down = index / 4 * 8 + lane % 4 * 2, across = lane / 4 + index / 2 % 2 * 8;
#if C_BY_ROWS
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const uint offset = swizzled(2 * row + warp / 2 * 16 + down + i, warp % 2 * 64 + across * 4);
      asm volatile("st.shared.b32 [%0], %1;" ::"r"(buffers + offset), "r"(pair.words[i])
                   : "memory");
    }
#else
    const uint offset = swizzled(16 * warp + across, (row + down) * 4);
    asm volatile("st.shared.v2.b32 [%0], {%1, %2};" ::"r"(buffers + offset), "r"(pair.words[0]),
                 "r"(pair.words[1])
                 : "memory");
#endif
  }
}

#endif

// Does TMA's job for a c that is not aligned, or for lines that are only `length` long.
FUNCTION void copy_box(const Sizes sizes, GLOBAL Output* c, Index position, Index line, int length,
                       LOCAL const uchar* buffer) {
  const Index pitch = C_BY_ROWS ? sizes.c.row_stride : sizes.c.col_stride;
  const Index lines = (Index)(C_BY_ROWS ? sizes.m : sizes.n) - line;
  const Index end = min((Index)length, (Index)(C_BY_ROWS ? sizes.n : sizes.m) - position);
#pragma unroll 4
  for (int first = 0; first < STORE_BUFFER_BYTES; first += 32 * C_ACCESS_BYTES) {
    const int byte = first + item_index() % 32 * C_ACCESS_BYTES;
    const int own_line = byte / LINE_BYTES, at = byte % LINE_BYTES / (int)sizeof(Output);
    const Chunk chunk = load_local(buffer + swizzled(own_line, byte % LINE_BYTES), C_ACCESS_BYTES);
    if (own_line < lines && at < end) {
      store_global(c + ((line + own_line) * pitch + position + at), chunk, C_ACCESS_BYTES);
    }
  }
}

// Where a warp's results wait for their stores.
typedef struct {
  uint address;  // Of STORE_SETS sets with a buffer for each warp, which take turns.
  LOCAL const uchar* pointer;
  uint passes;  // So far.
} StoreBuffers;

FUNCTION void staging_barrier(uint warp) {
  if (C_BY_ROWS) warpgroup_barrier(warp / 4);
  if (!C_BY_ROWS) warp_barrier();
}

// Overwrites c in whole lines, LINE_OUTPUTS rows at a pass. TMA empties the buffers while the next
// pass or tile is under way.
FUNCTION void send_sums(const Sizes sizes, const Operands operands, GLOBAL const void* map,
                        const Piece piece, uint warp, const Value sums[SUM_COUNT],
                        StoreBuffers* buffers) {
  const uint lane = item_index() % 32;
  const int first_col = piece.first_col + warp * WARP_COLUMNS;
#pragma unroll
  for (int row = 0; row < TILE_M; row += LINE_OUTPUTS) {
    const int rows = SMALLER(TILE_M - row, LINE_OUTPUTS);
    const uint set = (buffers->passes++ % LARGER(STORE_SETS, 1) * CONSUMER_WARPS + warp / 4 * 4) *
                     STORE_BUFFER_BYTES;
    if (C_BY_TMA && is_elected()) await_older_stores();
    staging_barrier(warp);
#pragma unroll
    for (int done = 0; done < LINE_OUTPUTS; done += 16) {
      if (done >= rows) continue;
      Value results[8];
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        results[i] = finished(sizes, operands, sums[(row + done) / 2 + i], 0, false,
                              piece.first_row + row + done + lane % 4 * 2 + i / 4 * 8 + i % 2,
                              first_col + lane / 4 + i / 2 % 2 * 8);
      }
      stage_rows(buffers->address + set, warp % 4, done, results);
    }
    if (C_BY_TMA) publish_to_tma();
    staging_barrier(warp);

    // By rows, the four buffers are 16 rows each of the warpgroup's columns, or of half of them.
    const int halves = 64 / LINE_OUTPUTS, own_row = C_BY_ROWS ? warp % 4 / halves * 16 : 0;
    const int down = piece.first_row + row + own_row;
    const int across =
        C_BY_ROWS ? piece.first_col + warp / 4 * 64 + warp % halves * LINE_OUTPUTS : first_col;
    const int position = C_BY_ROWS ? across : down, line = C_BY_ROWS ? down : across;
    const int length = C_BY_ROWS ? LINE_OUTPUTS : rows;
    const uint own = set + warp % 4 * STORE_BUFFER_BYTES;
    if (own_row < rows && C_BY_TMA && length == LINE_OUTPUTS) {
      if (is_elected()) store_box(map, position, line, piece.work.matrix, buffers->address + own);
    } else if (own_row < rows) {
      copy_box(sizes, operands.c, position, line, length, buffers->pointer + own);
    }
    if (C_BY_TMA && is_elected()) close_store_batch();
  }
}
