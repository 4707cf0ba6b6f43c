#pragma once

#include <gtest/gtest.h>
#include <pthread.h>

#include <algorithm>
#include <climits>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "os/files.hpp"

namespace temper::testing {

/// Runs `body` on a thread with 64 KiB of stack, and waits for it.
inline void on_small_stack(std::function<void()> body) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  const auto bytes = std::max<size_t>(size_t{64} << 10, PTHREAD_STACK_MIN);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, bytes), 0);
  const auto run = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &body), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

/// The ids of this process's threads that do not block the signal.
inline std::vector<int> threads_that_take(int signal) {
  const std::string field = "SigBlk:";
  std::vector<int> ids;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    const std::string status = impl::read_file(task.path() / "status");
    const auto blocked = std::stoull(status.substr(status.find(field) + field.size()), nullptr, 16);
    if ((blocked >> (signal - 1) & 1) == 0) ids.push_back(std::stoi(task.path().filename()));
  }
  return ids;
}

}  // namespace temper::testing
