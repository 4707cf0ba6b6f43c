#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "database/database.hpp"
#include "support/new_folder.hpp"

namespace temper::impl {

inline DeviceInfo gpu(const std::string& name, const std::string& platform = "") {
  return {.strings = {.platform = platform, .name = name}};
}

inline DeviceInfo nvidia(const std::string& name, const std::string& capability,
                         const std::string& platform = "CUDA") {
  return {.strings = {.platform = platform,
                      .vendor = "NVIDIA Corporation",
                      .name = name,
                      .compute_capability = capability}};
}

inline Config tile(int64_t size) { return {"blur", {{"tile", size}}}; }

inline Task task_of(int64_t m, int64_t n = 1024) {
  return {.kernel = "blur", .extents = {{"m", m}, {"n", n}}};
}

inline Record timed(int64_t tile_size, double seconds, const Task& task = task_of(1024)) {
  return {.task = task, .config = tile(tile_size), .seconds = seconds};
}

inline Record failed(int64_t tile_size, Failure kind, const Task& task = task_of(1024)) {
  return {.task = task, .config = tile(tile_size), .failure = kind};
}

inline std::vector<int64_t> tiles_of(const Answer& answer) {
  std::vector<int64_t> tiles;
  tiles.reserve(answer.candidates.size());
  for (const Candidate& candidate : answer.candidates) {
    tiles.push_back(candidate.config.parameters.at("tile"));
  }
  return tiles;
}

/// The folder of public tuning data, or empty.
inline std::string test_data() {
  const char* folder = std::getenv("TEMPER_TEST_DATA");
  return folder != nullptr ? folder : "";
}

/// A database's folders, without the shipped records.
struct Scratch {
  Database open() const {
    return Database({.user_dir = dir, .cache_dir = cache, .shipped = false});
  }

  void store(const DeviceInfo& device, const std::vector<Record>& records) const {
    open().store(device, records);
  }

  Answer ask(const DeviceInfo& device, const Task& task = task_of(1024)) const {
    return open().look_up({.task = task, .device = device});
  }

  std::string root;
  std::string dir = root + "/db";
  std::string cache = root + "/cache";
};

/// Empty folders of its own, with a space and with letters that no code page of Windows has all of.
class ScratchDatabase : public ::testing::Test, protected Scratch {
 protected:
  ScratchDatabase() : Scratch{new_folder("temper путь-路径")} {}
  ~ScratchDatabase() override { std::filesystem::remove_all(to_path(root)); }
};

}  // namespace temper::impl
