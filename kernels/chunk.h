// Accesses of up to 16 bytes. Each `bytes` is a constant, so that one branch remains.

typedef union {
  uint4 bytes16;
  uint2 bytes8;
  uint bytes4;
  ushort bytes2;
  uchar bytes1;
  Input inputs[16 / sizeof(Input)];
  Output outputs[16 / sizeof(Output)];
  Value values[16 / sizeof(Value)];
} Chunk;

#define MAX_CHUNK_INPUTS ((int)(16 / sizeof(Input)))
#define MAX_CHUNK_VALUES ((int)(16 / sizeof(Value)))

FUNCTION Chunk zero_chunk(void) {
  Chunk chunk;
  chunk.bytes16.x = chunk.bytes16.y = chunk.bytes16.z = chunk.bytes16.w = 0;
  return chunk;
}

FUNCTION Chunk load_global(GLOBAL const void* from, int bytes) {
  Chunk chunk;
  if (bytes == 16) chunk.bytes16 = *(GLOBAL const uint4*)from;
  if (bytes == 8) chunk.bytes8 = *(GLOBAL const uint2*)from;
  if (bytes == 4) chunk.bytes4 = *(GLOBAL const uint*)from;
  if (bytes == 2) chunk.bytes2 = *(GLOBAL const ushort*)from;
  if (bytes == 1) chunk.bytes1 = *(GLOBAL const uchar*)from;
  return chunk;
}

FUNCTION Chunk load_local(LOCAL const void* from, int bytes) {
  Chunk chunk;
  if (bytes == 16) chunk.bytes16 = *(LOCAL const uint4*)from;
  if (bytes == 8) chunk.bytes8 = *(LOCAL const uint2*)from;
  if (bytes == 4) chunk.bytes4 = *(LOCAL const uint*)from;
  if (bytes == 2) chunk.bytes2 = *(LOCAL const ushort*)from;
  if (bytes == 1) chunk.bytes1 = *(LOCAL const uchar*)from;
  return chunk;
}

FUNCTION void store_global(GLOBAL void* to, Chunk chunk, int bytes) {
  if (bytes == 16) *(GLOBAL uint4*)to = chunk.bytes16;
  if (bytes == 8) *(GLOBAL uint2*)to = chunk.bytes8;
  if (bytes == 4) *(GLOBAL uint*)to = chunk.bytes4;
  if (bytes == 2) *(GLOBAL ushort*)to = chunk.bytes2;
  if (bytes == 1) *(GLOBAL uchar*)to = chunk.bytes1;
}

FUNCTION void store_local(LOCAL void* to, Chunk chunk, int bytes) {
  if (bytes == 16) *(LOCAL uint4*)to = chunk.bytes16;
  if (bytes == 8) *(LOCAL uint2*)to = chunk.bytes8;
  if (bytes == 4) *(LOCAL uint*)to = chunk.bytes4;
  if (bytes == 2) *(LOCAL ushort*)to = chunk.bytes2;
  if (bytes == 1) *(LOCAL uchar*)to = chunk.bytes1;
}
