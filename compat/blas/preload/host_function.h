#pragma once

#include <stdbool.h>

typedef struct {
  void* address;   /* Null if the process has none. */
  void* library;   /* A handle that keeps it loaded. */
  bool is_tempers; /* It is in Temper's own libblas.so.3. */
} HostFunction;

/* The function that the code at `caller` would have reached without this library. */
HostFunction host_function_for(const void* caller, const char* name);
