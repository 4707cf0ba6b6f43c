// Runs of RUN elements along a line of an operand. Each `type` and `access` is a constant.

FUNCTION bool is_chunked(int type, int access) {
  return access == CHUNKED && (type == VALUE_TYPE || type == F32 || IS_NARROW(type));
}

FUNCTION void load_run(int type, int access, GLOBAL const void* from, long stride, Value run[RUN]) {
  Chunk chunk;
  if (is_chunked(type, access)) chunk = load_global(from, RUN * BYTES_OF(type));
#pragma unroll
  for (int i = 0; i < RUN; ++i) {
    run[i] = is_chunked(type, access) ? value_in(type, chunk, i)
                                      : load_value(type, from, i * stride_for(access, stride));
  }
}

FUNCTION void store_run(int type, int access, GLOBAL void* to, long stride, const Value run[RUN]) {
  Chunk chunk = zero_chunk();
#pragma unroll
  for (int i = 0; i < RUN; ++i) {
    if (!is_chunked(type, access)) store_value(type, to, i * stride_for(access, stride), run[i]);
    if (is_chunked(type, access)) chunk = with_value(type, chunk, i, run[i]);
  }
  if (is_chunked(type, access)) store_global(to, chunk, RUN * BYTES_OF(type));
}

// Of the first `count` elements. The others are loaded as the last of those.
FUNCTION void load_short_run(int type, GLOBAL const void* from, long stride, int count,
                             Value run[RUN]) {
#pragma unroll
  for (int i = 0; i < RUN; ++i) run[i] = load_value(type, from, min(i, count - 1) * stride);
}

FUNCTION void store_short_run(int type, GLOBAL void* to, long stride, int count,
                              const Value run[RUN]) {
#pragma unroll
  for (int i = 0; i < RUN; ++i) {
    if (i < count) store_value(type, to, i * stride, run[i]);
  }
}
