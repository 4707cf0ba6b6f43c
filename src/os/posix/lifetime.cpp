#include "os/lifetime.hpp"

#include <pthread.h>

namespace temper::impl {
namespace {

void (*last_function)() = nullptr;

[[gnu::destructor]] void call_last_function() {
  if (last_function != nullptr) last_function();
}

}  // namespace

void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  pthread_atfork(before, in_parent, in_child);
}

void after_exit_handlers(void (*function)()) { last_function = function; }

bool have_other_threads_ended() { return false; }

}  // namespace temper::impl
