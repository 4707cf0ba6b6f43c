/* Between the preloaded library and the one that it loads. */
#pragma once

#include <stdint.h>

/* Every function is called as one with the most integers and pointers that any has, the lengths of
 * Fortran's letters included, and two real numbers. Under Linux's conventions those that it lacks
 * are ignored, and a float travels in the lower half of a double. */
#define TEMPER_WORDS(word)                                                                  \
  word(0), word(1), word(2), word(3), word(4), word(5), word(6), word(7), word(8), word(9), \
      word(10), word(11), word(12), word(13), word(14)
#define TEMPER_WORD_PARAMETER(number) intptr_t word##number

enum { kTemperLeastSharedCopy = 2048 }; /* In elements. */

typedef void TemperAnyFunction(TEMPER_WORDS(TEMPER_WORD_PARAMETER), double real0, double real1);

typedef struct {
  intptr_t words[15];
  double reals[2];
} TemperArguments;

static inline void temper_call_with(TemperAnyFunction* function, const TemperArguments* arguments) {
#define TEMPER_WORD_OF_ARGUMENTS(number) arguments->words[number]
  function(TEMPER_WORDS(TEMPER_WORD_OF_ARGUMENTS), arguments->reals[0], arguments->reals[1]);
}

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* `host` is the function of this name in `library`, a handle of dlopen's. Null if its calls can
 * only be passed on. The name lasts as long as the process. */
void* temper_blas_bind(const char* name, TemperAnyFunction* host, void* library);

/* Makes the call, on the device or through the host's function. */
void temper_blas_serve(void* binding, const TemperArguments* arguments);

/* In the host BLAS of libblas.so.3; null if there is none. */
TemperAnyFunction* temper_blas_host_function(const char* name);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
