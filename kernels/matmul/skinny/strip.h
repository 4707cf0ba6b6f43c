// Multiplies a strip in local memory by columns of b in registers.
//
// ldmatrix loads aligned pieces of 16 bytes, and gives bytes 4 * t to 4 * t + 3 of each to lane t
// of every four. Any 16 codes straddle two pieces, but each lane still has four of them. So it
// takes those, and b's values are rotated to match.

#define COL_BLOCKS (TILE_N / 8)
#define PIECES ((PART_BYTES + 31) / 32 * 2)

// Where in a row of the strip a run's scale lies, and the codes of its first or second 16 values.
FUNCTION int header_at(int run) { return CODE_TYPE == Q4_K ? 0 : run * (PART_BYTES / RUNS); }
FUNCTION int codes_at(int run, int second) {
  const int first = CODE_TYPE == Q4_K ? 16 + run / 2 * RUN : header_at(run + 1) - CODE_BYTES;
  return first + (PAIRS_VALUES ? 0 : 16 * second);
}

// The lane's four of the codes from `start` on, in the order 0, 2, 1, 3.
FUNCTION uint codes_of_lane(uint piece, uint next_piece, int start, int lane) {
  uint selector = 0;
#pragma unroll
  for (int i = 0; i < 4; ++i)
    selector |= (i + (lane % 4 * 4 + i < start % 16 ? 4 : 0)) << (i % 2 * 8 + i / 2 * 4);
  return permuted(piece, next_piece, selector);
}

// Four Blocks for each run, as the instructions take them.
typedef struct {
  Block blocks[COL_BLOCKS][RUNS][4];
} Columns;

// Values k and k + 1 of 16, which wrap around.
FUNCTION uint pair_of_b(LOCAL const uchar* values, int lane, int k, bool is_aligned) {
  LOCAL const uchar* first = values + place_of(lane / 4, B_PITCH, 0, 2 * (k & 15));
  LOCAL const uchar* second = values + place_of(lane / 4, B_PITCH, 0, 2 * ((k + 1) & 15));
  return is_aligned ? *(LOCAL const uint*)first
                    : *(LOCAL const ushort*)first | (uint) * (LOCAL const ushort*)second << 16;
}

FUNCTION void load_columns(LOCAL const uchar* from, Columns* columns) {
#pragma unroll
  for (int i = 0; i < COL_BLOCKS * RUNS * 2; ++i) {
    const int block = i / 2 / RUNS, run = i / 2 % RUNS, second = i % 2,
              start = codes_at(run, second);
    LOCAL const uchar* values = from + 8 * block * B_PITCH + 64 * run + 32 * second;
    Block* pairs = columns->blocks[block][run] + 2 * second;
    for (int held = 0; held < LANES_HELD; ++held) {
      const int lane = held_lane(held), k = lane % 4 * 4 - start;
      if (start % 4 == 0) {
        const Chunk both = load_local(values + place_of(lane / 4, B_PITCH, 0, 2 * (k & 15)), 8);
        pairs[0].of_lane[held] = word_in(both, 0);
        pairs[1].of_lane[held] = word_in(both, 1);
        continue;
      }
      // Half of the lanes take their second pair first, which keeps them out of the others' banks.
      const int turn = lane / 16 * 2;
      const uint early = pair_of_b(values, lane, k + turn, start % 2 == 0);
      const uint late = pair_of_b(values, lane, k + 2 - turn, start % 2 == 0);
      pairs[0].of_lane[held] = turn == 0 ? early : late;
      pairs[1].of_lane[held] = turn == 0 ? late : early;
    }
  }
}

// Adds a run's product to four sums, of which each pair has a factor.
FUNCTION void add_run(const Block* a, const Block* b, float first, float second, float sums[4]) {
  float part[4];
  part[0] = part[1] = part[2] = part[3] = 0;
  matrix_multiply_add(a, b, part);
  matrix_multiply_add(a + 4, b + 2, part);
#pragma unroll
  for (int i = 0; i < 4; ++i) sums[i] += (i < 2 ? first : second) * part[i];
}

// `scales` are the call's, for each SCALE_BLOCK of the lane's two rows.
FUNCTION void multiply_strip(LOCAL const uchar* strip, int phase, float scales[RUNS / 4][2],
                             const Columns* b, float sums[COL_BLOCKS][4]) {
  Block pieces[PIECES][2];  // Of the first eight rows and of the others.
#pragma unroll
  for (int piece = 0; piece < PIECES; piece += 2) {
    LOCAL const Input* lines[LANES_HELD];
    for (int held = 0; held < LANES_HELD; ++held) {
      const int lane = held_lane(held);
      lines[held] =
          (LOCAL const Input*)(strip + place_of(lane % 16, A_PITCH, phase, lane & 16) + 16 * piece);
    }
    load_blocks(lines, 16 * piece + 16 < PART_BYTES ? 4 : 2, false, &pieces[0][0] + 2 * piece);
  }
#pragma unroll
  for (int run = 0; run < RUNS; ++run) {
    Run runs[2];
    Block a[8], ones[8];
#pragma unroll
    for (int own = 0; own < 2; ++own) {
      const int header =
          place_of(own_lane() / 4, A_PITCH, phase, header_at(run) & 16) + (header_at(run) & ~16);
      runs[own] = run_in(strip + (header + 8 * own * A_PITCH - header_at(run)), run);
      runs[own].scale *= scales[run / 4][own];
    }
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const int own = i % 2, second = i / 4, start = codes_at(run, second);
      const int nibble = PAIRS_VALUES ? second : runs[own].shift / 4;
      for (int held = 0; held < LANES_HELD; ++held) {
        const uint codes =
            codes_of_lane(pieces[start / 16][own].of_lane[held],
                          pieces[(start + 15) / 16][own].of_lane[held], start, held_lane(held));
        a[i].of_lane[held] = pair_in(codes >> i / 2 % 2 * 8, nibble);
        ones[i].of_lane[held] = ONES;
      }
    }
#pragma unroll
    for (int j = 0; j < COL_BLOCKS; ++j) {
      add_run(a, b->blocks[j][run], runs[0].scale, runs[1].scale, sums[j]);
      // A minimum multiplies the run's sum of b.
      if (CODE_TYPE == Q4_K)
        add_run(ones, b->blocks[j][run], -runs[0].minimum, -runs[1].minimum, sums[j]);
    }
  }
}
