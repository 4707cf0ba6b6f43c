// A Chunk as a union of its views, which most compilers keep in registers and handle best.

typedef union {
  uint4 bytes16;
  uint2 bytes8;
  uint words[4];
  Value values[MAX_CHUNK_VALUES];
} Chunk;
#define VECTOR_OF(chunk) (chunk).bytes16

FUNCTION uint word_in(Chunk chunk, int i) { return chunk.words[i % 4]; }
FUNCTION Chunk with_word(Chunk chunk, int i, uint word) {
  chunk.words[i % 4] = word;
  return chunk;
}

FUNCTION uint2 half_of(Chunk chunk) { return chunk.bytes8; }
FUNCTION Chunk with_half(Chunk chunk, uint2 words) {
  chunk.bytes8 = words;
  return chunk;
}

FUNCTION Value whole_value_in(Chunk chunk, int i) { return chunk.values[i % MAX_CHUNK_VALUES]; }
FUNCTION Chunk with_whole_value(Chunk chunk, int i, Value x) {
  chunk.values[i % MAX_CHUNK_VALUES] = x;
  return chunk;
}
