#include "os/shared_library.hpp"

#include <dlfcn.h>
#include <glob.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <span>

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

std::vector<std::string> SharedLibrary::cuda_toolkit_paths(const std::string& name) {
  const std::string home = Settings::from_environment().cuda_home;
  std::vector<std::string> paths = {name};
  if (!home.empty()) paths.push_back(fmt::format("{}/lib64/{}", home, name));
  paths.push_back("/usr/local/cuda/lib64/" + name);

  glob_t found = {};
  glob(("/usr/local/cuda-*/lib64/" + name).c_str(), 0, nullptr, &found);
  const std::span others(found.gl_pathv, found.gl_pathc);
  std::ranges::sort(others, [](const char* x, const char* y) { return strverscmp(x, y) > 0; });
  paths.insert(paths.end(), others.begin(), others.end());
  globfree(&found);
  return paths;
}

std::filesystem::path SharedLibrary::file() const {
  link_map* loaded = nullptr;
  dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&loaded));
  return std::filesystem::weakly_canonical(loaded->l_name);
}

void* SharedLibrary::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) fail(ErrorKind::driver, "{} lacks {}; it may be too old", name_, name);
  return address;
}

}  // namespace temper::impl
