#pragma once

#include <temper/temper.hpp>

#include "support/caller.hpp"
#include "support/checks.hpp"

namespace temper::testing {

// Matrices of 2x2, by columns.
inline const std::vector<float> kA = {1, 2, 3, 4};
inline const std::vector<float> kB = {5, 6, 7, 8};
inline const std::vector<float> kC = {-1, -1, -1, -1};
inline const std::vector<float> kProduct = {23, 34, 31, 46};

inline View square(const Memory& memory) { return column_major(memory, 2, 2); }

/// On the device that TEMPER_DEVICE names. It keeps the context open for all tests.
inline Queue& shared_queue() {
  static Queue queue;
  return queue;
}

inline std::vector<float> contents(Queue& queue, const Buffer& buffer) {
  std::vector<float> values(buffer.size());
  buffer.read(queue, values);
  return values;
}

inline ::testing::AssertionResult throws(temper_status status, std::string_view words,
                                         const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    const bool named = std::string_view(error.what()).find(words) != std::string_view::npos;
    return ::testing::AssertionResult(named && error.status() == status)
           << "status " << error.status() << ": " << error.what();
  }
  return ::testing::AssertionFailure() << "it succeeded";
}

}  // namespace temper::testing
