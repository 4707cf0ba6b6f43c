// Copies TILE_K-deep steps of an input from global to local memory.
//
// A copy is started, and later finished. With ASYNC_COPY the hardware does it meanwhile; otherwise
// the data waits in registers.

#define MAX_COPIES LARGER(A_COPIES, B_COPIES)

// The group's rows of one input.
typedef struct {
  GLOBAL const Input* origin;
  Index row_stride, k_stride;
  int last_row;  // Where the last copy that lies inside the matrix starts.
} Panel;

typedef struct {
  Chunk chunks[ASYNC_COPY ? 1 : MAX_COPIES];
} InFlight;

// Where in a step one of an item's copies starts.
typedef struct {
  int row, k;
  bool exists;
} Spot;

FUNCTION Panel panel_of(const Side side, GLOBAL const Input* matrix, Index rows, Index row_stride,
                        Index k_stride, Index first_row) {
  Panel panel;
  panel.row_stride = side.unit_stride && !side.along_k ? 1 : row_stride;
  panel.k_stride = side.unit_stride && side.along_k ? 1 : k_stride;
  panel.origin = matrix + first_row * panel.row_stride;
  panel.last_row = (int)min(rows - first_row, (Index)(side.threads * side.item)) -
                   (side.along_k ? 1 : side.vector);
  return panel;
}

FUNCTION Spot spot_of(const Side side, int copy) {
  const int tile_rows = side.threads * side.item;
  const int lines = side.along_k ? tile_rows : TILE_K;
  const int copies_per_line = (side.along_k ? TILE_K : tile_rows) / (side.vector * side.lanes);
  const int lines_at_once = GROUP_SIZE / side.lanes;
  const int first_line = copy / copies_per_line * lines_at_once;

  const int line = (int)(item_index() / side.lanes) + first_line;
  const int position = (int)(item_index() % side.lanes) * side.vector +
                       copy % copies_per_line * side.lanes * side.vector;
  Spot spot;
  spot.row = side.along_k ? line : position;
  spot.k = side.along_k ? position : line;
  spot.exists = first_line + lines_at_once <= lines || (first_line < lines && line < lines);
  return spot;
}

// Starts on the step at `k`. If it is `partial`, what lies beyond its `depth` becomes zero.
FUNCTION void start_copy(const Side side, const Panel panel, Index k, bool partial, int depth,
                         LOCAL Input* stage, InFlight* in_flight) {
  const int bytes = side.vector * sizeof(Input);
  GLOBAL const Input* step = panel.origin + k * panel.k_stride;
#pragma unroll
  for (int copy = 0; copy < MAX_COPIES; ++copy) {
    const Spot spot = spot_of(side, copy);
    if (!spot.exists) continue;
    // Rows past the edge repeat the last ones. Their sums are never written.
    GLOBAL const Input* from =
        step + min(spot.row, panel.last_row) * panel.row_stride + spot.k * panel.k_stride;
    const bool inside = !partial || spot.k < depth;
#if ASYNC_COPY
    copy_async(stage + local_index(side, spot.row, spot.k), from, bytes, inside);
#else
    in_flight->chunks[copy] = inside ? load_global(from, bytes) : zero_chunk();
#endif
  }
}

FUNCTION void finish_copy(const Side side, LOCAL Input* stage, const InFlight* in_flight) {
#if !ASYNC_COPY
#pragma unroll
  for (int copy = 0; copy < MAX_COPIES; ++copy) {
    const Spot spot = spot_of(side, copy);
    if (!spot.exists) continue;
    LOCAL Input* to = stage + local_index(side, spot.row, spot.k);
    if (side.local_along_k == side.along_k) {
      store_local(to, in_flight->chunks[copy], side.vector * sizeof(Input));
      continue;
    }
#pragma unroll
    for (int i = 0; i < MAX_CHUNK_INPUTS; ++i) {
      if (i < side.vector) to[i * side.pitch] = in_flight->chunks[copy].inputs[i];
    }
  }
#endif
}
