/* Stands in for cuBLAS and cuBLASLt of version MAJOR. It keeps a handle's settings and a
 * description's attributes. Its routines compute nothing, and return a status that names it. */

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  void* stream;
  int math_mode, pointer_mode, units;
} Handle;

typedef struct {
  int64_t attributes[40];
} Description;

int cublasCreate_v2(Handle** handle) { return (*handle = calloc(1, sizeof **handle)) == NULL; }
int cublasDestroy_v2(Handle* handle) { return free(handle), 0; }
int cublasSetWorkspace_v2(void) { return 0; }
int cublasGetProperty(int which, int* value) { return *value = which == 0 ? MAJOR : 0, 0; }
int cublasLtGetProperty(int which, int* value) { return cublasGetProperty(which, value); }

#define SETTING(name, Value, member)                                                     \
  int cublasSet##name(Handle* handle, Value value) { return handle->member = value, 0; } \
  int cublasGet##name(Handle* handle, __typeof__(Value)* value) {                        \
    return *value = handle->member, 0;                                                   \
  }
SETTING(Stream_v2, void*, stream)
SETTING(MathMode, int, math_mode)
SETTING(PointerMode_v2, int, pointer_mode)
SETTING(SmCountTarget, int, units)

static int create(Description** result, Description description) {
  *result = malloc(sizeof description);
  if (*result != NULL) **result = description;
  return *result == NULL;
}

int cublasLtMatmulDescCreate(Description** result, int compute_type, int scale_type) {
  return create(result, (Description){{compute_type, scale_type, [6] = 2, [7] = 1, [26] = -1}});
}
int cublasLtMatrixLayoutCreate(Description** result, int type, int64_t rows, int64_t cols,
                               int64_t lead) {
  return create(result, (Description){{type, 0, rows, cols, lead, 1}});
}

#define ATTRIBUTES(kind)                                                                         \
  int cublasLt##kind##SetAttribute(Description* of, int name, const void* value, size_t bytes) { \
    return memcpy(&of->attributes[name], value, bytes), 0;                                       \
  }                                                                                              \
  int cublasLt##kind##GetAttribute(const Description* of, int name, void* value, size_t bytes) { \
    return memcpy(value, &of->attributes[name], bytes), 0;                                       \
  }
ATTRIBUTES(MatmulDesc)
ATTRIBUTES(MatrixLayout)

#define ROUTINE(name) \
  int name(void) { return 1000 + MAJOR; }
#define plain ROUTINE
#define hermitian ROUTINE
#define strided ROUTINE
#define by_pointers ROUTINE
#define watched(name)
#define FUNCTION(name, count, routine, type, form) form(name)
#include "compat/cublas/functions.h"
