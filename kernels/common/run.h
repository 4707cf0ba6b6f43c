// Runs of RUN elements along a line of an operand. Each `type` and `access` is a constant.

// As Access on the host.
#define STRIDED 0
#define ADJACENT 1  // A CPU's compiler joins such accesses, at any alignment.
#define CHUNKED 2   // One aligned access.
#define REPEATED 3  // The stride is 0.

FUNCTION long stride_for(int access, long stride) {
  return access == STRIDED ? stride : access != REPEATED;
}

#ifdef RUN

FUNCTION void load_run(int type, int access, GLOBAL const void* from, long stride, Value run[RUN]) {
  Chunk chunk;
  if (access == CHUNKED) chunk = load_global(from, RUN * BYTES_OF(type));
#pragma unroll
  for (int i = 0; i < RUN; ++i) {
    run[i] = access == CHUNKED ? value_in(type, chunk, i)
                               : load_value(type, from, i * stride_for(access, stride));
  }
}

FUNCTION void store_run(int type, int access, GLOBAL void* to, long stride, const Value run[RUN]) {
  Chunk chunk = zero_chunk();
#pragma unroll
  for (int i = 0; i < RUN; ++i) {
    if (access != CHUNKED) store_value(type, to, i * stride_for(access, stride), run[i]);
    if (access == CHUNKED) chunk = with_value(type, chunk, i, run[i]);
  }
  if (access == CHUNKED) store_global(to, chunk, RUN * BYTES_OF(type));
}

#endif
