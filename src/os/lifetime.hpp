#pragma once

// The events in a process's life that a library must attend to.
namespace temper::impl {

/// A static of this type calls a function as its library or program is loaded.
struct AtLoad {
  explicit AtLoad(void (*function)()) { function(); }
};

/// As pthread_atfork. Any of them may be null.
void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)());

/// Calls `function` at exit, after the program's own destructors. A library can have one.
void after_exit_handlers(void (*function)());

/// Windows ends all other threads of an exiting process, wherever they are, before it runs the exit
/// handlers of DLLs. From then on their locks stay held, and no driver makes progress.
bool have_other_threads_ended();

}  // namespace temper::impl
