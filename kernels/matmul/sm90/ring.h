// Shared memory: a ring of stages, each with TILE_K of a's tile and then of b's, and what follows.

// Along the rows, a comes in whole boxes. A split a has its low parts after its high ones.
#define A_BYTES ((A_ALONG_ROWS ? (TILE_M + 63) / 64 * 64 : TILE_M) * LINE_BYTES)
#define B_IN_STAGE (A_BYTES * (1 + THREE_TF32) * (TILE_K / LINE_K))
#define STAGE_BYTES (B_IN_STAGE + TILE_N * B_LINE_BYTES)

// Shared addresses.
typedef struct {
  uint stages, store_buffers, descriptors;
  uint filled, emptied;  // A barrier for each stage.
  LOCAL const uchar* memory;
} SharedLayout;

FUNCTION SharedLayout shared_layout_in(LOCAL const void* local_memory) {
  SharedLayout layout;
  layout.memory = (LOCAL const uchar*)local_memory;
  layout.stages = (shared_address(local_memory) + 1023) & ~1023u;  // The swizzle's period.
  layout.store_buffers = layout.stages + STAGES * STAGE_BYTES;
  layout.descriptors = layout.store_buffers + STORE_SETS * CONSUMER_WARPS * STORE_BUFFER_BYTES;
  layout.filled = layout.descriptors + MAP_COUNT * TENSOR_MAP_BYTES;
  layout.emptied = layout.filled + 8 * STAGES;
  return layout;
}

FUNCTION LOCAL const uchar* pointer_to(const SharedLayout layout, uint address) {
  return layout.memory + (address - shared_address(layout.memory));
}

// If b is decoded, a step loads whole blocks: LOADED_BYTES for LOADED_K values. This is where they
// start. TMA starts at the multiple of 16 before.
FUNCTION uint code_offset_of(uint k) { return k / LOADED_K * LOADED_BYTES; }

typedef struct {
  uint stage, lap;
} RingPosition;

FUNCTION void advance(RingPosition* position) {
  if (++position->stage == STAGES) {
    position->stage = 0;
    position->lap ^= 1;
  }
}

// Tells every producer of the cluster that this warp has finished with a stage.
FUNCTION void release_stage(const SharedLayout layout, uint stage) {
  const uint lane = item_index() % 32;
  if (lane < CLUSTER_SIZE) arrive_in_group(layout.emptied + 8 * stage, lane);
}
