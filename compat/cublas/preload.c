/* Takes a program's calls of cuBLAS, offers each to Temper, and passes on the rest. A process may
 * hold several releases of cuBLAS, so each call goes to the one that its caller is linked to. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compat/common/preload.h"
#include "compat/cublas/server.h"

const char kServerFile[] = "libtemper_cublas.so", kRealLibrary[] = "cuBLAS";

enum { kNotInitialized = 1 };

/* A place in the program that calls one of the functions. */
typedef struct Site {
  const void* return_address;
  void* real;
  void* binding; /* Null if the calls only pass through. */
  __typeof__(temper_cublas_serve)* serve;
  const struct Site* next;
} Site;

typedef _Atomic(const Site*) Sites;

static atomic_bool was_called;

/* Null if the process has no such function. */
static Site* new_site(const char* name, const void* caller) {
  void* real = real_function(caller, name, /*has_version=*/true);
  Site* site = real != NULL ? malloc(sizeof *site) : NULL;
  if (site == NULL) return NULL;
  *site = (Site){.return_address = caller, .real = real};
  void* library = library_of(real);
  const void* create = function_in(file_at(caller), RTLD_NOLOAD, "cublasCreate_v2");
  const bool is_cublas_itself = create != NULL && file_at(create) == file_at(caller);
  __typeof__(temper_cublas_bind)* bind = NULL;
  if (library != NULL && !is_cublas_itself) *(void**)&bind = server_function("temper_cublas_bind");
  if (bind != NULL) {
    *(void**)&site->serve = server_function("temper_cublas_serve");
    site->binding = bind(name, library);
    was_called = true;
  }
  return site;
}

static const Site* site_of(Sites* sites, const char* name, const void* caller) {
  for (const Site* site = *sites; site != NULL; site = site->next) {
    if (site->return_address == caller) return site;
  }
  Site* site = new_site(name, caller);
  dlerror(); /* The program must not find the errors of that search. */
  if (site == NULL) return NULL;
  site->next = *sites;
  while (!atomic_compare_exchange_weak(sites, &site->next, site)) continue;
  return site;
}

static int offer(const Site* site, const intptr_t* arguments) {
  if (site == NULL) return kNotInitialized;
  return site->binding != NULL ? site->serve(site->binding, arguments) : kTemperLeavesToCublas;
}

#define WORDS_1(word) word(1)
#define WORDS_2(word) WORDS_1(word), word(2)
#define WORDS_3(word) WORDS_2(word), word(3)
#define WORDS_4(word) WORDS_3(word), word(4)
#define WORDS_5(word) WORDS_4(word), word(5)
#define WORDS_6(word) WORDS_5(word), word(6)
#define WORDS_7(word) WORDS_6(word), word(7)
#define WORDS_8(word) WORDS_7(word), word(8)
#define WORDS_9(word) WORDS_8(word), word(9)
#define WORDS_10(word) WORDS_9(word), word(10)
#define WORDS_11(word) WORDS_10(word), word(11)
#define WORDS_12(word) WORDS_11(word), word(12)
#define WORDS_13(word) WORDS_12(word), word(13)
#define WORDS_14(word) WORDS_13(word), word(14)
#define WORDS_15(word) WORDS_14(word), word(15)
#define WORDS_16(word) WORDS_15(word), word(16)
#define WORDS_17(word) WORDS_16(word), word(17)
#define WORDS_18(word) WORDS_17(word), word(18)
#define WORDS_19(word) WORDS_18(word), word(19)
#define WORDS_20(word) WORDS_19(word), word(20)
#define WORDS_21(word) WORDS_20(word), word(21)
#define WORDS_22(word) WORDS_21(word), word(22)
#define WORDS_23(word) WORDS_22(word), word(23)
#define PARAMETER(number) intptr_t word##number
#define ARGUMENT(number) word##number

#define FUNCTION(name, count, routine, type, form)                               \
  __attribute__((visibility("default"))) int name(WORDS_##count(PARAMETER)) {    \
    static Sites sites;                                                          \
    const Site* site = site_of(&sites, #name, __builtin_return_address(0));      \
    const int status = offer(site, (const intptr_t[]){WORDS_##count(ARGUMENT)}); \
    if (status != kTemperLeavesToCublas) return status;                          \
    __typeof__(name)* real = NULL;                                               \
    *(void**)&real = site->real;                                                 \
    return real(WORDS_##count(ARGUMENT));                                        \
  }
#include "compat/cublas/functions.h"

static int report_if_cublas(struct dl_phdr_info* module, size_t size, void* report) {
  (void)size;
  const char* name = strstr(module->dlpi_name, "/libcublas.so");
  FILE* file = name != NULL ? fopen(report, "ae") : NULL;
  if (file == NULL) return 0;
  fprintf(file, "%s unreached 0\n", name + 1);
  fclose(file);
  return 1;
}

__attribute__((destructor)) static void report_if_unreached(void) {
  char* report = secure_getenv("TEMPER_REPORT");
  if (report != NULL && !was_called) dl_iterate_phdr(report_if_cublas, report);
}
