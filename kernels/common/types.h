// Element types and their arithmetic.
//
// INPUT_TYPE and OUTPUT_TYPE choose Input and Output, the types in memory. Both widen to Value, in
// which all arithmetic is done. 16-bit floats stay raw bits, so no device needs fp16.

// As DType on the host.
#define F16 0
#define BF16 1
#define F32 2
#define F64 3
#define C32 4
#define C64 5
#define I8 6
#define I32 7
#define I64 8

#define IS_COMPLEX (INPUT_TYPE == C32 || INPUT_TYPE == C64)
#define NARROW_INPUT (INPUT_TYPE == F16 || INPUT_TYPE == BF16)
#define NARROW_OUTPUT (OUTPUT_TYPE == F16 || OUTPUT_TYPE == BF16)
// The one 16-bit type that a kernel may have.
#define NARROW_TYPE (NARROW_INPUT ? INPUT_TYPE : OUTPUT_TYPE)

#if INPUT_TYPE == F64 || INPUT_TYPE == C64
typedef double Real;
#elif INPUT_TYPE == I8 || INPUT_TYPE == I32
typedef int Real;
#elif INPUT_TYPE == I64
typedef long Real;
#else
typedef float Real;
#endif

#if IS_COMPLEX

typedef struct {
  Real re, im;
} Value;

FUNCTION Value complex_value(Real re, Real im) {
  const Value value = {re, im};
  return value;
}
FUNCTION Value from_real(Real re) { return complex_value(re, 0); }
FUNCTION Real real_part(Value x) { return x.re; }
FUNCTION bool is_zero(Value x) { return x.re == 0 && x.im == 0; }
FUNCTION bool is_one(Value x) { return x.re == 1 && x.im == 0; }
FUNCTION Value conjugate(Value x) { return complex_value(x.re, -x.im); }
FUNCTION Value add(Value x, Value y) { return complex_value(x.re + y.re, x.im + y.im); }
FUNCTION Value multiply(Value x, Value y) {
  return complex_value(x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re);
}
FUNCTION Value multiply_add(Value x, Value y, Value sum) {
  sum.re += x.re * y.re;
  sum.im += x.re * y.im;
  sum.re -= x.im * y.im;
  sum.im += x.im * y.re;
  return sum;
}

#else

typedef Real Value;

FUNCTION Value from_real(Real re) { return re; }
FUNCTION Real real_part(Value x) { return x; }
FUNCTION bool is_zero(Value x) { return x == 0; }
FUNCTION bool is_one(Value x) { return x == 1; }
FUNCTION Value conjugate(Value x) { return x; }
FUNCTION Value add(Value x, Value y) { return x + y; }
FUNCTION Value multiply(Value x, Value y) { return x * y; }
// Not fma(), which devices without the instruction must emulate. Compilers fuse this themselves.
FUNCTION Value multiply_add(Value x, Value y, Value sum) { return x * y + sum; }

#endif

FUNCTION Value zero(void) { return from_real(0); }
FUNCTION Value one(void) { return from_real(1); }

#if NARROW_TYPE == F16 && PTX_ARCHITECTURE

FUNCTION float widen(ushort bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}
FUNCTION ushort narrow(float value) {
  ushort bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}

#elif NARROW_TYPE == F16

FUNCTION float widen(ushort bits) { return vload_half(0, (const half*)&bits); }
FUNCTION ushort narrow(float value) {
  ushort bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return bits;
}

#elif NARROW_TYPE == BF16

FUNCTION float widen(ushort bits) { return float_from_bits((uint)bits << 16); }
FUNCTION ushort narrow(float value) {
  const uint bits = bits_of_float(value);
  if (value != value) return 0x7fff;  // Rounding could carry a NaN into the sign.
  return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

#endif

#if NARROW_INPUT
typedef ushort Input;
FUNCTION Value from_input(Input x) { return widen(x); }
#elif INPUT_TYPE == I8
typedef signed char Input;
FUNCTION Value from_input(Input x) { return x; }
#else
typedef Value Input;
FUNCTION Value from_input(Input x) { return x; }
#endif

#if NARROW_OUTPUT
typedef ushort Output;
FUNCTION Value from_output(Output x) { return widen(x); }
FUNCTION Output to_output(Value x) { return narrow(x); }
#else
typedef Value Output;
FUNCTION Value from_output(Output x) { return x; }
FUNCTION Output to_output(Value x) { return x; }
#endif
