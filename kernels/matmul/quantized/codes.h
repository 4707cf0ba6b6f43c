// A GPU's loads of a's codes from global memory.

#include "matmul/quantized/factors.h"

// The 16 bytes of the run's first or second 16 values, with their codes in the lowest bits.
FUNCTION void load_half_run(const Sizes sizes, const Run run, Index index, int second,
                            uint words[4]) {
  GLOBAL const uchar* codes = run.codes + (PAIRS_VALUES ? 0 : 16 * second);
  Chunk chunk = zero_chunk();
#pragma unroll
  for (int w = 0; w < 4; ++w) {
#if A_ACCESS_BYTES >= 4
    const int each = A_ACCESS_BYTES / 4;
    if (w % each == 0) chunk = load_global(codes + 4 * w, A_ACCESS_BYTES);
    words[w] = word_in(chunk, w % each);
#elif A_ACCESS_BYTES == 2
    GLOBAL const ushort* pairs = (GLOBAL const ushort*)codes + 2 * w;
    words[w] = pairs[0] | (uint)pairs[1] << 16;
#else
    words[w] = 0;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const uint code = A_ACCESS_BYTES == 1
                            ? codes[4 * w + i]
                            : gathered_code(sizes, run, index, 16 * second + 4 * w + i);
      words[w] |= code << 8 * i;
    }
#endif
    words[w] >>= PAIRS_VALUES ? 4 * second : run.shift;
  }
}
