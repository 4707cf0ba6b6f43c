#include "os/shared_library.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <map>

#include "core/error.hpp"
#include "os/lifetime.hpp"
#include "os/log.hpp"
#include "os/paths.hpp"
#include "os/settings.hpp"

#ifdef __APPLE__
#include <crt_externs.h>
#endif

namespace temper::impl {
namespace {

std::string file_holding(const void* address) {
  Dl_info module = {};
  return dladdr(address, &module) != 0 ? with_links_followed(module.dli_fname) : "";
}

std::string own_file() { return file_holding(reinterpret_cast<const void*>(&own_file)); }

#ifdef __APPLE__
// Elsewhere the linker sees to that; see cmake/System.cmake.
const AtLoad stay_loaded([] {
  dlopen(own_file().c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
});
#endif

}  // namespace

std::optional<SharedLibrary> SharedLibrary::open(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
      return SharedLibrary(handle, name);
    }
    log::debug("{}", dlerror());
  }
  return std::nullopt;
}

bool SharedLibrary::is_loaded(const std::string& name) {
  return dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr;
}

std::vector<std::string> SharedLibrary::names_of(std::string_view library, int version) {
#ifdef __APPLE__
  return {fmt::format("lib{}.{}.dylib", library, version), fmt::format("lib{}.dylib", library)};
#else
  return {fmt::format("lib{}.so.{}", library, version), fmt::format("lib{}.so", library)};
#endif
}

std::vector<std::string> SharedLibrary::cuda_toolkit_paths(const std::string& name) {
  const std::string home = Settings::from_environment().cuda_home;
  std::vector<std::string> paths = {name};
  if (!home.empty()) paths.push_back(fmt::format("{}/lib64/{}", home, name));
  paths.push_back("/usr/local/cuda/lib64/" + name);

  std::multimap<std::pair<int, int>, std::string, std::greater<>> others;
  std::error_code error;
  for (std::filesystem::directory_iterator it("/usr/local", error), end; it != end;
       it.increment(error)) {
    std::pair<int, int> version;
    if (std::sscanf(it->path().filename().c_str(), "cuda-%4d.%4d", &version.first,
                    &version.second) > 0) {
      others.emplace(version, it->path() / "lib64" / name);
    }
  }
  for (const auto& [version, path] : others) paths.push_back(path);
  return paths;
}

std::string SharedLibrary::file_of(const char* function) const {
  return file_holding(symbol(function));
}

void* SharedLibrary::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) fail(ErrorKind::driver, "{} lacks {}; it may be too old", name_, name);
  return address;
}

std::vector<std::string> opencl_library_names() {
#if defined(__APPLE__)
  return {"/System/Library/Frameworks/OpenCL.framework/OpenCL"};
#elif defined(__ANDROID__)
  // Each vendor ships its driver in place of a loader, and some only inside their graphics driver.
  std::vector<std::string> names = {"libOpenCL.so"};
  for (const char* name : {"libOpenCL.so", "egl/libGLES_mali.so", "libPVROCL.so"}) {
    for (const char* folder : {"/vendor/lib64", "/system/vendor/lib64", "/system/lib64"}) {
      names.push_back(path_in(folder, name));
    }
  }
  return names;
#else
  // The last is the wheel's own loader, for a system that has a driver and no more.
  return {"libOpenCL.so.1", "libOpenCL.so", "libtemper_opencl_loader.so"};
#endif
}

std::string cuda_driver_name() { return "libcuda.so.1"; }

std::string nvrtc_name(int major) {
  // Every release from 11.2 to 11.8 has the same name.
  return fmt::format("libnvrtc.so.{}{}", major, major == 11 ? ".2" : "");
}

std::string nvrtc_builtins_name(int major, int minor) {
  return fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
}

std::string program_file() {
#ifdef __APPLE__
  return file_holding(_NSGetMachExecuteHeader());
#else
  return "/proc/self/exe";  // It stays this program even if an upgrade replaces the file.
#endif
}

std::string installed_command_file() {
  return to_path(own_file()).parent_path().parent_path() / "bin/temper";
}

}  // namespace temper::impl
