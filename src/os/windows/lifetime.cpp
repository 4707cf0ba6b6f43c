#include "os/lifetime.hpp"

#include <cstdlib>

#include "os/windows/win32.hpp"

// It is documented, but is in no header.
extern "C" BOOLEAN NTAPI RtlDllShutdownInProgress();

namespace temper::impl {

void on_fork(void (*)(), void (*)(), void (*)()) {}

// A DLL has a list of its own, which runs after the program's.
void after_exit_handlers(void (*function)()) { std::atexit(function); }

bool have_other_threads_ended() { return RtlDllShutdownInProgress() != 0; }

}  // namespace temper::impl
