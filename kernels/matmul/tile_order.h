// Numbers the work of a batch of products: matrix by matrix, split by split, tile by tile.

// Returns the quotient, and leaves the remainder in `number`, which is below 2^31. It multiplies,
// which shortens each group's start, and lets NVIDIA's compiler keep the results in registers that
// a warp shares.
FUNCTION uint divide(uint* number, const Divisor divisor) {
  const uint quotient = (ulong)*number * (uint)divisor.multiplier >> (uint)divisor.shift;
  *number -= quotient * (uint)divisor.value;
  return quotient;
}

typedef struct {
  uint matrix, split, tile_m, tile_n;
} Assignment;

// Tiles are taken in bands of several rows, so that neighbours share the cache.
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

FUNCTION Depth depth_of(const Sizes sizes, const Operands operands, const Assignment work) {
  const Index k = depth_of_sums(sizes, operands), k_per_split = sizes.order.k_per_split;
  Depth depth;
  depth.first = min((Index)work.split * k_per_split, k);
  depth.count = min(k_per_split, k - depth.first);
  return depth;
}

// Where a split assignment's m x n matrix of bare sums goes.
FUNCTION GLOBAL Value* partial_of(const Sizes sizes, const Assignment work, GLOBAL Value* scratch) {
  return scratch + (work.matrix * sizes.order.splits.value + work.split) * sizes.m * sizes.n;
}
