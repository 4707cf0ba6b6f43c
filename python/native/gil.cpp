#include "gil.hpp"

#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <thread>

namespace temper::python {
namespace {

using namespace std::chrono_literals;

// The GIL guards these.
int calls_in_python = 0;  ///< The CallScopes that are not in a GilRelease.
std::thread::id exiting_thread;

[[noreturn]] void block_for_good() {
  for (;;) pause();
}

void enter_python() {
  if (exiting_thread != std::thread::id() && exiting_thread != std::this_thread::get_id()) {
    PyEval_SaveThread();
    block_for_good();
  }
  ++calls_in_python;
}

/// An array library's code, which a call runs, may release the GIL too. So the other threads get
/// time to leave it, with a limit because it may be waiting for work that never ends.
void block_other_threads() {
  exiting_thread = std::this_thread::get_id();
  const auto deadline = std::chrono::steady_clock::now() + 10s;
  while (calls_in_python > 0 && std::chrono::steady_clock::now() < deadline) {
    const nb::gil_scoped_release unlocked;
    std::this_thread::sleep_for(1ms);
  }
}

}  // namespace

CallScope::CallScope() { enter_python(); }

CallScope::~CallScope() { --calls_in_python; }

GilRelease::GilRelease() {
  --calls_in_python;
  state_ = PyEval_SaveThread();
}

GilRelease::~GilRelease() {
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {  // The unwinding that pthread_exit began.
    block_for_good();
  }
  enter_python();
}

void bind_exit(nb::module_& module) {
  // A forked child has none of the other threads.
  pthread_atfork(nullptr, nullptr, [] { calls_in_python = 0; });
  module.def("block_other_threads", block_other_threads);
}

}  // namespace temper::python
