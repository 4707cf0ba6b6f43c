// Functions of T, which is a Real or a vector of them. A truth is 1 or 0.

#define OF_ONE(name, value) \
  FUNCTION T NAMED(_##name)(T x) { return value; }
#define OF_TWO(name, value) \
  FUNCTION T NAMED(_##name)(T x, T y) { return value; }
#define TRUTH(condition) ((condition) ? (T)1 : (T)0)

// clang-format off
OF_ONE(negative, -x)
OF_ONE(conj, x)
OF_ONE(real, x)
OF_ONE(imag, (T)0)
OF_ONE(is_nan, TRUTH(x != x))
OF_ONE(logical_not, TRUTH(x == (T)0))
OF_TWO(add, x + y)
OF_TWO(subtract, x - y)
OF_TWO(multiply, x * y)
OF_TWO(minimum, x < y || x != x ? x : y)
OF_TWO(maximum, x > y || x != x ? x : y)
OF_TWO(less, TRUTH(x < y))
OF_TWO(less_equal, TRUTH(x <= y))
OF_TWO(equal, TRUTH(x == y))
OF_TWO(not_equal, TRUTH(x != y))
OF_TWO(logical_and, TRUTH(x != (T)0 && y != (T)0))
OF_TWO(logical_or, TRUTH(x != (T)0 || y != (T)0))
FUNCTION T NAMED(_where)(T x, T y, T z) { return x != (T)0 ? y : z; }

#if IS_INTEGER

OF_ONE(abs, x < 0 ? -x : x)
OF_ONE(floor, x)
OF_ONE(ceil, x)

#else

OF_ONE(abs, fabs(x))
OF_ONE(floor, floor(x))
OF_ONE(ceil, ceil(x))
OF_ONE(exp, exp(x))
OF_ONE(expm1, expm1(x))
OF_ONE(log, log(x))
OF_ONE(log1p, log1p(x))
OF_ONE(sqrt, sqrt(x))
OF_ONE(rsqrt, rsqrt(x))
OF_ONE(sin, OF_ANGLE(sin))
OF_ONE(cos, OF_ANGLE(cos))
OF_ONE(tan, OF_ANGLE(tan))
OF_ONE(asin, asin(x))
OF_ONE(acos, acos(x))
OF_ONE(atan, atan(x))
OF_ONE(sinh, sinh(x))
OF_ONE(cosh, cosh(x))
OF_ONE(tanh, tanh(x))
OF_ONE(erf, erf(x))
OF_TWO(divide, x / y)
OF_TWO(pow, POWER(x, y))
OF_TWO(atan2, atan2(x, y))
OF_ONE(sigmoid, (T)1 / ((T)1 + exp(-x)))
OF_ONE(silu, x / ((T)1 + exp(-x)))
// (1 + tanh(y)) / 2 is sigmoid(2 y).
OF_ONE(gelu_tanh, x / ((T)1 + exp(x * (CONSTANT(-1.5957691216057308) - CONSTANT(0.07135481627260025) * x * x))))
// clang-format on

#if IS_DOUBLE
OF_ONE(gelu, (x < (T)-40 ? (T)-40 : x) * erfc(-0.7071067811865476 * x) * 0.5)
#else
// The normal distribution's tail beyond t is 2 to the power of a polynomial, within 1.8e-7: a
// weighted minimax fit. That takes half of erf's instructions, which count in a product's epilogue.
FUNCTION T NAMED(_gelu)(T x) {
  const T t = fmin(fabs(x), (T)10);
  T power = 2.38614793e-5f * t - 6.89340115e-4f;
  power = power * t + 7.82349985e-3f;
  power = power * t - 5.30276597e-2f;
  power = power * t - 0.459041536f;
  power = power * t - 1.15112185f;
  power = power * t - 1;
#if PTX_ARCHITECTURE
  T tail;  // It is never subnormal, which exp2 would test for.
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(tail) : "f"(power));
#else
  const T tail = exp2(power);
#endif
  return (x < (T)0 ? (T)0 : x) - t * tail;
}
#endif

#endif

#undef OF_ONE
#undef OF_TWO
#undef TRUTH
