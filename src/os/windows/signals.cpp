#include "os/signals.hpp"

#include <csignal>
#include <utility>

// Windows interrupts no thread: it starts a new one for Ctrl-C.
namespace temper::impl {

void run_keeping_handlers(BlockedSignals /*blocked*/, const std::function<void()>& job) { job(); }

std::thread start_thread_without_signals(std::function<void()> body) {
  return std::thread(std::move(body));
}

// The C library resets a handler as it calls it.
void on_first_interrupt(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGBREAK}) std::signal(signal, handler);
}

}  // namespace temper::impl
