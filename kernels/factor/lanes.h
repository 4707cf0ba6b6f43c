// The best of the candidates of LANES items in a row, which each of them gets. Only its place
// counts. A barrier comes between any two calls, where `exchange` is used.

#define USES_EXCHANGE (!PTX_ARCHITECTURE)

#if PTX_ARCHITECTURE >= 80 && LANES == 32
// A warp finds the largest of its words in one instruction.
FUNCTION int largest_of_warp(int word) {
  asm volatile("redux.sync.max.s32 %0, %0, 0xffffffff;" : "+r"(word));
  return word;
}

FUNCTION int best_place_of_lanes(Candidate own, LOCAL Candidate* exchange) {
  const Chunk size = with_whole_value(zero_chunk(), 0, from_real(own.size));
  // As signed integers, these words are in the order of the sizes.
  const int bits = word_in(size, IS_DOUBLE), high = bits < 0 ? bits ^ 0x7fffffff : bits;
  bool is_best = high == largest_of_warp(high);
#if IS_DOUBLE
  const int low = (is_best ? word_in(size, 0) : 0) ^ 0x80000000;
  is_best &= low == largest_of_warp(low);
#endif
  return -largest_of_warp(is_best ? -own.place : -0x7fffffff);
}

#elif PTX_ARCHITECTURE
FUNCTION uint word_of_lane(uint word, int mask) {
  asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(word) : "r"(mask));
  return word;
}

FUNCTION int best_place_of_lanes(Candidate own, LOCAL Candidate* exchange) {
#pragma unroll
  for (int mask = 1; mask < LANES; mask *= 2) {
    Chunk chunk = with_whole_value(zero_chunk(), 0, from_real(own.size));
#pragma unroll
    for (int w = 0; w < (int)sizeof(Real) / 4; ++w) {
      chunk = with_word(chunk, w, word_of_lane(word_in(chunk, w), mask));
    }
    Candidate other;
    other.size = real_part(whole_value_in(chunk, 0));
    other.place = word_of_lane(own.place, mask);
    own = better(own, other);
  }
  return own.place;
}

#else
FUNCTION int best_place_of_lanes(Candidate own, LOCAL Candidate* exchange) {
  exchange[item_index()] = own;
  group_barrier();
  for (int lane = 0; lane < LANES; ++lane) {
    own = better(own, exchange[item_index() / LANES * LANES + lane]);
  }
  return own.place;
}
#endif
