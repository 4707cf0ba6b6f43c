// unloading LIBRARY: opens and closes libtemper, with work in flight and a thread that has used it.

#include <temper/temper.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <thread>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace {

// Temper's own SharedLibrary never closes one.
#ifdef _WIN32
void* open_library(const char* path) { return LoadLibraryA(path); }
bool close_library(void* library) { return FreeLibrary(static_cast<HMODULE>(library)); }
void* symbol_in(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}
#else
void* open_library(const char* path) { return dlopen(path, RTLD_NOW); }
bool close_library(void* library) { return dlclose(library) == 0; }
void* symbol_in(void* library, const char* name) { return dlsym(library, name); }
#endif

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", what);
  std::_Exit(EXIT_FAILURE);
}

#define FUNCTION(name) reinterpret_cast<decltype(&(name))>(symbol_in(library, #name))
#define CALL(name, ...) require(FUNCTION(name)(__VA_ARGS__) == TEMPER_SUCCESS, #name)

/// Adds to a batch of two numbers many times, and waits only for the first.
void leave_work_in_flight(void* library) {
  temper_queue* queue = nullptr;
  temper_buffer* buffer = nullptr;
  std::array<float, 4> values = {1, 1, 5, 5};
  CALL(temper_queue_create, nullptr, &queue);
  CALL(temper_buffer_create, queue, sizeof values, &buffer);
  CALL(temper_buffer_write, queue, buffer, 0, sizeof values, values.data());

  const temper_view x = {.struct_size = sizeof x,
                         .memory = buffer,
                         .type = TEMPER_F32,
                         .rows = 1,
                         .cols = 1,
                         .batch_kind = TEMPER_BATCH_STRIDED,
                         .batch = 2,
                         .batch_stride = 1};
  temper_view y = x;
  y.offset = 2;
  const std::array<double, 4> alphas = {2, 0, 3, 0};
  const temper_scalar alpha = {
      .struct_size = sizeof alpha, .per_matrix = alphas.data(), .per_matrix_count = 2};
  CALL(temper_axpy, queue, &alpha, &x, &y, nullptr);
  CALL(temper_buffer_read, queue, buffer, 0, sizeof values, values.data());
  require(values[2] == 7 && values[3] == 8, "the sums");
  for (int call = 0; call < 100; ++call) CALL(temper_axpy, queue, &alpha, &x, &y, nullptr);
  FUNCTION(temper_buffer_release)(buffer);
  FUNCTION(temper_queue_release)(queue);
}

}  // namespace

int main(int count, char** arguments) {
  require(count == 2, "naming the library");
  for (int round = 0; round < 10; ++round) {
    void* const library = open_library(arguments[1]);
    require(library != nullptr, "opening");
    std::promise<void> used;
    std::promise<void> closed;
    const std::jthread user([&] {
      leave_work_in_flight(library);
      used.set_value();
      closed.get_future().wait();
    });
    used.get_future().wait();
    require(close_library(library), "closing");
    closed.set_value();
  }
}
