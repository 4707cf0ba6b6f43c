/* What the preloaded library asks of the one that it loads. */
#ifndef TEMPER_COMPAT_CUBLAS_SERVER_H
#define TEMPER_COMPAT_CUBLAS_SERVER_H

#include <stdint.h>

/* Not one of cuBLAS's statuses. */
enum { kTemperLeavesToCublas = -1 };

#ifdef __cplusplus
extern "C" {
#endif

/* What serves the function of this name for the real library, which is a handle of dlopen's. */
void* temper_cublas_bind(const char* function, void* library);

/* Returns a status. */
int temper_cublas_serve(void* binding, const intptr_t* arguments);

#ifdef __cplusplus
}
#endif

#endif
