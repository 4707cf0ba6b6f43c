#define _GNU_SOURCE
#include "compat/common/preload.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Atomic(void*) server;

const char* file_at(const void* address) {
  Dl_info module;
  return dladdr(address, &module) != 0 ? module.dli_fname : NULL;
}

void* function_in(const char* file, int flags, const char* name) {
  void* library = file != NULL && *file != '\0' ? dlopen(file, RTLD_LAZY | flags) : NULL;
  if (library == NULL) return NULL;
  void* address = dlsym(library, name);
  if (address != NULL && file_at(address) == file_at(&server)) address = NULL;
  if (address == NULL || flags == RTLD_NOLOAD) dlclose(library);
  return address;
}

typedef struct {
  size_t to_skip;
  char* file;
} Search;

static int copy_name(struct dl_phdr_info* module, size_t size, void* data) {
  (void)size;
  Search* search = data;
  if (search->to_skip-- > 0) return 0;
  search->file = strdup(module->dlpi_name);
  return 1;
}

/* One at a time, since dlopen must not be called while the loader lists its libraries. */
static void* function_anywhere(const char* name) {
  void* address = NULL;
  for (size_t index = 0; address == NULL; ++index) {
    Search search = {index, NULL};
    if (dl_iterate_phdr(copy_name, &search) == 0) break;
    address = function_in(search.file, RTLD_NOLOAD, name);
    free(search.file);
  }
  return address;
}

void* real_function(const void* caller, const char* name, bool has_version) {
  /* As the loader does: in the program's libraries, and then in those of a plug-in. */
  void* global = dlsym(RTLD_NEXT, name);
  if (global != NULL && !has_version) return global;
  void* linked = function_in(file_at(caller), RTLD_NOLOAD, name);
  if (linked != NULL) return linked;
  /* The call was a jump, or came through a pointer from elsewhere. */
  return global != NULL ? global : function_anywhere(name);
}

void* library_of(const void* function) {
  const char* file = function != NULL ? file_at(function) : NULL;
  return file != NULL ? dlopen(file, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

void* server_function(const char* name) {
  static atomic_bool has_failed;
  const char* own = server == NULL && !has_failed ? file_at(&server) : NULL;
  char* path = NULL;
  if (own != NULL && asprintf(&path, "%.*s%s", (int)(basename(own) - own), own, kServerFile) >= 0) {
    void* loaded = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    free(path);
    if (loaded != NULL) server = loaded;
    if (loaded == NULL && !atomic_exchange(&has_failed, true))
      fprintf(stderr, "temper: warning: all calls go to %s: %s\n", kRealLibrary, dlerror());
  }
  return server != NULL ? dlsym(server, name) : NULL;
}

static void let_compiles_end(void* unused) {
  (void)unused;
  void (*prepare)(void) = NULL;
  if (server != NULL) *(void**)&prepare = server_function("temper_prepare_exit");
  if (prepare != NULL) prepare();
}

/* Adds a destructor to the thread that loads this library, which is the main one. Those run before
 * any exit handler, such as a compiler's, whichever thread has loaded the server. */
int __cxa_thread_atexit_impl(void (*)(void*), void*, void*);  // NOLINT(*-reserved-identifier)

__attribute__((constructor)) static void watch_for_exit(void) {
  __cxa_thread_atexit_impl(let_compiles_end, NULL, (void*)&server);
}
