// Element types and their arithmetic.
//
// VALUE_TYPE chooses Value, in which all arithmetic is done. Each operand has a type of its own in
// memory, and widens to Value. 16-bit floats stay raw bits, so no device needs fp16.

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
#define E4M3 9
#define E5M2 10
#define Q8_0 11
#define Q4_0 12
#define Q4_K 13
#define MXFP4 14

#include "common/fp8.h"

#define IS_NARROW(type) ((type) == F16 || (type) == BF16)
#define IS_FP8(type) ((type) == E4M3 || (type) == E5M2)
#define BYTES_OF(type) (IS_NARROW(type) ? 2 : (type) == F32 ? 4 : (int)sizeof(Value))
#define IS_COMPLEX (VALUE_TYPE == C32 || VALUE_TYPE == C64)
#define IS_DOUBLE (VALUE_TYPE == F64 || VALUE_TYPE == C64)
#define IS_INTEGER (VALUE_TYPE >= I32)

#if IS_DOUBLE
typedef double Real;
#elif VALUE_TYPE == I32
typedef int Real;
#elif VALUE_TYPE == I64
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
FUNCTION Real imaginary_part(Value x) { return x.im; }
FUNCTION Value from_parts(Real re, Real im) { return complex_value(re, im); }
FUNCTION bool is_zero(Value x) { return x.re == 0 && x.im == 0; }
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
FUNCTION Real imaginary_part(Value x) { return 0; }
FUNCTION Value from_parts(Real re, Real im) { return re; }
FUNCTION bool is_zero(Value x) { return x == 0; }
FUNCTION Value conjugate(Value x) { return x; }
FUNCTION Value add(Value x, Value y) { return x + y; }
FUNCTION Value multiply(Value x, Value y) { return x * y; }
// Not fma(), which devices without the instruction must emulate. Compilers fuse this themselves.
FUNCTION Value multiply_add(Value x, Value y, Value sum) { return x * y + sum; }

#endif

FUNCTION Value zero(void) { return from_real(0); }
FUNCTION Value one(void) { return from_real(1); }

// Each `type` is a constant, so that one branch remains.

FUNCTION float widen(int type, ushort bits) {
#if USES_F16 && PTX_ARCHITECTURE
  if (type == F16) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
  }
#elif USES_F16 && defined(__AMDGCN__)
  // In OpenCL C 2.0, vload_half would take the bits through private memory.
  if (type == F16) return as_half(bits);
#elif USES_F16
  if (type == F16) return vload_half(0, (const half*)&bits);
#endif
  return float_from_bits((uint)bits << 16);
}

FUNCTION ushort narrow(int type, float value) {
#if USES_F16
  if (type == F16) {
    ushort half_bits;
#if PTX_ARCHITECTURE
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half_bits) : "f"(value));
#elif defined(__AMDGCN__)
    half_bits = as_ushort((half)value);
#else
    vstore_half_rte(value, 0, (half*)&half_bits);
#endif
    return half_bits;
  }
#endif
  const uint bits = bits_of_float(value);
  if (value != value) return 0x7fff;  // Rounding could carry a NaN into the sign.
  return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// An operand has Value's type, an integer one, or one that Value holds exactly.
FUNCTION Value load_value(int type, GLOBAL const void* from, long index) {
  if (type == VALUE_TYPE) return ((GLOBAL const Value*)from)[index];
  if (IS_NARROW(type)) return from_real(widen(type, ((GLOBAL const ushort*)from)[index]));
  if (type == F32) return from_real(((GLOBAL const float*)from)[index]);
  if (IS_FP8(type)) return from_real(widen_small(type, ((GLOBAL const uchar*)from)[index]));
  if (type == I8) return from_real(((GLOBAL const signed char*)from)[index]);
  if (type == I32) return from_real(((GLOBAL const int*)from)[index]);
  if (type == I64) return from_real(((GLOBAL const long*)from)[index]);
  GLOBAL const float* parts = (GLOBAL const float*)from + 2 * index;
  if (type == C32) return from_parts(parts[0], parts[1]);
  return from_real(((GLOBAL const Real*)from)[index]);
}

FUNCTION void store_value(int type, GLOBAL void* to, long index, Value x) {
  if (type == VALUE_TYPE) {
    ((GLOBAL Value*)to)[index] = x;
  } else if (IS_NARROW(type)) {
    ((GLOBAL ushort*)to)[index] = narrow(type, real_part(x));
  } else if (type == F32) {
    ((GLOBAL float*)to)[index] = real_part(x);
  } else if (IS_FP8(type)) {
    ((GLOBAL uchar*)to)[index] = narrow_to_fp8(type, real_part(x));
  } else if (type == I8) {
    ((GLOBAL signed char*)to)[index] = (long)real_part(x);
  } else if (type == I32) {
    ((GLOBAL int*)to)[index] = (long)real_part(x);
  } else if (type == I64) {
    ((GLOBAL long*)to)[index] = real_part(x);
  } else if (type == C32) {
    ((GLOBAL float*)to)[2 * index] = real_part(x);
    ((GLOBAL float*)to)[2 * index + 1] = imaginary_part(x);
  } else {
    ((GLOBAL Real*)to)[index] = real_part(x);
  }
}

// Input and Output are the types of the operands that a kernel's own code reads and writes.

#if IS_NARROW(INPUT_TYPE)
typedef ushort Input;
FUNCTION Value from_input(Input x) { return widen(INPUT_TYPE, x); }
#elif IS_FP8(INPUT_TYPE)
typedef uchar Input;
FUNCTION Value from_input(Input x) { return widen_small(INPUT_TYPE, x); }
#elif INPUT_TYPE == I8
typedef signed char Input;
FUNCTION Value from_input(Input x) { return x; }
#else
typedef Value Input;
FUNCTION Value from_input(Input x) { return x; }
#endif

#define NARROW_OUTPUT IS_NARROW(OUTPUT_TYPE)
#if NARROW_OUTPUT
typedef ushort Output;
FUNCTION Value from_output(Output x) { return widen(OUTPUT_TYPE, x); }
FUNCTION Output to_output(Value x) { return narrow(OUTPUT_TYPE, x); }
#else
typedef Value Output;
FUNCTION Value from_output(Output x) { return x; }
FUNCTION Output to_output(Value x) { return x; }
#endif
