// Accesses of up to 16 bytes. Each `bytes` is a constant, so that one branch remains.

typedef union {
  uint4 bytes16;
  uint2 bytes8;
  uint words[4];
  Value values[16 / sizeof(Value)];
} Chunk;

#define MAX_CHUNK_INPUTS ((int)(16 / sizeof(Input)))
#define MAX_CHUNK_VALUES ((int)(16 / sizeof(Value)))

FUNCTION Chunk zero_chunk(void) {
  Chunk chunk;
  chunk.bytes16.x = chunk.bytes16.y = chunk.bytes16.z = chunk.bytes16.w = 0;
  return chunk;
}

// Elements narrower than a word are shifted in and out. As members of the union they would force it
// out of registers.

FUNCTION Input input_in(Chunk chunk, int i) {
#if IS_NARROW(INPUT_TYPE) || INPUT_TYPE == I8
  return (Input)(chunk.words[i * sizeof(Input) / 4] >> i * sizeof(Input) % 4 * 8);
#else
  return chunk.values[i];
#endif
}

// Element i of a chunk of elements of the constant `type`.
FUNCTION Value value_in(int type, Chunk chunk, int i) {
  if (type == VALUE_TYPE) return chunk.values[i % MAX_CHUNK_VALUES];
  if (type == F32) return from_real(float_from_bits(chunk.words[i % 4]));
  return from_real(widen(type, chunk.words[i / 2 % 4] >> i % 2 * 16));
}

// Sets that element, which was zero.
FUNCTION Chunk with_value(int type, Chunk chunk, int i, Value x) {
  if (type == VALUE_TYPE) {
    chunk.values[i % MAX_CHUNK_VALUES] = x;
  } else if (type == F32) {
    chunk.words[i % 4] = bits_of_float(real_part(x));
  } else {
    chunk.words[i / 2 % 4] |= (uint)narrow(type, real_part(x)) << i % 2 * 16;
  }
  return chunk;
}

FUNCTION Chunk load_global(GLOBAL const void* from, int bytes) {
  Chunk chunk;
  if (bytes == 16) chunk.bytes16 = *(GLOBAL const uint4*)from;
  if (bytes == 8) chunk.bytes8 = *(GLOBAL const uint2*)from;
  if (bytes == 4) chunk.words[0] = *(GLOBAL const uint*)from;
  if (bytes == 2) chunk.words[0] = *(GLOBAL const ushort*)from;
  if (bytes == 1) chunk.words[0] = *(GLOBAL const uchar*)from;
  return chunk;
}

FUNCTION Chunk load_local(LOCAL const void* from, int bytes) {
  Chunk chunk;
  if (bytes == 16) chunk.bytes16 = *(LOCAL const uint4*)from;
  if (bytes == 8) chunk.bytes8 = *(LOCAL const uint2*)from;
  if (bytes == 4) chunk.words[0] = *(LOCAL const uint*)from;
  if (bytes == 2) chunk.words[0] = *(LOCAL const ushort*)from;
  if (bytes == 1) chunk.words[0] = *(LOCAL const uchar*)from;
  return chunk;
}

FUNCTION void store_global(GLOBAL void* to, Chunk chunk, int bytes) {
  if (bytes == 16) *(GLOBAL uint4*)to = chunk.bytes16;
  if (bytes == 8) *(GLOBAL uint2*)to = chunk.bytes8;
  if (bytes == 4) *(GLOBAL uint*)to = chunk.words[0];
  if (bytes == 2) *(GLOBAL ushort*)to = chunk.words[0];
  if (bytes == 1) *(GLOBAL uchar*)to = chunk.words[0];
}

FUNCTION void store_local(LOCAL void* to, Chunk chunk, int bytes) {
  if (bytes == 16) *(LOCAL uint4*)to = chunk.bytes16;
  if (bytes == 8) *(LOCAL uint2*)to = chunk.bytes8;
  if (bytes == 4) *(LOCAL uint*)to = chunk.words[0];
  if (bytes == 2) *(LOCAL ushort*)to = chunk.words[0];
  if (bytes == 1) *(LOCAL uchar*)to = chunk.words[0];
}
