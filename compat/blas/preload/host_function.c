#define _GNU_SOURCE
#include "compat/blas/preload/host_function.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

static const char own_place = 0;

static const char* file_at(const void* address) {
  Dl_info module;
  return dladdr(address, &module) != 0 ? module.dli_fname : NULL;
}

/* Among a library and those that it needs. */
static void* look_up(const char* file, int flags, const char* name) {
  void* library = file != NULL && *file != '\0' ? dlopen(file, RTLD_LAZY | flags) : NULL;
  if (library == NULL) return NULL;
  void* address = dlsym(library, name);
  if (address != NULL && file_at(address) == file_at(&own_place)) address = NULL;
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
static void* look_up_anywhere(const char* name) {
  void* address = NULL;
  for (size_t index = 0; address == NULL; ++index) {
    Search search = {index, NULL};
    if (dl_iterate_phdr(copy_name, &search) == 0) break;
    address = look_up(search.file, RTLD_NOLOAD, name);
    free(search.file);
  }
  return address;
}

HostFunction host_function_for(const void* caller, const char* name) {
  /* As the loader does: in the program's libraries, and then in those of a plug-in. */
  void* address = dlsym(RTLD_NEXT, name);
  if (address == NULL) address = look_up(file_at(caller), RTLD_NOLOAD, name);
  /* The call was a jump, or came through a pointer from elsewhere. */
  if (address == NULL) address = look_up_anywhere(name);
  /* The program has found this library's function with dlsym, and has no other. */
  if (address == NULL) address = look_up("libblas.so.3", RTLD_LOCAL, name);
  if (address == NULL) address = look_up("liblapack.so.3", RTLD_LOCAL, name);
  const char* file = address != NULL ? file_at(address) : NULL;
  void* library = file != NULL ? dlopen(file, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  /* A LAPACK may need that library too, but then has another file than its dgemm_. */
  const bool is_tempers = library != NULL && dlsym(library, "temper_version") != NULL &&
                          file_at(dlsym(library, "dgemm_")) == file;
  dlerror(); /* The program must not find the errors of this search. */
  return (HostFunction){address, library, is_tempers};
}
