// Deals a product out to the clusters, which stay on their multiprocessors and take piece after
// piece. The groups of a cluster take neighbouring tiles, and share the loads of a or of b.
//
// A piece is a whole assignment, but for the tiles of a last wave that would leave units idle.
// Those are cut along k (stream-K): an owner sums the start of k and writes the tile, and the
// clusters left over help with the rest. Owners thus stay level in k, as do helpers, and find in L2
// what their neighbours have loaded.

enum Role { SOLE, OWNER, HELPER };

typedef struct {
  Assignment work;
  enum Role role;
  uint part;  // Which of the helpers' parts this is, or for an owner the first that it awaits.
  int first_row, first_col;  // Of this group's tile.
} Piece;

FUNCTION uint rank_in_cluster(void) { return launched_group_index() % CLUSTER_SIZE; }

// The groups of a cluster along each side of c.
FUNCTION int groups_down(const Sizes sizes) {
  return CLUSTER_SIZE > 1 && sizes.shares_b ? CLUSTER_SIZE : 1;
}
FUNCTION int groups_across(const Sizes sizes) {
  return CLUSTER_SIZE > 1 && !sizes.shares_b ? CLUSTER_SIZE : 1;
}

// Finds the cluster's piece for this turn, if it has one. Helpers are the first clusters and wait
// for nobody, so that the launch ends even where not all groups fit on the device at once.
FUNCTION bool find_piece(const Sizes sizes, uint turn, Piece* piece) {
  const uint cluster = group_index() / CLUSTER_SIZE, helpers = sizes.tail.helpers;
  uint index = cluster + turn * (uint)sizes.clusters;
  piece->role = SOLE;
  piece->part = 0;
  if (index >= (uint)sizes.uncut_assignments) {
    if (C_TRIANGLE != WHOLE || helpers == 0) return false;
    turn -= (uint)sizes.tail.first_turn;
    piece->role = cluster < helpers ? HELPER : OWNER;
    piece->part = cluster < helpers ? cluster + turn * helpers : cluster - helpers;
    const bool owns_one = turn == 0 && piece->part < (uint)sizes.tail.tiles;
    if (cluster < helpers ? piece->part >= (uint)sizes.tail.parts : !owns_one) return false;
    index = (uint)sizes.uncut_assignments + piece->part % (uint)sizes.tail.tiles;
  }
  piece->work = assignment_at(sizes.order, index);
  const int down = groups_down(sizes), across = groups_across(sizes);
  piece->first_row = (piece->work.tile_m * down + (down > 1 ? rank_in_cluster() : 0)) * TILE_M;
  piece->first_col = (piece->work.tile_n * across + (across > 1 ? rank_in_cluster() : 0)) * TILE_N;
  return true;
}

// Whether a cluster's tiles lie wholly outside the triangle of c that is written.
FUNCTION bool is_idle(const Sizes sizes, const Piece piece) {
  const int height = groups_down(sizes) * TILE_M, width = groups_across(sizes) * TILE_N;
  return !writes_any((Index)piece.work.tile_m * height - (Index)piece.work.tile_n * width, height,
                     width);
}

// `k` is the depth of the whole sum.
FUNCTION Depth depth_of_piece(const Sizes sizes, const Piece piece, Index k) {
  Index first = (Index)piece.work.split * (Index)sizes.order.k_per_split;
  Index count = piece.role == OWNER ? sizes.tail.owner_depth : sizes.order.k_per_split;
  if (piece.role == HELPER) {
    count = sizes.tail.helper_depth;
    first = (Index)sizes.tail.owner_depth + piece.part / (uint)sizes.tail.tiles * count;
  }
  Depth depth;
  depth.first = min(first, k);
  depth.count = min(count, k - depth.first);
  return depth;
}
