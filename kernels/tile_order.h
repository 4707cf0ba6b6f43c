// Numbers the work of a batch of products: matrix by matrix, split by split, tile by tile.

typedef struct {
  long tiles_m, tiles_n;
  long band;  // Tiles are taken in bands of this many rows, so that neighbours share the cache.
  long splits, k_per_split;
} TileOrder;

typedef struct {
  uint matrix, split, tile_m, tile_n;
} Assignment;

FUNCTION Assignment assignment_at(const TileOrder order, uint index) {
  const uint tiles = (uint)order.tiles_m * (uint)order.tiles_n;
  const uint tile = index % tiles;
  const uint layer = index / tiles;
  const uint band_tiles = (uint)order.band * (uint)order.tiles_n;
  const uint band_start = tile / band_tiles * (uint)order.band;
  const uint band_rows = min((uint)order.band, (uint)order.tiles_m - band_start);

  Assignment work;
  work.matrix = layer / (uint)order.splits;
  work.split = layer % (uint)order.splits;
  work.tile_m = band_start + tile % band_tiles % band_rows;
  work.tile_n = tile % band_tiles / band_rows;
  return work;
}

// The values of k that an assignment sums over.
typedef struct {
  Index first, count;
} Depth;

FUNCTION Depth depth_of(const TileOrder order, const Assignment work, const Product product) {
  Depth depth;
  depth.first = min((Index)work.split * (Index)order.k_per_split, product.k);
  depth.count = min((Index)order.k_per_split, product.k - depth.first);
  return depth;
}

// Where a split assignment's m x n matrix of unscaled sums goes.
FUNCTION GLOBAL Value* partial_of(const TileOrder order, const Assignment work,
                                  const MatMulSizes sizes, GLOBAL Value* scratch) {
  return scratch + (work.matrix * order.splits + work.split) * sizes.m * sizes.n;
}
