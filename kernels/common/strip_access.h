// Strips in an operand of the constant `type`, whose elements lie `stride` apart. Only the first
// `count` are touched; the others read as zero.

FUNCTION Strip read_strip(int type, GLOBAL const void* from, long stride, int count) {
#if STRIPS_ARE_VECTORS
  if (stride == 1 && count == STRIP_WIDTH && HAS_VECTOR_ACCESS(type))
    return load_values(type, from);
#endif
  Value values[STRIP_WIDTH];
  STORE_STRIP(strip_of(zero()), values);
  for (int i = 0; i < count; ++i) values[i] = load_value(type, from, i * stride);
  return LOAD_STRIP(values);
}

FUNCTION void write_strip(int type, Strip strip, GLOBAL void* to, long stride, int count) {
#if STRIPS_ARE_VECTORS
  if (stride == 1 && count == STRIP_WIDTH && HAS_VECTOR_ACCESS(type)) {
    store_values(type, to, strip);
    return;
  }
#endif
  Value values[STRIP_WIDTH];
  STORE_STRIP(strip, values);
  for (int i = 0; i < count; ++i) store_value(type, to, i * stride, values[i]);
}
