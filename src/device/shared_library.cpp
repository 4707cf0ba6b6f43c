#include "device/shared_library.hpp"

#include <dlfcn.h>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/settings.hpp"

namespace temper::impl {

std::optional<SharedLibrary> SharedLibrary::open(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
      return SharedLibrary(handle, name);
    }
    log::debug("{}", dlerror());
  }
  return std::nullopt;
}

std::optional<SharedLibrary> SharedLibrary::open_in_cuda_toolkit(
    const std::vector<std::string>& names) {
  const std::string home = Settings::from_environment().cuda_home;
  std::vector<std::string> paths;
  for (const std::string& name : names) {
    paths.push_back(name);
    if (!home.empty()) paths.push_back(fmt::format("{}/lib64/{}", home, name));
    paths.push_back("/usr/local/cuda/lib64/" + name);
  }
  return open(paths);
}

void* SharedLibrary::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) fail(ErrorKind::driver, "{} lacks {}; it may be too old", name_, name);
  return address;
}

}  // namespace temper::impl
