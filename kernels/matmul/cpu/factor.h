// What gets multiplied: Factor is an element of a or b, and Vector holds LANES of Lane.

#if INPUT_TYPE == I8
// CPUs multiply floats faster than ints, and a float holds any sum of 1024 such products exactly.
typedef float Factor;
typedef float Lane;
#else
typedef Value Factor;
typedef Real Lane;
#endif

FUNCTION void store_factors(LOCAL Factor* to, Vector x) { WIDE(vstore)(x, 0, (LOCAL Lane*)to); }
