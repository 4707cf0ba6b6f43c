// Accesses of up to 16 bytes. Each `bytes`, `type` and `i` is a constant, so that one branch
// remains.

#define MAX_CHUNK_INPUTS ((int)(16 / sizeof(Input)))
#define MAX_CHUNK_VALUES ((int)(16 / sizeof(Value)))

#if KEEPS_CASTS_IN_MEMORY
#include "common/chunk_vector.h"
#else
#include "common/chunk_union.h"
#endif

FUNCTION Chunk zero_chunk(void) {
  Chunk chunk;
  VECTOR_OF(chunk).x = VECTOR_OF(chunk).y = VECTOR_OF(chunk).z = VECTOR_OF(chunk).w = 0;
  return chunk;
}

// Elements narrower than a word are shifted in and out. As members of a union they would force it
// out of registers.
#if IS_NARROW(INPUT_TYPE) || INPUT_TYPE == I8
FUNCTION Input packed_input_in(uint word, int i) { return (Input)(word >> i * sizeof(Input) * 8); }

// Sets element i, which was zero.
FUNCTION uint with_packed_input(uint word, int i, Input input) {
  return word | (uint)(INPUT_TYPE == I8 ? (uchar)input : input) << i * 8 * sizeof(Input);
}

FUNCTION Input input_in(Chunk chunk, int i) {
  return packed_input_in(word_in(chunk, i * sizeof(Input) / 4), i % (4 / sizeof(Input)));
}
#else
FUNCTION Input input_in(Chunk chunk, int i) { return whole_value_in(chunk, i); }
#endif

// Element i of a chunk of elements of `type`.
FUNCTION Value value_in(int type, Chunk chunk, int i) {
  if (type == VALUE_TYPE) return whole_value_in(chunk, i);
  if (type == F32) return from_real(float_from_bits(word_in(chunk, i)));
  return from_real(widen(type, word_in(chunk, i / 2) >> i % 2 * 16));
}

// Sets that element. One of 16 bits must have been zero.
FUNCTION Chunk with_value(int type, Chunk chunk, int i, Value x) {
  if (type == VALUE_TYPE) return with_whole_value(chunk, i, x);
  if (type == F32) return with_word(chunk, i, bits_of_float(real_part(x)));
  const uint bits = (uint)narrow(type, real_part(x)) << i % 2 * 16;
  return with_word(chunk, i / 2, word_in(chunk, i / 2) | bits);
}

// OpenCL C 1.2 has no pointer that serves both address spaces.
#define DEFINE_ACCESSES(space, SPACE)                                        \
  FUNCTION Chunk load_##space(SPACE const void* from, int bytes) {           \
    Chunk chunk = zero_chunk();                                              \
    if (bytes == 16) VECTOR_OF(chunk) = *(SPACE const uint4*)from;           \
    if (bytes == 8) chunk = with_half(chunk, *(SPACE const uint2*)from);     \
    if (bytes == 4) chunk = with_word(chunk, 0, *(SPACE const uint*)from);   \
    if (bytes == 2) chunk = with_word(chunk, 0, *(SPACE const ushort*)from); \
    if (bytes == 1) chunk = with_word(chunk, 0, *(SPACE const uchar*)from);  \
    return chunk;                                                            \
  }                                                                          \
  FUNCTION void store_##space(SPACE void* to, Chunk chunk, int bytes) {      \
    if (bytes == 16) *(SPACE uint4*)to = VECTOR_OF(chunk);                   \
    if (bytes == 8) *(SPACE uint2*)to = half_of(chunk);                      \
    if (bytes == 4) *(SPACE uint*)to = word_in(chunk, 0);                    \
    if (bytes == 2) *(SPACE ushort*)to = word_in(chunk, 0);                  \
    if (bytes == 1) *(SPACE uchar*)to = word_in(chunk, 0);                   \
  }
DEFINE_ACCESSES(global, GLOBAL)
DEFINE_ACCESSES(local, LOCAL)
