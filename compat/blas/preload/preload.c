/* Takes a program's calls of level 3, of LAPACK's factorisations and of copy, under every name that
 * libraries give them. A process may hold several such libraries, so each place that calls goes
 * back to its own. Small calls go there at once, and others by way of the server. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compat/blas/preload/server.h"
#include "compat/common/preload.h"

const char kServerFile[] = "libtemper_blas_server.so", kRealLibrary[] = "the host's BLAS";

typedef struct {
  char name[24];
  /* Its sizes are consecutive arguments. CBLAS passes them by value. None stands for copy. */
  unsigned char first_size, size_count;
  bool by_value;
} Function;

/* A place in the program that calls one of the functions. */
typedef struct Site {
  const void* return_address;
  const Function* function;
  TemperAnyFunction* host;
  TemperAnyFunction* for_small_calls; /* Null if they are not told from others. */
  void* library;
  atomic_bool only_passes_on;
  _Atomic(void*) binding;
  struct Site* next;
} Site;

enum { kLists = 256 };
static _Atomic(Site*) sites[kLists];

static _Atomic(__typeof__(temper_blas_serve)*) serve;

static bool offload_is(const char* word) {
  const char* setting = secure_getenv("TEMPER_OFFLOAD");
  return setting != NULL && strcasestr(setting, word) != NULL;
}

typedef struct {
  void* address;   /* Null if the process has none. */
  void* library;   /* A handle that keeps it loaded. */
  bool is_tempers; /* It is in Temper's own libblas.so.3. */
} HostFunction;

static HostFunction host_function_for(const void* caller, const char* name) {
  void* address = real_function(caller, name, /*has_version=*/false);
  /* The program has found this library's function with dlsym, and has no other. */
  if (address == NULL) address = function_in("libblas.so.3", RTLD_LOCAL, name);
  if (address == NULL) address = function_in("liblapack.so.3", RTLD_LOCAL, name);
  void* library = library_of(address);
  /* A LAPACK may need that library too, but then has another file than its dgemm_. */
  const bool is_tempers = library != NULL && dlsym(library, "temper_version") != NULL &&
                          file_at(dlsym(library, "dgemm_")) == file_at(address);
  dlerror(); /* The program must not find the errors of this search. */
  return (HostFunction){address, library, is_tempers};
}

/* Where libblas.so.3 would send a small call. Going there at once more than repays this library's
 * cost. */
static TemperAnyFunction* behind_libblas(const char* name) {
  __typeof__(temper_blas_host_function)* find = NULL;
  *(void**)&find = server_function("temper_blas_host_function");
  return find != NULL ? find(name) : NULL;
}

__attribute__((noinline)) static Site* add_site(_Atomic(Site*)* list, const Function* function,
                                                const void* caller) {
  const HostFunction host = host_function_for(caller, function->name);
  Site* site = host.address != NULL ? calloc(1, sizeof *site) : NULL;
  if (site == NULL) {
    fprintf(stderr, "temper: %s was called, but %s\n", function->name,
            host.address != NULL ? strerror(ENOMEM) : "no library has it");
    exit(127);
  }
  const bool is_reported = secure_getenv("TEMPER_REPORT") != NULL;
  site->return_address = caller;
  site->function = function;
  memcpy(&site->host, &host.address, sizeof site->host);
  site->library = host.library;
  if (!is_reported && !offload_is("always"))
    site->for_small_calls = host.is_tempers ? behind_libblas(function->name) : site->host;
  /* Temper's libblas.so.3 decides for itself. */
  site->only_passes_on =
      host.library == NULL || host.is_tempers || (offload_is("never") && !is_reported);
  site->next = *list;
  while (!atomic_compare_exchange_weak(list, &site->next, site)) continue;
  return site;
}

static inline Site* site_of(const Function* function, const void* caller) {
  _Atomic(Site*)* list = &sites[(uintptr_t)caller / 4 % kLists];
  for (Site* site = atomic_load_explicit(list, memory_order_acquire); site; site = site->next) {
    if (site->return_address == caller && site->function == function) return site;
  }
  return add_site(list, function, caller);
}

/* Whether it has at most Forecast::kFewestFlops in any type; or, for gesv and posv, a matrix so
 * small that copying the right-hand sides would not pay. Only the lower half of a 64-bit size is
 * read, which can at worst leave a huge call to the host. */
static inline bool is_small(const Function* function, const intptr_t words[7]) {
  if (function->size_count == 0) return *(const int32_t*)words[0] < kTemperLeastSharedCopy;
  uint64_t terms = 1, largest = 0;
  for (int i = 0; i < 3; ++i) {
    uint64_t size = largest;
    if (i < function->size_count) {
      const intptr_t word = words[function->first_size + i];
      size = function->by_value ? (uint32_t)word : *(const uint32_t*)word;
    }
    if (size > largest) largest = size;
    terms *= size;
  }
  return largest < 1 << 20 && terms <= 1 << 23;
}

__attribute__((noinline)) static void offer(Site* site, const TemperArguments* arguments) {
  if (site->binding == NULL) {
    __typeof__(temper_blas_bind)* bind = NULL;
    __typeof__(temper_blas_serve)* found = NULL;
    *(void**)&bind = server_function("temper_blas_bind");
    *(void**)&found = server_function("temper_blas_serve");
    void* binding = bind != NULL ? bind(site->function->name, site->host, site->library) : NULL;
    if (binding == NULL) {
      site->only_passes_on = true;
      temper_call_with(site->host, arguments);
      return;
    }
    serve = found;
    site->binding = binding;
  }
  serve(site->binding, arguments);
}

#define WORD(number) word##number

#define EXPORT(name, first_size, size_count, by_value)                                        \
  __attribute__((visibility("default"))) void name(TEMPER_WORDS(TEMPER_WORD_PARAMETER),       \
                                                   double real0, double real1) {              \
    static const Function function = {#name, first_size, size_count, by_value};               \
    Site* site = site_of(&function, __builtin_return_address(0));                             \
    if (site->for_small_calls != NULL &&                                                      \
        is_small(&function, (intptr_t[]){word0, word1, word2, word3, word4, word5, word6})) { \
      site->for_small_calls(TEMPER_WORDS(WORD), real0, real1);                                \
    } else if (atomic_load_explicit(&site->only_passes_on, memory_order_relaxed)) {           \
      site->host(TEMPER_WORDS(WORD), real0, real1);                                           \
    } else {                                                                                  \
      offer(site, &(TemperArguments){{TEMPER_WORDS(WORD)}, {real0, real1}});                  \
    }                                                                                         \
  }

/* The wheels of NumPy and SciPy put scipy_ before each name. A 64 marks 64-bit integers, though a
 * library may also take them under the plain names. */
#define FORTRAN(name, first_size, size_count)            \
  EXPORT(name##_, first_size, size_count, false)         \
  EXPORT(name##_64_, first_size, size_count, false)      \
  EXPORT(scipy_##name##_, first_size, size_count, false) \
  EXPORT(scipy_##name##_64_, first_size, size_count, false)
#define BLAS(name, first_size, size_count)                       \
  FORTRAN(name, first_size, size_count)                          \
  EXPORT(cblas_##name, (first_size) + 1, size_count, true)       \
  EXPORT(cblas_##name##64_, (first_size) + 1, size_count, true)  \
  EXPORT(cblas_##name##_64, (first_size) + 1, size_count, true)  \
  EXPORT(scipy_cblas_##name, (first_size) + 1, size_count, true) \
  EXPORT(scipy_cblas_##name##64_, (first_size) + 1, size_count, true)
#define REAL(names, name, ...) names(s##name, __VA_ARGS__) names(d##name, __VA_ARGS__)
#define COMPLEX(names, name, ...) names(c##name, __VA_ARGS__) names(z##name, __VA_ARGS__)
#define ALL(...) REAL(__VA_ARGS__) COMPLEX(__VA_ARGS__)

/* clang-format off */
ALL(BLAS, gemm, 2, 3)
ALL(BLAS, symm, 2, 2)       COMPLEX(BLAS, hemm, 2, 2)
ALL(BLAS, syrk, 2, 2)       COMPLEX(BLAS, herk, 2, 2)
ALL(BLAS, syr2k, 2, 2)      COMPLEX(BLAS, her2k, 2, 2)
ALL(BLAS, trmm, 4, 2)       ALL(BLAS, trsm, 4, 2)
ALL(FORTRAN, getrf, 0, 2)   ALL(FORTRAN, getrs, 1, 2)   ALL(FORTRAN, gesv, 0, 1)
ALL(FORTRAN, potrf, 1, 1)   ALL(FORTRAN, potrs, 1, 2)   ALL(FORTRAN, posv, 1, 1)
ALL(FORTRAN, geqrf, 0, 2)   ALL(FORTRAN, copy, 0, 0)
REAL(FORTRAN, orgqr, 0, 3)  COMPLEX(FORTRAN, ungqr, 0, 3)
REAL(FORTRAN, ormqr, 2, 3)  COMPLEX(FORTRAN, unmqr, 2, 3)
    /* clang-format on */

    /* The width of PBLAS's panels. Its own are too thin to repay their copies to a device. A width
     * that the program has chosen stays. */
    __attribute__((visibility("default"))) int pilaenv_(const void* context, const char* type,
                                                        size_t length) {
  enum { kUsualWidth = 32, kWidth = 1024 };
  static const Function function = {.name = "pilaenv_"};
  const Site* site = site_of(&function, __builtin_return_address(0));
  const int width = ((__typeof__(pilaenv_)*)(void (*)(void))site->host)(context, type, length);
  return width == kUsualWidth && !offload_is("never") ? kWidth : width;
}
