/* Enough of a BLAS with 64-bit integers to be mistaken for one with 32. Only sdot_ gives results.
 */
#include <stdint.h>
#include <stdlib.h>

#pragma GCC visibility push(default)

float sdot_(const int64_t* n, const float* x, const int64_t* incx, const float* y,
            const int64_t* incy) {
  float sum = 0;
  for (int64_t i = 0; i < *n; ++i) sum += x[i * *incx] * y[i * *incy];
  return sum;
}

void zdotc_(void) {}
void dgemm_(void) { abort(); }
void cblas_sgemm(void) { abort(); }
