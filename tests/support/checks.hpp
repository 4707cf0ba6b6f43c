#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <string>
#include <string_view>

#include "core/error.hpp"

namespace temper::testing {

/// The action fails with an Error of this kind, whose message holds `words`.
::testing::AssertionResult fails(impl::ErrorKind kind, std::string_view words,
                                 const std::function<void()>& action);

inline ::testing::AssertionResult rejects(std::string_view words,
                                          const std::function<void()>& action) {
  return fails(impl::ErrorKind::invalid_argument, words, action);
}

/// Runs `body`, with its assertions, in a new process, which runs only this test up to here.
void in_fresh_process(const std::function<void()>& body);

/// An empty folder that goes with its contents.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace temper::testing
