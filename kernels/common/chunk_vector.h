// A Chunk as one vector, with the functions of chunk_union.h. Mesa would keep a union in memory.

typedef uint4 Chunk;
#define VECTOR_OF(chunk) (chunk)

FUNCTION uint word_in(Chunk chunk, int i) {
  return i % 4 == 0 ? chunk.x : i % 4 == 1 ? chunk.y : i % 4 == 2 ? chunk.z : chunk.w;
}
FUNCTION Chunk with_word(Chunk chunk, int i, uint word) {
  return (int4)(0, 1, 2, 3) == i % 4 ? (uint4)word : chunk;
}

FUNCTION uint2 half_of(Chunk chunk) { return chunk.lo; }
FUNCTION Chunk with_half(Chunk chunk, uint2 words) {
  chunk.lo = words;
  return chunk;
}

#if IS_DOUBLE
FUNCTION Real real_in(Chunk chunk, int i) {
  return as_double((uint2)(word_in(chunk, 2 * i), word_in(chunk, 2 * i + 1)));
}
FUNCTION Chunk with_real(Chunk chunk, int i, Real x) {
  return with_word(with_word(chunk, 2 * i, as_uint2(x).x), 2 * i + 1, as_uint2(x).y);
}
#elif VALUE_TYPE == I32
FUNCTION Real real_in(Chunk chunk, int i) { return word_in(chunk, i); }
FUNCTION Chunk with_real(Chunk chunk, int i, Real x) { return with_word(chunk, i, x); }
#elif !IS_INTEGER
FUNCTION Real real_in(Chunk chunk, int i) { return as_float(word_in(chunk, i)); }
FUNCTION Chunk with_real(Chunk chunk, int i, Real x) { return with_word(chunk, i, as_uint(x)); }
#endif

FUNCTION Value whole_value_in(Chunk chunk, int i) {
  return IS_COMPLEX ? from_parts(real_in(chunk, 2 * i), real_in(chunk, 2 * i + 1))
                    : from_real(real_in(chunk, i));
}
FUNCTION Chunk with_whole_value(Chunk chunk, int i, Value x) {
  if (!IS_COMPLEX) return with_real(chunk, i, real_part(x));
  return with_real(with_real(chunk, 2 * i, real_part(x)), 2 * i + 1, imaginary_part(x));
}
