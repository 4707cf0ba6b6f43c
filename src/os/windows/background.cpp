#include "os/background.hpp"

#include "os/environment.hpp"
#include "os/windows/win32.hpp"

namespace temper::impl::native {

void lower_thread_priority() { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_LOWEST); }

int64_t granted_cores() { return usable_cores(); }

}  // namespace temper::impl::native
