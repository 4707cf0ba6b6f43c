// Warpgroup matrix instructions (wgmma). Four warps multiply 64 rows of b's transpose by TILE_M
// rows of a, both in shared memory. With the operands in that order, each work-item's sums come in
// pairs that are neighbours in a column of c.
//
// Lane 4 * g + t of warp w holds, in sums[4 * i + 2 * h + e], row 8 * i + 2 * t + e of column
// 16 * w + 8 * h + g.

#define SUM_COUNT (TILE_M / 2)

#define BOX_LINES 64
#define BOX_BYTES (BOX_LINES * LINE_BYTES)
#define TILE_K (LINE_BYTES / (int)sizeof(Input))
#define K_STEPS 4

// Describes one k-step of an operand that is a row of boxes, each with 64 of its rows.
FUNCTION ulong descriptor_of(uint boxes, bool along_k, int k_step) {
  const uint start = boxes + k_step * (along_k ? LINE_BYTES : BOX_BYTES) / K_STEPS;
  const ulong to_next_box = along_k ? 16 : BOX_BYTES, to_next_eight_lines = 8 * LINE_BYTES;
  const ulong swizzled_by_128 = 1;
  return (start & 0x3ffff) >> 4 | to_next_box >> 4 << 16 | to_next_eight_lines >> 4 << 32 |
         swizzled_by_128 << 62;
}

// Inline assembly must name each register, so the lists are built 32 at a time.
// clang-format off
#define NAMES_0 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, " \
  "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define NAMES_1 "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, " \
  "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define NAMES_2 "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, " \
  "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define NAMES_3 "%96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, " \
  "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"
#define SUMS_4(i) SUM(sums[i]), SUM(sums[i + 1]), SUM(sums[i + 2]), SUM(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_32(i) SUMS_16(i), SUMS_16(i + 16)
// clang-format on

#if TILE_M == 64
#define SUM_NAMES NAMES_0
#define ALL_SUMS SUMS_32(0)
#define FROM_SHARED "%32, %33"
#define FROM_REGISTERS "{%32, %33, %34, %35}, %36"
#elif TILE_M == 128
#define SUM_NAMES NAMES_0 ", " NAMES_1
#define ALL_SUMS SUMS_32(0), SUMS_32(32)
#define FROM_SHARED "%64, %65"
#define FROM_REGISTERS "{%64, %65, %66, %67}, %68"
#elif TILE_M == 192
#define SUM_NAMES NAMES_0 ", " NAMES_1 ", " NAMES_2
#define ALL_SUMS SUMS_32(0), SUMS_32(32), SUMS_32(64)
#define FROM_SHARED "%96, %97"
#define FROM_REGISTERS "{%96, %97, %98, %99}, %100"
#else
#define SUM_NAMES NAMES_0 ", " NAMES_1 ", " NAMES_2 ", " NAMES_3
#define ALL_SUMS SUMS_32(0), SUMS_32(32), SUMS_32(64), SUMS_32(96)
#define FROM_SHARED "%128, %129"
#define FROM_REGISTERS "{%128, %129, %130, %131}, %132"
#endif

#define QUOTED(x) #x
#define TEXT_OF(x) QUOTED(x)
#define TRANSPOSES ", " TEXT_OF(B_ALONG_ROWS) ", " TEXT_OF(A_ALONG_ROWS)

#if INPUT_TYPE == I8
#define SUM "+r"
#else
#define SUM "+f"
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

// Starts adding one k-step's product to the sums.
FUNCTION void start_product(ulong b, ulong a, Value sums[SUM_COUNT]) {
  asm volatile(WGMMA FROM_SHARED ", 1" WGMMA_OPTIONS ";" : ALL_SUMS : "l"(b), "l"(a));
}

#if B_IN_REGISTERS
// Unless it `adds`, the product replaces the sums.
FUNCTION void start_product_from_registers(const uint b[4], ulong a, bool adds,
                                           Value sums[SUM_COUNT]) {
#define START(adds)                                             \
  asm volatile(WGMMA FROM_REGISTERS ", " adds WGMMA_OPTIONS ";" \
               : ALL_SUMS                                       \
               : "r"(b[0]), "r"(b[1]), "r"(b[2]), "r"(b[3]), "l"(a))
  if (adds) START("1");
  if (!adds) START("0");
}
#endif

FUNCTION void await_older_products(void) {
  asm volatile(SM90A "wgmma.wait_group.sync.aligned 1;" ::: "memory");
}

FUNCTION void await_all_products(void) {
  asm volatile(SM90A "wgmma.wait_group.sync.aligned 0;" ::: "memory");
}
