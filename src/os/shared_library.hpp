#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace temper::impl {

/// A library opened at run time. It stays open: drivers leave threads and exit handlers behind. So
/// does the library that uses this class, because drivers call back into it, and threads run its
/// destructors as they end.
class SharedLibrary {
 public:
  /// The first of these names or paths that opens.
  static std::optional<SharedLibrary> open(const std::vector<std::string>& names);

  /// Whether the process has it already.
  static bool is_loaded(const std::string& name);

  /// The file names of a library such as "clblast" on this system, the usual one first.
  static std::vector<std::string> names_of(std::string_view library, int version);

  /// Where one of CUDA's libraries may be, in order: on the loader's path, in the toolkit that the
  /// user or the system chose, and then in those beside it, from the newest.
  static std::vector<std::string> cuda_toolkit_paths(const std::string& name);

  /// Fails with ErrorKind::driver if the library lacks it.
  template <typename Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

  /// The name or path that opened it.
  const std::string& name() const { return name_; }

  /// Where the library lies that has this function, after all links.
  std::string file_of(const char* function) const;

 private:
  SharedLibrary(void* handle, std::string name) : handle_(handle), name_(std::move(name)) {}
  void* symbol(const char* name) const;

  void* handle_;
  std::string name_;
};

/// Where this system keeps its OpenCL library, the usual place first.
std::vector<std::string> opencl_library_names();

std::string cuda_driver_name();

/// NVRTC is in two halves.
std::string nvrtc_name(int major);
std::string nvrtc_builtins_name(int major, int minor);

/// The running program's own file.
std::string program_file();

/// Where the `temper` command is, if it was built or installed with the library that calls this.
std::string installed_command_file();

}  // namespace temper::impl
