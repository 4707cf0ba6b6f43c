// Warpgroup matrix instructions (wgmma). Four warps multiply 64 rows of b's transpose by TILE_M
// rows of a, both in shared memory. With the operands in that order, each work-item's sums come in
// pairs that are neighbours in a column of c.
//
// Lane 4 * g + t of warp w holds, in sums[4 * i + 2 * h + e], row 8 * i + 2 * t + e of column
// 16 * w + 8 * h + g.

#include "matmul/sm90/operand_lists.h"

#define SUM_COUNT (TILE_M / 2)
#define TILE_N (64 * CONSUMERS)
#define CONSUMER_WARPS (4 * CONSUMERS)

#define BOX_LINES 64
#define BOX_BYTES (BOX_LINES * LINE_BYTES)
#define LINE_K (LINE_BYTES / (int)sizeof(Input))  // A step is TILE_K deep, in one line or more.
#define K_STEPS 4

// Describes one k-step of an operand that is a row of boxes, each with up to 64 of its rows.
FUNCTION ulong descriptor_of(uint boxes, bool along_k, int k_step) {
  const uint to_next_box = along_k ? 16 : BOX_BYTES, to_next_eight_lines = 8 * LINE_BYTES;
  const uint swizzled_by_128 = 1;
  const uint first = (boxes & 0x3ffff) >> 4 | to_next_box >> 4 << 16;
  const uint low = first + (k_step * (along_k ? LINE_BYTES : BOX_BYTES) / K_STEPS >> 4);
  return low | (ulong)(to_next_eight_lines >> 4 | swizzled_by_128 << 30) << 32;
}

#define QUOTED(x) #x
#define TEXT_OF(x) QUOTED(x)
#if B_IN_REGISTERS
#define TRANSPOSES ", " TEXT_OF(A_ALONG_ROWS)
#else
#define TRANSPOSES ", " TEXT_OF(B_ALONG_ROWS) ", " TEXT_OF(A_ALONG_ROWS)
#endif

#if INPUT_TYPE == F16
#define WGMMA_TYPES "k16.f32.f16.f16"
#define WGMMA_OPTIONS ", 1, 1" TRANSPOSES
#elif INPUT_TYPE == BF16
#define WGMMA_TYPES "k16.f32.bf16.bf16"
#define WGMMA_OPTIONS ", 1, 1" TRANSPOSES
#elif INPUT_TYPE == F32
#define WGMMA_TYPES "k8.f32.tf32.tf32"
#define WGMMA_OPTIONS ", 1, 1"
#elif IS_FP8(INPUT_TYPE)
#define FP8_NAME_9 ".e4m3"
#define FP8_NAME_10 ".e5m2"
#define WGMMA_TYPES "k32.f32" JOINED(FP8_NAME_, CODE_TYPE) JOINED(FP8_NAME_, INPUT_TYPE)
#define WGMMA_OPTIONS ", 1, 1"
#else
#define WGMMA_TYPES "k32.s32.s8.s8"
#define WGMMA_OPTIONS ""
#endif

// Keeps the compiler from moving its own uses of the sums past this point.
FUNCTION void pin_sums(Value sums[SUM_COUNT]) { asm volatile("" : ALL_SUMS::"memory"); }

#define WGMMA \
  SM90A "wgmma.mma_async.sync.aligned.m64n" TEXT_OF(TILE_M) WGMMA_TYPES " {" SUM_NAMES "}, "

// Products are started between these two, and then complete as one batch.
FUNCTION void open_products(void) { asm volatile(SM90A "wgmma.fence.sync.aligned;" ::: "memory"); }
FUNCTION void close_products(void) {
  asm volatile(SM90A "wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Starts one k-step's product. Unless it `adds`, that replaces the sums.
#if B_IN_REGISTERS
FUNCTION void start_product(const uint b[4], ulong a, bool adds, Value sums[SUM_COUNT]) {
#define START(adds)                                             \
  asm volatile(WGMMA FROM_REGISTERS ", " adds WGMMA_OPTIONS ";" \
               : ALL_SUMS                                       \
               : "r"(b[0]), "r"(b[1]), "r"(b[2]), "r"(b[3]), "l"(a))
#else
FUNCTION void start_product(ulong b, ulong a, bool adds, Value sums[SUM_COUNT]) {
#define START(adds) \
  asm volatile(WGMMA FROM_SHARED ", " adds WGMMA_OPTIONS ";" : ALL_SUMS : "l"(b), "l"(a))
#endif
  if (adds) START("1");
  if (!adds) START("0");
}

FUNCTION void await_older_products(void) {
  asm volatile(SM90A "wgmma.wait_group.sync.aligned 1;" ::: "memory");
}

FUNCTION void await_all_products(void) {
  asm volatile(SM90A "wgmma.wait_group.sync.aligned 0;" ::: "memory");
}
