// Runs of RUN elements along a line of an operand; mirrors families/streaming.hpp.

// As Access on the host.
#define STRIDED 0
#define ADJACENT 1  // A CPU's compiler joins such accesses, at any alignment.
#define CHUNKED 2   // One aligned access.
#define REPEATED 3  // The stride is 0.

FUNCTION long stride_for(int access, long stride) {
  return access == STRIDED ? stride : access != REPEATED;
}

FUNCTION void load_run(int access, GLOBAL const Input* from, long stride, Value run[RUN]) {
  Chunk chunk;
  if (access == CHUNKED) chunk = load_global(from, RUN * sizeof(Input));
#pragma unroll
  for (int i = 0; i < RUN; ++i) {
    run[i] = from_input(access == CHUNKED ? input_in(chunk, i % MAX_CHUNK_INPUTS)
                                          : from[i * stride_for(access, stride)]);
  }
}

FUNCTION void load_output_run(int access, GLOBAL const Output* from, long stride, Value run[RUN]) {
  Chunk chunk;
  if (access == CHUNKED) chunk = load_global(from, RUN * sizeof(Output));
#pragma unroll
  for (int i = 0; i < RUN; ++i) {
    run[i] = access == CHUNKED ? output_in(chunk, i % (16 / sizeof(Output)))
                               : from_output(from[i * stride_for(access, stride)]);
  }
}

FUNCTION void store_run(int access, GLOBAL Output* to, long stride, const Value run[RUN]) {
  Chunk chunk = zero_chunk();
#pragma unroll
  for (int i = 0; i < RUN; ++i) {
    if (access != CHUNKED) to[i * stride_for(access, stride)] = to_output(run[i]);
#if NARROW_OUTPUT
    chunk.words[i / 2 % 4] |= (uint)to_output(run[i]) << i % 2 * 16;
#else
    chunk.values[i % MAX_CHUNK_VALUES] = run[i];
#endif
  }
  if (access == CHUNKED) store_global(to, chunk, RUN * sizeof(Output));
}
