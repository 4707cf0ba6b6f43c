// A warp's asynchronous copies into its own local memory. A strip is 16 rows of one part of a.

#define PART_K (RUNS * RUN)
#define STRIP_BYTES (16 * A_PITCH)
#define B_PITCH (2 * PART_K + 32)
#define ROW_COPIES (PART_BYTES / COPY_BYTES)

// Copies are slow unless they keep their place within 32 bytes, so the pitch is an odd multiple of
// that, and a strip starts at a `phase` of 0 or 16. ldmatrix wants eight lines in eight banks, so
// in every other four lines the two halves of each 32 bytes change places.
FUNCTION int place_of(int line, int pitch, int phase, int byte) {
  return line * pitch + ((phase + byte % 32) ^ (line & 4) * 4) + byte / 32 * 32;
}

// A warp's way through a: down the tile's strips, then on to its next part of k.
typedef struct {
  GLOBAL const uchar* a;
  Index first_row, end_row;  // Of the tile.
  Index row, part;
} Cursor;

FUNCTION void advance(Cursor* cursor) {
  cursor->row += 16;
  if (cursor->row < cursor->end_row) return;
  cursor->row = cursor->first_row;
  cursor->part += WARPS;
}

typedef struct {
  GLOBAL const uchar* start;
  Index rows, bytes;  // From there to a's edges.
} Strip;

FUNCTION Strip strip_at(const Sizes sizes, const Cursor cursor) {
  const Index byte = cursor.part * PART_BYTES;
  Strip strip;
  strip.start = cursor.a + (cursor.row * (Index)sizes.a.row_stride + byte);
  strip.rows = (Index)sizes.m - cursor.row;
  strip.bytes = (Index)sizes.row_bytes - byte;
  return strip;
}

// Brings it into L2. Two lanes ask for each row.
FUNCTION void prefetch(const Sizes sizes, const Strip strip) {
#if PTX_ARCHITECTURE
#pragma unroll
  for (int first = 0; first < PART_BYTES; first += 256) {
    const int row = own_lane() / 2, byte = first + own_lane() % 2 * 128;
    if (row < strip.rows && byte < min(strip.bytes, (Index)PART_BYTES))
      asm volatile(
          "prefetch.global.L2 [%0];" ::"l"(strip.start + (row * (Index)sizes.a.row_stride + byte)));
  }
#endif
}

// Zeros stand past a's edges. A row takes an even number of lanes, so that pairs share a sector.
FUNCTION void copy_rows(const Sizes sizes, const Strip strip, int phase, uint lane, bool is_whole,
                        LOCAL uchar* to) {
  const uint lanes = ROW_COPIES + (COPY_BYTES == 16 && ROW_COPIES % 2);
#pragma unroll
  for (int i = 0; i < (16 * lanes + 31) / 32; ++i) {
    const int row = (32 * i + lane) / lanes, placed = (32 * i + lane) % lanes * COPY_BYTES;
    const int byte = placed - phase;
    copy_async((LOCAL Input*)(to + place_of(row, A_PITCH, 0, placed)),
               (GLOBAL const Input*)(strip.start + (row * (Index)sizes.a.row_stride + byte)),
               COPY_BYTES, row < 16 && byte >= 0 && byte < PART_BYTES,
               is_whole || (row < strip.rows && byte < strip.bytes));
  }
}

FUNCTION void copy_strip(const Sizes sizes, const Strip strip, int phase, LOCAL uchar* to) {
  if (strip.rows >= 16 && strip.bytes >= PART_BYTES)
    return copy_rows(sizes, strip, phase, own_lane(), true, to);
  uint lane = own_lane();
#if PTX_ARCHITECTURE
  if (strip.bytes <= 0) return;
  // Without this, the compiler would keep each copy's row and byte in registers.
  asm volatile("" : "+r"(lane));
#endif
  copy_rows(sizes, strip, phase, lane, false, to);
}

// Zeros stand past k, and anything past the last column.
FUNCTION void copy_columns(const Sizes sizes, const Operands operands, Index part, Index first_col,
                           LOCAL uchar* to) {
  const int lanes = PART_K / 8, k = own_lane() % lanes * 8;
#pragma unroll
  for (int i = 0; i < TILE_N * lanes / 32; ++i) {
    const int line = (32 * i + own_lane()) / lanes;
    copy_async((LOCAL Input*)(to + place_of(line, B_PITCH, 0, 2 * k)),
               operands.b + ((first_col + line) * (Index)sizes.b.col_stride + part * PART_K + k),
               16, first_col + line < sizes.n, part * PART_K + k < sizes.k);
  }
}
