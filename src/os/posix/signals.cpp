#include "os/signals.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <mutex>
#include <utility>

#include "os/background.hpp"

#ifdef __APPLE__
#include <crt_externs.h>
#else
#include <sys/auxv.h>
#endif

namespace temper::impl {
namespace {

/// The start of the program or library that holds the address, or null.
const void* module_of(const void* address) {
  Dl_info info = {};
  return dladdr(address, &info) != 0 ? info.dli_fbase : nullptr;
}

const void* executable() {
#ifdef __APPLE__
  return _NSGetMachExecuteHeader();
#else
  return module_of(reinterpret_cast<const void*>(getauxval(AT_ENTRY)));
#endif
}

const void* handler_of(const struct sigaction& action) {
  const bool has_one = action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
  return has_one ? reinterpret_cast<const void*>(action.sa_handler) : nullptr;
}

/// The program's signal handlers. Jobs that overlap share one copy, since a later job would save
/// what an earlier one's driver has installed.
class SavedHandlers {
 public:
  /// Returns the signals that have a handler.
  sigset_t save() {
    const std::lock_guard lock(mutex_);
    sigset_t handled;
    sigemptyset(&handled);
    for (int signal = 1; signal < NSIG; ++signal) {
      if (jobs_ == 0) sigaction(signal, nullptr, &actions_[signal]);
      if (handler_of(actions_[signal]) != nullptr) sigaddset(&handled, signal);
    }
    ++jobs_;
    return handled;
  }

  void restore() {
    const std::lock_guard lock(mutex_);
    --jobs_;
    // Beside a background job the program runs on, and any of its libraries may install a handler.
    // Only LLVM's crash handler is then undone, which takes this signal too, as programs do not.
    struct sigaction of_compiler = {};
    sigaction(SIGXCPU, nullptr, &of_compiler);
    for (int signal = 1; signal < NSIG; ++signal) {
      struct sigaction present = {};
      sigaction(signal, nullptr, &present);
      if (present.sa_handler == actions_[signal].sa_handler) continue;
      const bool is_compilers =
          module_of(handler_of(present)) == module_of(handler_of(of_compiler));
      if (is_the_programs(handler_of(present)) || (is_background_thread() && !is_compilers)) {
        actions_[signal] = present;
      } else {
        sigaction(signal, &actions_[signal], nullptr);
      }
    }
  }

 private:
  /// Another thread may have installed a handler meanwhile. It counts as the program's if it is in
  /// the executable, or in a library that had one before, such as an interpreter.
  bool is_the_programs(const void* handler) const {
    const void* module = module_of(handler);
    if (module == nullptr) return true;
    return module == executable() ||
           std::ranges::any_of(actions_, [&](const struct sigaction& action) {
             return module_of(handler_of(action)) == module;
           });
  }

  std::mutex mutex_;
  int jobs_ = 0;
  std::array<struct sigaction, NSIG> actions_ = {};
};

constinit SavedHandlers saved_handlers;

class Blocking {
 public:
  explicit Blocking(const sigset_t& signals) { pthread_sigmask(SIG_BLOCK, &signals, &before_); }
  ~Blocking() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  Blocking(Blocking&&) = delete;

 private:
  sigset_t before_;
};

class Keeping {
 public:
  explicit Keeping(BlockedSignals which) : blocking_(save(which)) { sigaltstack(nullptr, &stack_); }
  ~Keeping() {
    sigaltstack(&stack_, nullptr);
    saved_handlers.restore();
  }
  Keeping(Keeping&&) = delete;

 private:
  /// Returns the signals to block.
  static sigset_t save(BlockedSignals which) {
    sigset_t blocked = saved_handlers.save();
    if (which == BlockedSignals::all) sigfillset(&blocked);
    // A fault whose signal is blocked would bypass the program's handler.
    for (const int fault : {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP}) {
      sigdelset(&blocked, fault);
    }
    return blocked;
  }

  Blocking blocking_;
  stack_t stack_;
};

}  // namespace

void run_keeping_handlers(BlockedSignals blocked, const std::function<void()>& job) {
  const Keeping keeping(blocked);
  job();
}

std::thread start_thread_without_signals(std::function<void()> body) {
  sigset_t all;
  sigfillset(&all);
  const Blocking inherited(all);
  return std::thread(std::move(body));
}

void on_first_interrupt(void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

}  // namespace temper::impl
