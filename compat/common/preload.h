/* What the libraries that `temper run` preloads have in common. They are in every program, so they
 * need nothing but the C library, and leave the work to a server that they load once it is needed.
 */
#pragma once

#include <stdbool.h>

/* Each library defines these. */
extern const char kServerFile[];  /* It lies in the same folder. */
extern const char kRealLibrary[]; /* For messages. */

/* Null if the server cannot be loaded. */
void* server_function(const char* name);

/* Of the module that holds the address; null if none does. */
const char* file_at(const void* address);

/* In a library or those that it needs, but never a preloaded one's own. `flags` are dlopen's. */
void* function_in(const char* file, int flags, const char* name);

/* The function that the code at `caller` would have reached without the preloaded library, or null.
 * If its symbol has a version, that binds the caller to the library that it was linked to. */
void* real_function(const void* caller, const char* name, bool has_version);

/* A handle of dlopen's, which keeps the function loaded; or null. */
void* library_of(const void* function);
