#include "os/paths.hpp"

namespace temper::impl {

namespace fs = std::filesystem;

std::string made_absolute(const std::string& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  return error || path.empty() ? path : absolute.lexically_normal().string();
}

std::string with_links_followed(const std::string& path) {
  std::error_code error;
  const fs::path result = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : result.string();
}

}  // namespace temper::impl
