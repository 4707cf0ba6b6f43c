/* Takes a program's calls of cuBLAS, offers each to Temper, and passes on the rest. A process may
 * hold several releases of cuBLAS, so each call goes to the one that its caller is linked to. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compat/cublas/server.h"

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
static _Atomic(void*) loaded_server;

static Dl_info module_of(const void* address) {
  Dl_info module = {.dli_fname = ""};
  dladdr(address, &module);
  return module;
}

static bool share_a_module(const void* one, const void* other) {
  return module_of(one).dli_fbase == module_of(other).dli_fbase;
}

/* In a library that is loaded, or in those that it needs. */
static void* symbol_in(const char* file, const char* name) {
  void* library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
  if (library == NULL) return NULL;
  void* symbol = dlsym(library, name);
  dlclose(library);
  return symbol != NULL && !share_a_module(symbol, &was_called) ? symbol : NULL;
}

static void* real_function(const char* name, const void* caller) {
  static const char* const usual_files[] = {"libcublas.so.13", "libcublasLt.so.13",
                                            "libcublas.so.12", "libcublasLt.so.12"};
  void* function = symbol_in(module_of(caller).dli_fname, name);
  if (function == NULL) function = dlsym(RTLD_NEXT, name);
  /* The caller has found this library's function with dlsym. */
  for (size_t i = 0; function == NULL && i < sizeof usual_files / sizeof *usual_files; ++i) {
    function = symbol_in(usual_files[i], name);
  }
  return function;
}

/* It lies beside this library. */
static void* load_server(void) {
  static atomic_flag has_warned = ATOMIC_FLAG_INIT;
  const char* own = module_of(&was_called).dli_fname;
  const char* slash = strrchr(own, '/');
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%.*slibtemper_cublas.so", slash ? (int)(slash + 1 - own) : 0, own);
  void* server = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  if (server == NULL && !atomic_flag_test_and_set(&has_warned)) {
    fprintf(stderr, "temper: warning: all calls go to cuBLAS: %s\n", dlerror());
  }
  return loaded_server = server;
}

/* Null if the process has no such function. */
static Site* new_site(const char* name, const void* caller) {
  void* real = real_function(name, caller);
  Site* site = real != NULL ? malloc(sizeof *site) : NULL;
  if (site == NULL) return NULL;
  *site = (Site){.return_address = caller, .real = real};
  /* This keeps the library loaded. */
  void* library = dlopen(module_of(site->real).dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  const void* create = symbol_in(module_of(caller).dli_fname, "cublasCreate_v2");
  const bool is_cublas_itself = create != NULL && share_a_module(create, caller);
  void* server = library != NULL && !is_cublas_itself ? load_server() : NULL;
  if (server != NULL) {
    __typeof__(temper_cublas_bind)* bind = NULL;
    *(void**)&bind = dlsym(server, "temper_cublas_bind");
    *(void**)&site->serve = dlsym(server, "temper_cublas_serve");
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

static void prepare_exit(void* unused) {
  (void)unused;
  void (*prepare)(void) = NULL;
  if (loaded_server != NULL) *(void**)&prepare = dlsym(loaded_server, "temper_cublas_prepare_exit");
  if (prepare != NULL) prepare();
}

/* The main thread's destructors run before any exit handler, such as the compiler's. Temper cannot
 * add one itself if another thread loads it. */
int __cxa_thread_atexit_impl(void (*)(void*), void*, void*);  // NOLINT(*-reserved-identifier)

__attribute__((constructor)) static void watch_for_exit(void) {
  __cxa_thread_atexit_impl(prepare_exit, NULL, (void*)&was_called);
}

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
