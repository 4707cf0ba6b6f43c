// The part of c that a group computes. Neighbouring groups share their rows of a.
typedef struct {
  long matrix;
  Index row, col;
} Tile;

FUNCTION Tile tile_of(const Sizes sizes, uint group) {
  const uint tiles_m = sizes.tiles_m, tiles_n = sizes.tiles_n;
  Tile tile;
  tile.matrix = group / tiles_n / tiles_m;
  tile.row = (Index)(group / tiles_n % tiles_m) * TILE_M;
  tile.col = (Index)(group % tiles_n) * TILE_N;
  return tile;
}
