// Hands a helper's sums to the tile's owner, warp to warp, through scratch memory. Each warp's sums
// have a flag, which the owner lowers again: all flags are 0 between kernels.

#define WARP_SUMS (32 * SUM_COUNT)
// The parts whose loads are in flight together.
#define PARTS_AT_ONCE LARGER((CONSUMERS > 2 ? 32 : 64) / SUM_COUNT, 1)

FUNCTION uint slot_of(uint part, uint warp) {
  return (part * CLUSTER_SIZE + rank_in_cluster()) * CONSUMER_WARPS + warp;
}

FUNCTION GLOBAL Value* own_sums_in(GLOBAL Value* scratch, uint slot) {
  return scratch + (slot * WARP_SUMS + item_index() % 32 * 4);
}

FUNCTION void hand_over_sums(GLOBAL Value* scratch, GLOBAL uint* flags, uint slot,
                             const Value sums[SUM_COUNT]) {
  GLOBAL Value* to = own_sums_in(scratch, slot);
#pragma unroll
  for (int index = 0; index < SUM_COUNT; index += 4) {
    Chunk chunk;
#pragma unroll
    for (int i = 0; i < 4; ++i) chunk.values[i] = sums[index + i];
    store_global(to + 32 * index, chunk, 16);
  }
  warp_barrier();
  if (item_index() % 32 == 0) {
    asm volatile("st.release.gpu.global.u32 [%0], 1;" ::"l"(flags + slot) : "memory");
  }
}

// The tile's parts are `first` and those at each multiple of the tail's tiles from it, at most 32.
FUNCTION void add_helpers_sums(const Sizes sizes, GLOBAL Value* scratch, GLOBAL uint* flags,
                               uint first, uint warp, Value sums[SUM_COUNT]) {
  const uint parts = sizes.tail.parts, tiles = sizes.tail.tiles;
  const uint awaited = first + item_index() % 32 * tiles;
  GLOBAL uint* flag = flags + slot_of(awaited < parts ? awaited : first, warp);
  // The lanes leave together, or the compiler would keep no uniform registers in the main loop.
  uint are_raised;
  do {
    asm volatile(
        "{ .reg .b32 word; .reg .pred p; ld.acquire.gpu.global.u32 word, [%1];"
        " setp.ne.u32 p, word, 0; vote.sync.all.pred p, p, 0xffffffff; selp.u32 %0, 1, 0, p; }"
        : "=r"(are_raised)
        : "l"(flag)
        : "memory");
  } while (!are_raised);
  warp_barrier();
  if (awaited < parts) *flag = 0;

#pragma unroll 1
  for (uint part = first; part < parts; part += PARTS_AT_ONCE * tiles) {
    Chunk chunks[PARTS_AT_ONCE * SUM_COUNT / 4];
#pragma unroll
    for (int i = 0; i < PARTS_AT_ONCE * SUM_COUNT / 4; ++i) {
      const uint own = part + 4 * i / SUM_COUNT * tiles;
      GLOBAL const Value* from = own_sums_in(scratch, slot_of(own, warp)) + 4 * i % SUM_COUNT * 32;
      chunks[i] = 4 * i < SUM_COUNT || own < parts ? load_global(from, 16) : zero_chunk();
    }
#pragma unroll
    for (int i = 0; i < PARTS_AT_ONCE * SUM_COUNT; ++i) {
      sums[i % SUM_COUNT] += chunks[i / 4].values[i % 4];
    }
  }
}
