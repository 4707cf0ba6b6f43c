// Numbers the work of a batch of products: matrix by matrix, split by split, tile by tile.

// Division as a multiplication, for numbers below 2^31. It shortens each group's start, and lets
// NVIDIA's compiler keep the results in registers that a warp shares.
typedef struct {
  long value, multiplier, shift;
} Divisor;

// Returns the quotient, and leaves the remainder in `number`.
FUNCTION uint divide(uint* number, const Divisor divisor) {
  const uint quotient = (ulong)*number * (uint)divisor.multiplier >> (uint)divisor.shift;
  *number -= quotient * (uint)divisor.value;
  return quotient;
}

// Tiles are taken in bands of several rows, so that neighbours share the cache.
typedef struct {
  Divisor tiles, band_tiles, band_rows, last_band_rows, splits;
  long last_band, k_per_split;
} TileOrder;

typedef struct {
  uint matrix, split, tile_m, tile_n;
} Assignment;

FUNCTION Assignment assignment_at(const TileOrder order, uint index) {
  Assignment work;
  work.split = divide(&index, order.tiles);
  work.matrix = divide(&work.split, order.splits);
  const uint band = divide(&index, order.band_tiles);
  work.tile_n = band == (uint)order.last_band ? divide(&index, order.last_band_rows)
                                              : divide(&index, order.band_rows);
  work.tile_m = band * (uint)order.band_rows.value + index;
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
  return scratch + (work.matrix * order.splits.value + work.split) * sizes.m * sizes.n;
}
