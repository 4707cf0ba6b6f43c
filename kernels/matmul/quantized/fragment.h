// Decodes one run of 16 lines from local memory, into the registers that NVIDIA's matrix
// instructions take as their first factor. Lane 4 * g + t works on lines g and g + 8.

#define CODES LOCAL
#include "matmul/quantized/runs.h"
#include "matmul/quantized/pairs.h"

typedef struct {
  uint words[2][4];  // For each 16 values of k.
  float scales[2], minima[2];
} Decoded;

// A block of mxfp4 has an odd number of bytes.
FUNCTION uint two_codes_at(LOCAL const uchar* codes, int run) {
  if (CODE_TYPE == MXFP4 && run % 2 == 0) return codes[0] | codes[1] << 8;
  return *(LOCAL const ushort*)codes;
}

// `line` is the lane's first, at an even address. `run` is a constant. Eight lines meet in no bank
// if their pitch is an odd multiple of 16 bytes.
FUNCTION Decoded decode_run(LOCAL const uchar* line, int pitch, int run) {
  Decoded decoded;
#pragma unroll
  for (int own = 0; own < 2; ++own) {
    const Run found = run_in(line + 8 * own * pitch, run);
    decoded.scales[own] = found.scale;
    decoded.minima[own] = found.minimum;
#pragma unroll
    for (int k_step = 0; k_step < 2; ++k_step) {
      LOCAL const uchar* codes = found.codes + item_index() % 4 * 2 + k_step * 16 % CODE_BYTES;
      const uint word = interleaved(two_codes_at(codes, run), two_codes_at(codes + 8, run));
      const uint shift = PAIRS_VALUES ? 4 * k_step : found.shift;
      decoded.words[k_step][own] = pair_in(word >> shift);
      decoded.words[k_step][2 + own] = pair_in(word >> (shift + 8));
    }
  }
  return decoded;
}
