#pragma once

#include <string_view>

namespace temper::impl {

/// A file that the build copied into the binary; see cmake/Embed.cmake.
struct EmbeddedFile {
  std::string_view name;
  std::string_view content;
};

}  // namespace temper::impl
