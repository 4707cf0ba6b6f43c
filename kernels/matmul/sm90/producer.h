// Two producers, a work-item for each input, keep the ring filled, running ahead into the next
// piece. With small tiles, the instructions of their loop set the pace.

// One input of a tile, as "rows" by k. Rows beyond the matrix are not loaded, and their sums are
// never used.
typedef struct {
  GLOBAL const uchar* map;
  bool along_rows;
  int first_row, matrix;
  int boxes;       // For each step. Along k it is one; along the rows, one for each LINE_K of them.
  bool is_shared;  // Each group of the cluster loads its own lines of every box, for all.
  int own_line;
  int line_bytes, step_bytes;
  ulong policy;
} Panel;

// `map` is followed by the one for the edge.
FUNCTION Panel panel_of(GLOBAL const uchar* map, const Tensor tensor, int edge_lines,
                        bool along_rows, int tile_rows, int first_row, int sharers,
                        int line_bytes) {
  const int rows = min((int)(along_rows ? tensor.length : tensor.lines) - first_row, tile_rows);
  const int box_lines = rows < tile_rows ? edge_lines : (int)tensor.box_lines;
  Panel panel;
  panel.map = map + (rows < tile_rows ? TENSOR_MAP_BYTES : 0);
  panel.along_rows = along_rows;
  panel.first_row = first_row;
  panel.boxes = rows <= 0 ? 0 : along_rows ? (rows + LINE_K - 1) / LINE_K : 1;
  panel.is_shared = sharers > 1;
  panel.own_line =
      sharers > 1 ? rank_in_cluster() * (along_rows ? box_lines : rows - box_lines) : 0;
  panel.line_bytes = line_bytes;
  panel.step_bytes = panel.boxes * sharers * box_lines * line_bytes;
  return panel;
}

FUNCTION Panel panel_of_a(const Sizes sizes, GLOBAL const uchar* maps, const Piece piece) {
  Panel panel = panel_of(maps + A_MAP * TENSOR_MAP_BYTES, sizes.a_tensor, sizes.a_edge_lines,
                         A_ALONG_ROWS, TILE_M, piece.first_row, groups_across(sizes), LINE_BYTES);
  // An input that serves the whole batch is one matrix. A split a has two for each, high and low.
  panel.matrix =
      sizes.a_tensor.matrices > 1 + THREE_TF32 ? piece.work.matrix * (1 + THREE_TF32) : 0;
  panel.policy = cache_policy(sizes.a_is_read_once);
  return panel;
}

FUNCTION Panel panel_of_b(const Sizes sizes, GLOBAL const uchar* maps, const Piece piece) {
  Panel panel = panel_of(maps + B_MAP * TENSOR_MAP_BYTES, sizes.b_tensor, sizes.b_edge_lines,
                         B_ALONG_ROWS, TILE_N, piece.first_col, groups_down(sizes), B_LINE_BYTES);
  panel.matrix = sizes.b_tensor.matrices > 1 ? piece.work.matrix : 0;
  panel.policy = cache_policy(sizes.b_is_read_once);
  return panel;
}

// Without a `stage` and its barrier, the step only goes to L2.
FUNCTION void load_step(const Panel panel, bool is_a, int k, bool has_stage, uint stage,
                        uint barrier) {
  if (DECODES && !is_a) k = code_offset_of(k) & ~15u;
#pragma unroll
  for (int row = 0; row < LARGER(TILE_M, TILE_N); row += LINE_K) {
    if (row >= (!panel.along_rows ? 1 : is_a ? TILE_M : TILE_N)) continue;
    if ((row > 0 || CLUSTER_SIZE > 1) && row / LINE_K >= panel.boxes) continue;
    const int position = panel.along_rows ? panel.first_row + row : k;
    const int line = (panel.along_rows ? k : panel.first_row) + panel.own_line;
    if (has_stage) {
      load_box(stage + (row + panel.own_line) * panel.line_bytes, panel.map, position, line,
               panel.matrix, panel.policy, barrier, panel.is_shared);
    } else {
      prefetch_box(panel.map, position, line, panel.matrix);
    }
  }
}

// Keeps memory busy while the earlier kernel ends. L2 never keeps a stale copy of what that writes.
FUNCTION void prefetch_first_steps(const Sizes sizes, GLOBAL const uchar* maps, bool is_a) {
  Piece piece;
  if (!(is_a ? sizes.a_is_read_once : sizes.b_is_read_once) || !find_piece(sizes, 0, &piece))
    return;
  const Depth depth = depth_of_piece(sizes, piece, sizes.k);
  const Panel panel = is_a ? panel_of_a(sizes, maps, piece) : panel_of_b(sizes, maps, piece);
  const int end = depth.first + min(depth.count, (Index)sizes.prefetched_depth);
#pragma unroll 1
  for (int k = depth.first; k < end; k += TILE_K) {
    load_step(panel, is_a, k, false, 0, 0);
  }
}

FUNCTION void load_steps(const SharedLayout layout, Panel panel, bool is_a, bool is_shared,
                         const Depth depth, RingPosition* position) {
  panel.is_shared = is_shared;  // As a constant.
  Panel low_parts = panel;
  ++low_parts.matrix;
  const bool has_low_parts = is_a && THREE_TF32;
  const int lines = is_a ? TILE_K / LINE_K : 1;  // Of each row.
#pragma unroll 1
  for (int k = depth.first; k < depth.first + depth.count; k += TILE_K) {
    const uint stage = layout.stages + position->stage * STAGE_BYTES + (is_a ? 0 : B_IN_STAGE);
    const uint filled = layout.filled + 8 * position->stage;
    await_barrier(layout.emptied + 8 * position->stage, position->lap ^ 1);
    expect_bytes(filled, panel.step_bytes * lines * (1 + has_low_parts));
#pragma unroll
    for (int i = 0; i < TILE_K / LINE_K; ++i) {
      if (i < lines) load_step(panel, is_a, k + i * LINE_K, true, stage + i * A_BYTES, filled);
    }
    if (has_low_parts) load_step(low_parts, is_a, k, true, stage + A_BYTES, filled);
    advance(position);
  }
}

FUNCTION void produce(const Sizes sizes, const SharedLayout layout, GLOBAL const uchar* maps,
                      bool is_a, const Piece piece, const Depth depth, RingPosition* position) {
  const Panel panel = is_a ? panel_of_a(sizes, maps, piece) : panel_of_b(sizes, maps, piece);
  if (panel.is_shared) load_steps(layout, panel, is_a, true, depth, position);
  if (!panel.is_shared) load_steps(layout, panel, is_a, false, depth, position);
}

// A group's barriers must outlive its partner's last arrival at them.
FUNCTION void await_last_releases(const SharedLayout layout, RingPosition position) {
#pragma unroll 1
  for (int i = 0; i < STAGES; ++i) {
    await_barrier(layout.emptied + 8 * position.stage, position.lap ^ 1);
    advance(&position);
  }
}
