#include "os/isolation.hpp"

#include <dlfcn.h>
#include <sys/auxv.h>

#include <algorithm>
#include <array>
#include <cfenv>
#include <csignal>
#include <mutex>

#include "os/large_stack.hpp"

namespace temper::impl {
namespace {

/// The start of the program or library that holds the address, or null.
const void* module_of(const void* address) {
  Dl_info info = {};
  return dladdr(address, &info) != 0 ? info.dli_fbase : nullptr;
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
    for (int signal = 1; signal < NSIG; ++signal) {
      struct sigaction present = {};
      sigaction(signal, nullptr, &present);
      if (present.sa_handler == actions_[signal].sa_handler) continue;
      if (is_the_programs(handler_of(present))) {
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
    return module == module_of(reinterpret_cast<const void*>(getauxval(AT_ENTRY))) ||
           std::ranges::any_of(actions_, [&](const struct sigaction& action) {
             return module_of(handler_of(action)) == module;
           });
  }

  std::mutex mutex_;
  int jobs_ = 0;
  std::array<struct sigaction, NSIG> actions_ = {};
};

constinit SavedHandlers saved_handlers;

class Isolation {
 public:
  explicit Isolation(DriverJob kind) {
    sigset_t blocked = saved_handlers.save();
    if (kind == DriverJob::start) sigfillset(&blocked);
    // A fault whose signal is blocked would bypass the program's handler.
    for (const int fault : {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP}) {
      sigdelset(&blocked, fault);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, &mask_);
    sigaltstack(nullptr, &signal_stack_);
    std::fegetenv(&floating_point_);
    std::fesetenv(FE_DFL_ENV);
  }

  ~Isolation() {
    std::fesetenv(&floating_point_);
    sigaltstack(&signal_stack_, nullptr);
    saved_handlers.restore();
    pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
  }

  Isolation(Isolation&&) = delete;

 private:
  sigset_t mask_;
  stack_t signal_stack_;
  std::fenv_t floating_point_;
};

}  // namespace

// That removes PoCL's SIGFPE handler too, which skips an integer division by zero anywhere in the
// process. No kernel may rely on it.
void run_isolated(DriverJob kind, const std::function<void()>& job) {
  const Isolation isolation(kind);
  run_on_large_stack(job);
}

}  // namespace temper::impl
