#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>
#include <string>

#include "os/paths.hpp"

namespace temper::impl {

/// Makes an empty temporary folder whose name starts with `prefix`.
inline std::string new_folder(std::string_view prefix) {
  for (std::random_device random;;) {
    std::string path =
        made_absolute(fmt::format("{}{}-{:x}", ::testing::TempDir(), prefix, random()));
    if (std::filesystem::create_directory(to_path(path))) return path;
  }
}

}  // namespace temper::impl
