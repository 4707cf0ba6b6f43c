// Calls f(0), f(1) and so on. NVIDIA's compiler and Intel's older ones ignore the pragma on some
// large loops, and the arrays that their counter indexes then leave the registers.

#define UNROLL_4(f, first) f(first) f(first + 1) f(first + 2) f(first + 3)
#define UNROLL_16_FROM(f, first) \
  UNROLL_4(f, first) UNROLL_4(f, first + 4) UNROLL_4(f, first + 8) UNROLL_4(f, first + 12)
#define UNROLL_16(f) UNROLL_16_FROM(f, 0)
#define UNROLL_64(f) UNROLL_16(f) UNROLL_16_FROM(f, 16) UNROLL_16_FROM(f, 32) UNROLL_16_FROM(f, 48)
