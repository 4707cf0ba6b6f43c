// How a subtile group divides its TILE_M x TILE_N tile of c, and how it holds a and b. A work-group
// is one subtile group or, in a large batch of small matrices, SUBTILE_GROUPS of them.
//
// A subtile group is SLICES grids of THREADS_M x THREADS_N work-items. Each item sums ITEM_M x
// ITEM_N elements, and each slice takes its own part of every TILE_K-deep step along k.

#define TILE_M (THREADS_M * ITEM_M)
#define TILE_N (THREADS_N * ITEM_N)
#define SLICE_SIZE (THREADS_M * THREADS_N)
#define SLICE_K (TILE_K / SLICES)
#define SUBTILE_GROUP_SIZE (SLICES * SLICE_SIZE)

FUNCTION uint own_subtile_group(void) {
  return SUBTILE_GROUPS > 1 ? item_index() / SUBTILE_GROUP_SIZE : 0;
}
FUNCTION uint subtile_group_index(void) {
  return SUBTILE_GROUPS > 1 ? item_index() % SUBTILE_GROUP_SIZE : item_index();
}

// Hide where a value came from. Otherwise NVIDIA's compiler rewrites sums of it with constants,
// which cost nothing in an address, into arithmetic inside the main loop.
FUNCTION int opaque(int value) {
#if PTX_ARCHITECTURE
  asm("" : "+r"(value));
#endif
  return value;
}

FUNCTION GLOBAL const Input* opaque_pointer(GLOBAL const Input* pointer) {
#if PTX_ARCHITECTURE && ASYNC_COPY
  asm("" : "+l"(pointer));
#endif
  return pointer;
}

// Both inputs are seen as "rows" by k, where b's rows are its columns, so the same code serves
// both. Every member is a constant once that code is inlined.
typedef struct {
  int is_a;
  int threads;  // THREADS_M or THREADS_N.
  int item;     // ITEM_M or ITEM_N.
  int run;      // An item's rows come in runs of this many neighbours.
  int conjugated;
  int along_k;        // In global memory, lines run along k rather than along the rows.
  int unit_stride;    // A line's elements are adjacent.
  int vector;         // Elements in one copy.
  int lanes;          // Items that share the copying of one line.
  int copies;         // That each item makes for one step.
  int local_along_k;  // As along_k, for local memory.
  int pitch;          // Elements from line to line in local memory.
  int swaps_halves;   // See swizzled.
} Side;

#define RETURN_SIDE(A, M, IS_A)           \
  Side side;                              \
  side.is_a = IS_A;                       \
  side.threads = THREADS_##M;             \
  side.item = ITEM_##M;                   \
  side.run = A##_RUN;                     \
  side.conjugated = A##_CONJUGATED;       \
  side.along_k = A##_ALONG_K;             \
  side.unit_stride = A##_UNIT_STRIDE;     \
  side.vector = A##_VECTOR;               \
  side.lanes = A##_LANES;                 \
  side.copies = A##_COPIES;               \
  side.local_along_k = A##_LOCAL_ALONG_K; \
  side.pitch = A##_PITCH;                 \
  side.swaps_halves = A##_SWAPS_HALVES;   \
  return side

FUNCTION Side side_a(void) { RETURN_SIDE(A, M, true); }
FUNCTION Side side_b(void) { RETURN_SIDE(B, N, false); }

FUNCTION int local_index(const Side side, int row, int k) {
  return side.local_along_k ? row * side.pitch + k : k * side.pitch + row;
}

// Eight lines must start in eight banks for ldmatrix, but in whole sectors for the copies. So in
// every other four lines, the two halves of each 32 bytes change places.
FUNCTION int swizzled(const Side side, int row, int index) {
  return side.swaps_halves ? index ^ (row >> 2 & 1) * MAX_CHUNK_INPUTS : index;
}

// The row of the tile that is a thread's i-th. Threads' runs interleave.
FUNCTION int row_of(const Side side, int thread, int i) {
  return thread * side.run + (i / side.run * side.threads * side.run + i % side.run);
}

// A work-item's place in the group.
typedef struct {
  int m, n, slice;
} ThreadPosition;
