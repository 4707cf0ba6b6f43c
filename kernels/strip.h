// A Strip is STRIP_WIDTH adjacent Values. On a CPU it is a vector, which the compiler would not
// reliably find by itself. The macros take a pointer to any kind of memory.

#if STRIP_WIDTH > 1

#define JOIN_TOKENS(left, right) left##right
#define JOIN(left, right) JOIN_TOKENS(left, right)

#if INPUT_TYPE == F64
typedef JOIN(double, STRIP_WIDTH) Strip;
#else
typedef JOIN(float, STRIP_WIDTH) Strip;
#endif

#define LOAD_STRIP(from) JOIN(vload, STRIP_WIDTH)(0, from)
#define STORE_STRIP(strip, to) JOIN(vstore, STRIP_WIDTH)(strip, 0, to)

FUNCTION Strip strip_of(Value x) { return x; }
FUNCTION Strip strip_conjugate_if(bool wanted, Strip x) { return x; }
FUNCTION Strip strip_add(Strip x, Strip y, bool subtracts) { return subtracts ? x - y : x + y; }
FUNCTION Strip strip_multiply_add(Strip x, Strip y, Strip sum) { return x * y + sum; }

#else

typedef Value Strip;

#define LOAD_STRIP(from) (*(from))
#define STORE_STRIP(strip, to) (*(to) = (strip))

FUNCTION Strip strip_of(Value x) { return x; }
FUNCTION Strip strip_conjugate_if(bool wanted, Strip x) { return conjugate_if(wanted, x); }
FUNCTION Strip strip_add(Strip x, Strip y, bool subtracts) {
  return add(x, subtracts ? negative(y) : y);
}
FUNCTION Strip strip_multiply_add(Strip x, Strip y, Strip sum) { return multiply_add(x, y, sum); }

#endif
