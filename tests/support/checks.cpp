#include "support/checks.hpp"

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include "support/new_folder.hpp"

namespace temper::testing {
namespace {

/// GoogleTest prints nothing from a child process, so this does.
[[noreturn]] void exit_with_verdict() {
  const auto& result = *::testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
  std::exit(result.Failed() ? 1 : 0);
}

}  // namespace

::testing::AssertionResult fails(impl::ErrorKind kind, std::string_view words,
                                 const std::function<void()>& action) {
  try {
    action();
  } catch (const impl::Error& error) {
    const bool named = std::string_view(error.what()).find(words) != std::string_view::npos;
    return ::testing::AssertionResult(named && error.kind() == kind)
           << "failed with kind " << static_cast<int>(error.kind()) << ": " << error.what();
  }
  return ::testing::AssertionFailure() << "it succeeded";
}

void in_fresh_process(const std::function<void()>& body) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // Starts the program anew.
  EXPECT_EXIT((body(), exit_with_verdict()), ::testing::ExitedWithCode(0), "");
}

TemporaryFolder::TemporaryFolder() : path_(impl::new_folder("temper")) {}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(impl::to_path(path_), ignored);
}

}  // namespace temper::testing
