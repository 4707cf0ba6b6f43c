// Copies TILE_K-deep steps of an input from global to local memory.
//
// A copy is started, and later finished. With ASYNC_COPY the hardware does it meanwhile; otherwise
// the data waits in registers.

#define MAX_COPIES LARGER(A_COPIES, B_COPIES)
#define SKIPS_LOADS (PTX_ARCHITECTURE || ASYNC_COPY)

// A place within a step.
typedef struct {
  int row, k;
} Coordinate;

// The group's rows of one input, and this work-item's part in copying them.
typedef struct {
  Coordinate first;            // Of the item's first copy.
  GLOBAL const Input* origin;  // That coordinate, in the step at k = 0.
  Index row_stride, k_stride;
  int rows;  // From that coordinate to the edge of the matrix.
} Panel;

typedef struct {
  Chunk chunks[ASYNC_COPY ? 1 : MAX_COPIES];
} InFlight;

FUNCTION Coordinate coordinate_at(const Side side, int line, int position) {
  Coordinate coordinate;
  coordinate.row = side.along_k ? line : position;
  coordinate.k = side.along_k ? position : line;
  return coordinate;
}

// From any item's first copy to its n-th.
FUNCTION Coordinate coordinate_of_copy(const Side side, int copy) {
  const int width = side.vector * side.lanes;
  const int per_line = (side.along_k ? TILE_K : side.threads * side.item) / width;
  return coordinate_at(side, copy / per_line * (SUBTILE_GROUP_SIZE / side.lanes),
                       copy % per_line * width);
}

FUNCTION bool makes_copy(const Side side, const Panel* panel, int copy) {
  const int lines = side.along_k ? side.threads * side.item : TILE_K;
  const int line =
      side.along_k ? coordinate_of_copy(side, copy).row : coordinate_of_copy(side, copy).k;
  const int own_line = side.along_k ? panel->first.row : panel->first.k;
  return line + SUBTILE_GROUP_SIZE / side.lanes <= lines ||
         (line < lines && own_line < lines - line);
}

FUNCTION Panel panel_of(const Side side, GLOBAL const Input* matrix, Index rows, Index row_stride,
                        Index k_stride, Index first_row) {
  Panel panel;
  panel.first = coordinate_at(side, opaque(subtile_group_index() / side.lanes),
                              opaque(subtile_group_index() % side.lanes * side.vector));
  panel.row_stride = side.unit_stride && !side.along_k ? 1 : row_stride;
  panel.k_stride = side.unit_stride && side.along_k ? 1 : k_stride;
  panel.origin = opaque_pointer(
      matrix + ((first_row + panel.first.row) * panel.row_stride + panel.first.k * panel.k_stride));
  panel.rows = (int)min(rows - first_row, (Index)(side.threads * side.item)) - panel.first.row;
  return panel;
}

FUNCTION LOCAL Input* destination_of(const Side side, const Panel* panel, int copy,
                                     LOCAL Input* stage) {
  const Coordinate coordinate = coordinate_of_copy(side, copy);
  const int first = local_index(side, panel->first.row, panel->first.k);
  return stage + swizzled(side, panel->first.row + coordinate.row % 8, first) +
         local_index(side, coordinate.row, coordinate.k);
}

// A step along k, as something to copy.
typedef struct {
  Index k;
  bool wanted;
  bool partial;  // What lies beyond `depth` becomes zero.
  int depth;
  int stage;  // Its offset in the ring.
} KTile;

// Starts one of `shares` equal shares of the item's copies.
FUNCTION void start_copy(const Side side, const Panel* panel, const KTile step, int share,
                         int shares, LOCAL Input* ring, InFlight* in_flight) {
  const int bytes = side.vector * sizeof(Input);
  GLOBAL const Input* start = opaque_pointer(panel->origin + step.k * panel->k_stride);
  const int rows = step.wanted ? panel->rows : 0;
  const int first = (share * side.copies + shares - 1) / shares;
  const int end = ((share + 1) * side.copies + shares - 1) / shares;
#pragma unroll
  for (int i = 0; i < (MAX_COPIES + shares - 1) / shares; ++i) {
    const int copy = first + i;
    if (copy >= end || !makes_copy(side, panel, copy)) continue;
    Coordinate coordinate = coordinate_of_copy(side, copy);
    // The sums of rows past the edge are never written. NVIDIA's GPUs can skip a load for free;
    // elsewhere that takes a branch, so those rows repeat the last ones.
    const bool wanted = coordinate.row < rows || !SKIPS_LOADS;
    if (!SKIPS_LOADS) coordinate.row = min(coordinate.row, rows - (side.along_k ? 1 : side.vector));
    GLOBAL const Input* from =
        side.along_k ? start + coordinate.row * panel->row_stride + coordinate.k * panel->k_stride
                     : start + coordinate.k * panel->k_stride + coordinate.row * panel->row_stride;
    const bool inside = !step.partial || panel->first.k + coordinate.k < step.depth;
#if ASYNC_COPY
    copy_async(destination_of(side, panel, copy, ring + step.stage), from, bytes, wanted, inside);
#else
    in_flight->chunks[copy] = wanted && inside ? load_global(from, bytes) : zero_chunk();
#endif
  }
}

// The chunk has the side's vector of elements, as they lie in global memory.
FUNCTION void store_chunk(const Side side, LOCAL Input* to, Chunk chunk) {
  if (side.local_along_k == side.along_k)
    return store_local(to, chunk, side.vector * sizeof(Input));
#pragma unroll
  for (int i = 0; i < MAX_CHUNK_INPUTS; ++i) {
    if (i < side.vector) to[i * side.pitch] = input_in(chunk, i);
  }
}

FUNCTION void finish_copy(const Side side, const Panel* panel, LOCAL Input* stage,
                          const InFlight* in_flight) {
#if !ASYNC_COPY
#pragma unroll
  for (int copy = 0; copy < MAX_COPIES; ++copy) {
    if (!makes_copy(side, panel, copy)) continue;
    store_chunk(side, destination_of(side, panel, copy, stage), in_flight->chunks[copy]);
  }
#endif
}
