// A CPU's vector, of LANES reals, and its way to and from each element type.

#define JOIN_TOKENS(left, right) left##right
#define JOIN(left, right) JOIN_TOKENS(left, right)
#define WIDE(name) JOIN(name, LANES)  // WIDE(vload) is vload8 where LANES is 8.

// A complex element takes two neighbouring lanes.
#define PARTS (IS_COMPLEX ? 2 : 1)
#define VECTOR_ELEMENTS (LANES / PARTS)

#if VALUE_TYPE == F64 || VALUE_TYPE == C64
typedef WIDE(double) Vector;
#else
typedef WIDE(float) Vector;
#endif

// Values is a vector of Value.
#if INPUT_TYPE == I8
typedef WIDE(int) Values;
FUNCTION Values to_values(Vector x) { return WIDE(convert_int)(x); }
#else
typedef Vector Values;
FUNCTION Values to_values(Vector x) { return x; }
#endif

// Halves pass through a variable, since PoCL's vload_half takes their vector to be aligned as a
// whole.
typedef struct __attribute__((packed)) {
  WIDE(ushort) bits;
} UnalignedHalves;

// Each `type` is a constant: Value's, or a 16-bit one that widens to it.
#define HAS_VECTOR_ACCESS(type) ((type) == VALUE_TYPE || (IS_NARROW(type) && VALUE_TYPE == F32))

FUNCTION Values load_values(int type, GLOBAL const void* from) {
#if VALUE_TYPE == F32
#if USES_F16
  if (type == F16) {
    const WIDE(ushort) bits = ((GLOBAL const UnalignedHalves*)from)->bits;
    return WIDE(vload_half)(0, (const half*)&bits);
  }
#endif
  if (type == BF16) {
    return WIDE(as_float)(WIDE(convert_uint)(WIDE(vload)(0, (GLOBAL const ushort*)from)) << 16);
  }
#endif
  return WIDE(vload)(0, (GLOBAL const Real*)from);
}

FUNCTION void store_values(int type, GLOBAL void* to, Values x) {
  if (type == VALUE_TYPE) WIDE(vstore)(x, 0, (GLOBAL Real*)to);
#if VALUE_TYPE == F32
#if USES_F16
  if (type == F16) {
    WIDE(ushort) bits;
    JOIN(WIDE(vstore_half), _rte)(x, 0, (half*)&bits);
    ((GLOBAL UnalignedHalves*)to)->bits = bits;
  }
#endif
  if (type == BF16) {
    const WIDE(uint) bits = WIDE(as_uint)(x);
    const WIDE(uint) rounded = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    WIDE(vstore)
    (WIDE(convert_ushort)(x != x ? (WIDE(uint))0x7fff : rounded), 0, (GLOBAL ushort*)to);
  }
#endif
}

FUNCTION Vector load_inputs(GLOBAL const Input* from) {
#if INPUT_TYPE == I8
  return WIDE(convert_float)(WIDE(vload)(0, (GLOBAL const char*)from));
#else
  return load_values(INPUT_TYPE, from);
#endif
}

// By unzipping it log2(LANES) times.
FUNCTION void transpose_square(Vector square[LANES]) {
  Vector next[LANES];
#pragma unroll
  for (int round = 1; round < LANES; round *= 2) {
#pragma unroll
    for (int i = 0; i < LANES / 2; ++i) {
      next[i] = (Vector)(square[2 * i].even, square[2 * i + 1].even);
      next[i + LANES / 2] = (Vector)(square[2 * i].odd, square[2 * i + 1].odd);
    }
#pragma unroll
    for (int i = 0; i < LANES; ++i) square[i] = next[i];
  }
}

#if IS_COMPLEX

// As one swizzle. Assigning to .even and .odd compiles to several.
#define PARTS_SWAPPED_2 s10
#define PARTS_SWAPPED_4 s1032
#define PARTS_SWAPPED_8 s10325476
#define PARTS_SWAPPED_16 s1032547698badcfe

FUNCTION Values times_i(Values x) {
  Values signs = 1;
  signs.even = -1;
  return x.WIDE(PARTS_SWAPPED_) * signs;
}
FUNCTION Values scale(Value factor, Values x) { return factor.re * x + factor.im * times_i(x); }

#else

FUNCTION Values scale(Value factor, Values x) { return factor * x; }

#endif
