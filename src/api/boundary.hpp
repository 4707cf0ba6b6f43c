#pragma once

#include <temper/temper.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>

#include "core/error.hpp"
#include "os/lifetime.hpp"

// What every function of the C interface does on the way in and out.
namespace temper::impl::api {

/// The status of the exception being handled, whose message becomes the thread's last error.
temper_status status_of_current_exception() noexcept;

/// Runs the body of a C function. No exception gets past it.
template <typename Body>
temper_status guarded(const Body& body) noexcept {
  try {
    body();
    return TEMPER_SUCCESS;
  } catch (...) {
    return status_of_current_exception();
  }
}

/// What a caller's pointer points to.
template <typename T>
T& required(T* pointer, std::string_view name) {
  if (pointer == nullptr) reject("{} is null", name);
  return *pointer;
}

/// Call before any use of a driver. Fails in a child that was forked after an earlier call, because
/// the driver's threads are gone there and its locks may be held for ever.
void begin_driver_use();

/// A queue that is not const is given work or waited for, so this includes begin_driver_use.
temper_queue& required(temper_queue* queue, std::string_view name);

bool is_driver_inherited() noexcept;

/// The body of a C function that gives the caller a new handle, for which `make` uses a driver.
template <typename Handle, typename Make>
temper_status create(Handle** handle, std::string_view name, const Make& make) {
  return guarded([&] {
    Handle*& result = required(handle, name);
    begin_driver_use();
    result = new Handle{make()};
  });
}

/// Destroys a handle of the driver's. A process without the driver's threads leaves it.
template <typename Handle>
void release(Handle* handle) {
  if (!is_driver_inherited() && !have_other_threads_ended()) delete handle;
}

/// Rejects a struct_size below that of the struct's first release, or absurdly large.
void require_struct_size(size_t size, size_t first_released_size, std::string_view name);

/// A caller's struct of any release. Members that it lacks are zero; ones that we lack must be.
template <typename Struct>
Struct read_struct(const Struct* pointer, size_t first_released_size, std::string_view name) {
  const size_t size = required(pointer, name).struct_size;
  if (size == sizeof(Struct)) return *pointer;
  require_struct_size(size, first_released_size, name);
  const std::span bytes(reinterpret_cast<const char*>(pointer), size);
  const size_t known = std::min(size, sizeof(Struct));
  if (std::ranges::any_of(bytes.subspan(known), [](char byte) { return byte != 0; })) {
    fail(ErrorKind::unsupported, "{} sets a member that Temper {} does not have", name,
         TEMPER_VERSION);
  }
  Struct value = {};
  std::memcpy(&value, pointer, known);
  return value;
}

/// Fills as much of a caller's struct as both releases have.
template <typename Struct>
void write_struct(Struct value, Struct* pointer, size_t first_released_size,
                  std::string_view name) {
  value.struct_size = required(pointer, name).struct_size;
  require_struct_size(value.struct_size, first_released_size, name);
  std::memcpy(pointer, &value, std::min(value.struct_size, sizeof(Struct)));
}

}  // namespace temper::impl::api
