/* A library that is linked to one release of cuBLAS, as PyTorch's and CuPy's are. */

#include <stddef.h>

int cublasSscal_v2(void* handle, int n, const float* alpha, float* x, int increment);

int scale_nothing(void) {
  const volatile int status = cublasSscal_v2(NULL, 0, NULL, NULL, 1);
  return status;
}
