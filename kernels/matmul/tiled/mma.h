// NVIDIA's warp-wide matrix instructions, and their emulation.
//
// mma.sync multiplies a 16 x ATOM_K matrix by an ATOM_K x 8 one. Both come as 8 x 4 blocks of
// words, where lane 4 * g + t holds word t of row g, and a word packs WORD_K values along k.

#if MMA_F64
typedef double Word;
typedef double Total;
#define WORD_BYTES 8
#define WORD_K 1
#else
typedef uint Word;
typedef Real Total;
#define WORD_BYTES 4
#define WORD_K (4 / (int)sizeof(Input))
#endif

// In the emulation, each work-item holds the words of its whole warp, and so needs no barrier.
#define LANES_HELD (PTX_ARCHITECTURE ? 1 : 32)

typedef struct {
  Word of_lane[LANES_HELD];
} Block;

FUNCTION int own_lane(void) { return item_index() % 32; }
FUNCTION int held_lane(int held) { return PTX_ARCHITECTURE ? own_lane() : held; }

#if PTX_ARCHITECTURE

FUNCTION uint round_to_tf32(float value) {
  uint bits;
#if PTX_ARCHITECTURE >= 90
  asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));  // One instruction, not three.
#else
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
#endif
  return bits;
}

// ldmatrix. Lanes 8 * q to 8 * q + 7 point at the eight 16-byte lines of blocks[q].
FUNCTION void load_blocks(LOCAL const Input* const* lines, int count, bool transpose,
                          Block* blocks) {
#if WORD_BYTES == 4
  const uint from = shared_address(lines[0]);
  uint w[4] = {0, 0, 0, 0};
#define LOAD_TWO(shape)                                                         \
  asm volatile("ldmatrix.sync.aligned.m8n8" shape ".shared.b16 {%0, %1}, [%2];" \
               : "=r"(w[0]), "=r"(w[1])                                         \
               : "r"(from))
#define LOAD_FOUR(shape)                                                                \
  asm volatile("ldmatrix.sync.aligned.m8n8" shape ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(w[0]), "=r"(w[1]), "=r"(w[2]), "=r"(w[3])                         \
               : "r"(from))
  if (count == 2 && !transpose) LOAD_TWO(".x2");
  if (count == 2 && transpose) LOAD_TWO(".x2.trans");
  if (count == 4 && !transpose) LOAD_FOUR(".x4");
  if (count == 4 && transpose) LOAD_FOUR(".x4.trans");
#pragma unroll
  for (int q = 0; q < 4; ++q) blocks[q].of_lane[0] = w[q];
#endif
}

// `a` holds the blocks of rows 0-7 and 8-15 for the first half of k, then for the second. Lane
// 4 * g + t sums rows g (d[0], d[1]) and g + 8 (d[2], d[3]) of columns 2 * t and 2 * t + 1.
FUNCTION void matrix_multiply_add(const Block* a, const Block* b, Total* d) {
#define MMA(shape, sum, word)                                                                      \
  asm("mma.sync.aligned." shape " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : sum(d[0]), sum(d[1]), sum(d[2]), sum(d[3])                                                 \
      : word(a[0].of_lane[0]), word(a[1].of_lane[0]), word(a[2].of_lane[0]),                       \
        word(a[3].of_lane[0]), word(b[0].of_lane[0]), word(b[1].of_lane[0]))
#if MMA_F16
  MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f", "r");
#elif MMA_BF16
  MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "+f", "r");
#elif MMA_TF32
  MMA("m16n8k8.row.col.f32.tf32.tf32.f32", "+f", "r");
#elif MMA_I8
  MMA("m16n8k32.row.col.s32.s8.s8.s32", "+r", "r");
#elif PTX_ARCHITECTURE >= 90
  MMA("m16n8k8.row.col.f64.f64.f64.f64", "+d", "d");
#else
#pragma unroll
  for (int q = 0; q < 4; ++q) {  // Before Hopper, f64 has only the 8 x 8 x 4 shape.
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(d[q % 2 * 2]), "+d"(d[q % 2 * 2 + 1])
        : "d"(a[q].of_lane[0]), "d"(b[q / 2].of_lane[0]));
  }
#endif
}

#else

FUNCTION uint round_to_tf32(float value) {
  return value != value ? 0x7fffe000 : (bits_of_float(value) + 0x1000) & 0xffffe000;
}

FUNCTION void load_blocks(LOCAL const Input* const* lines, int count, bool transpose,
                          Block* blocks) {
  for (int index = 0; index < 32 * count; ++index) {
    const int q = index / 32, g = index % 32 / 4, t = index % 4;
    LOCAL const Input* const* own = lines + 8 * q;
    blocks[q].of_lane[index % 32] = transpose
                                        ? ((LOCAL const ushort*)own[2 * t])[g] |
                                              (uint)((LOCAL const ushort*)own[2 * t + 1])[g] << 16
                                        : ((LOCAL const uint*)own[g])[t];
  }
}

FUNCTION Total element_of(const Block* block, int row, int k) {
  const Word word = block->of_lane[4 * row + k / WORD_K];
#if WORD_BYTES == 8
  return word;
#elif INPUT_TYPE == F32
  return float_from_bits(word & 0xffffe000);
#else
  return from_input((Input)(word >> k % WORD_K * 8 * sizeof(Input)));
#endif
}

// A real call, since inlining it at every use makes builds slow.
static __attribute__((noinline)) void multiply_add_in_lane(int lane, const Block* a, const Block* b,
                                                           Total* d) {
  const int g = lane / 4, t = lane % 4;
  for (int index = 0; index < 4 * ATOM_K; ++index) {
    const int i = index % 4, part = index / 4 / (ATOM_K / 2), k = index / 4 % (ATOM_K / 2);
    d[i] += element_of(&a[2 * part + i / 2], g, k) * element_of(&b[part], 2 * t + i % 2, k);
  }
}

FUNCTION void matrix_multiply_add(const Block* a, const Block* b, Total* d) {
  multiply_add_in_lane(own_lane(), a, b, d);
}

#endif
