#include "os/shared_library.hpp"

#include "core/error.hpp"
#include "os/environment.hpp"
#include "os/lifetime.hpp"
#include "os/log.hpp"
#include "os/paths.hpp"
#include "os/settings.hpp"
#include "os/windows/win32.hpp"

namespace temper::impl {
namespace {

/// The DLL or program that holds this code. From the first call on, FreeLibrary leaves it loaded.
HMODULE own_module() {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<const wchar_t*>(&own_module), &module);
  return module;
}

const AtLoad stay_loaded([] { own_module(); });

std::string file_of_module(HMODULE module) {
  return from_utf16(text_from(
      [&](wchar_t* path, DWORD capacity) { return GetModuleFileNameW(module, path, capacity); }));
}

/// Looks beside the program, among the system's libraries and on PATH. LoadLibrary would also try
/// the working folder, which anyone may have filled.
HMODULE load(const std::string& name) {
  const std::wstring wide = to_utf16(name);
  if (name.find_first_of("/\\") == std::string::npos) {
    if (HMODULE found = LoadLibraryExW(wide.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)) {
      return found;
    }
  }
  const std::wstring folders = to_utf16(environment_variable("PATH"));
  if (folders.empty() && !to_path(name).is_absolute()) return nullptr;
  const std::wstring path = text_from([&](wchar_t* result, DWORD capacity) {
    return SearchPathW(folders.c_str(), wide.c_str(), nullptr, capacity, result, nullptr);
  });
  return LoadLibraryExW(path.c_str(), nullptr,
                        LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR);
}

}  // namespace

std::optional<SharedLibrary> SharedLibrary::open(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (HMODULE module = load(name)) return SharedLibrary(module, name);
    log::debug("{} cannot be loaded", name);
  }
  return std::nullopt;
}

bool SharedLibrary::is_loaded(const std::string& name) {
  return GetModuleHandleW(to_utf16(name).c_str()) != nullptr;
}

std::vector<std::string> SharedLibrary::names_of(std::string_view library, int /*version*/) {
  return {fmt::format("{}.dll", library), fmt::format("lib{}.dll", library)};
}

std::vector<std::string> SharedLibrary::cuda_toolkit_paths(const std::string& name) {
  // Every toolkit puts itself on PATH. From CUDA 13 on, its libraries are in a folder of their own.
  const std::string home = Settings::from_environment().cuda_home;
  if (home.empty()) return {name};
  return {name, path_in(home, "bin/x64/" + name), path_in(home, "bin/" + name)};
}

std::string SharedLibrary::file_of(const char* /*function*/) const {
  return file_of_module(static_cast<HMODULE>(handle_));
}

void* SharedLibrary::symbol(const char* name) const {
  const FARPROC address = GetProcAddress(static_cast<HMODULE>(handle_), name);
  if (address == nullptr) fail(ErrorKind::driver, "{} lacks {}; it may be too old", name_, name);
  return reinterpret_cast<void*>(address);
}

std::vector<std::string> opencl_library_names() { return {"OpenCL.dll"}; }

std::string cuda_driver_name() { return "nvcuda.dll"; }

std::string nvrtc_name(int major) {
  // Every release from 11.2 to 11.8 has the same name.
  return fmt::format("nvrtc64_{}{}_0.dll", major, major == 11 ? 2 : 0);
}

std::string nvrtc_builtins_name(int major, int minor) {
  return fmt::format("nvrtc-builtins64_{}{}.dll", major, minor);
}

std::string program_file() { return file_of_module(nullptr); }

std::string installed_command_file() {
  return to_utf8(to_path(file_of_module(own_module())).replace_filename("temper.exe"));
}

}  // namespace temper::impl
