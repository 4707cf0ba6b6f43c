#include "os/background.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "os/environment.hpp"

namespace temper::impl::native {

void lower_thread_priority() {
#ifdef __APPLE__
  setpriority(PRIO_DARWIN_THREAD, 0, PRIO_DARWIN_BG);
#else
  // On Linux this is the thread's own. At the very lowest, a busy machine could starve a thread
  // that exit, or a caller, waits for.
  constexpr int kSteps = 10;
  std::ignore = nice(kSteps);
#endif
}

int64_t granted_cores() {
  int64_t quota = 0, period = 0;
  std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period;
  return period > 0 ? std::clamp<int64_t>(quota / period, 1, usable_cores()) : usable_cores();
}

}  // namespace temper::impl::native
