#include "api/boundary.hpp"

#include <atomic>
#include <new>
#include <string>

#include "os/exit_delay.hpp"
#include "os/lifetime.hpp"
#include "os/per_thread.hpp"

namespace temper::impl::api {
namespace {

thread_local const char* last_error = "";

enum class DriverState { unused, used, inherited };
std::atomic<DriverState> driver_state = DriverState::unused;

const AtLoad watch_for_forks([] {
  on_fork(nullptr, nullptr, [] {
    if (driver_state == DriverState::used) driver_state = DriverState::inherited;
  });
});

temper_status status_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::invalid_argument: return TEMPER_INVALID_ARGUMENT;
    case ErrorKind::no_device: return TEMPER_NO_DEVICE;
    case ErrorKind::unsupported: return TEMPER_UNSUPPORTED;
    case ErrorKind::out_of_memory: return TEMPER_OUT_OF_MEMORY;
    case ErrorKind::build_failed: return TEMPER_BUILD_FAILED;
    case ErrorKind::driver: return TEMPER_DRIVER_ERROR;
    case ErrorKind::file: return TEMPER_FILE_ERROR;
  }
  return TEMPER_INTERNAL_ERROR;
}

temper_status remember(temper_status status, const char* message) noexcept {
  try {
    static const PerThread<std::string> messages;
    last_error = messages.get().assign(message).c_str();
  } catch (const std::bad_alloc&) {
    last_error = "the host is out of memory";
  }
  return status;
}

}  // namespace

temper_status status_of_current_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return remember(status_of(error.kind()), error.what());
  } catch (const NotReady& error) {
    return remember(TEMPER_NOT_READY, error.what());
  } catch (const std::bad_alloc&) {
    return remember(TEMPER_OUT_OF_MEMORY, "the host is out of memory");
  } catch (const std::exception& error) {
    return remember(TEMPER_INTERNAL_ERROR, error.what());
  } catch (...) {
    return remember(TEMPER_INTERNAL_ERROR, "a driver threw an unknown exception");
  }
}

void begin_driver_use() {
  if (driver_state == DriverState::used) return;
  if (is_driver_inherited()) {
    fail(
        ErrorKind::driver,
        "this process was forked from one that had used Temper, and drivers do not survive a fork; "
        "fork before Temper's first use, or start the child with exec (in Python, with "
        "multiprocessing's 'spawn' method)");
  }
  driver_state = DriverState::used;
}

temper_queue& required(temper_queue* queue, std::string_view name) {
  temper_queue& result = required<temper_queue>(queue, name);
  begin_driver_use();
  return result;
}

bool is_driver_inherited() noexcept { return driver_state == DriverState::inherited; }

void require_struct_size(size_t size, size_t first_released_size, std::string_view name) {
  constexpr size_t kLargest = 4096;
  if (size < first_released_size || size > kLargest) {
    reject("{}'s struct_size is {}; set it to the sizeof of the struct", name, size);
  }
}

}  // namespace temper::impl::api

const char* temper_last_error() { return temper::impl::api::last_error; }

const char* temper_version() { return TEMPER_VERSION; }

void temper_prepare_exit() { temper::impl::begin_exit(); }
