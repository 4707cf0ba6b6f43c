// Strips in an operand, whose elements lie `stride` apart. Only the first `count` are touched; the
// others read as zero.

FUNCTION Strip read_strip(GLOBAL const Input* from, long stride, int count) {
#if STRIP_WIDTH > 1
  if (stride == 1 && count == STRIP_WIDTH) return load_inputs(from);
#endif
  Value values[STRIP_WIDTH];
  STORE_STRIP(strip_of(zero()), values);
  for (int i = 0; i < count; ++i) values[i] = from_input(from[i * stride]);
  return LOAD_STRIP(values);
}

FUNCTION Strip read_output_strip(GLOBAL const Output* from, long stride, int count) {
#if STRIP_WIDTH > 1
  if (stride == 1 && count == STRIP_WIDTH) return load_outputs(from);
#endif
  Value values[STRIP_WIDTH];
  STORE_STRIP(strip_of(zero()), values);
  for (int i = 0; i < count; ++i) values[i] = from_output(from[i * stride]);
  return LOAD_STRIP(values);
}

FUNCTION void write_strip(Strip strip, GLOBAL Output* to, long stride, int count) {
#if STRIP_WIDTH > 1
  if (stride == 1 && count == STRIP_WIDTH) {
    store_outputs(to, strip);
    return;
  }
#endif
  Value values[STRIP_WIDTH];
  STORE_STRIP(strip, values);
  for (int i = 0; i < count; ++i) to[i * stride] = to_output(values[i]);
}
