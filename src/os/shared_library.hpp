#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace temper::impl {

/// A library opened at run time. It stays open: drivers leave threads and exit handlers behind.
class SharedLibrary {
 public:
  /// The first of these names or paths that opens.
  static std::optional<SharedLibrary> open(const std::vector<std::string>& names);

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

  /// Where it lies, after all links.
  std::filesystem::path file() const;

 private:
  SharedLibrary(void* handle, std::string name) : handle_(handle), name_(std::move(name)) {}
  void* symbol(const char* name) const;

  void* handle_;
  std::string name_;
};

}  // namespace temper::impl
