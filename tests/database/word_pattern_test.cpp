#include "database/identity/word_pattern.hpp"

#include <gmock/gmock.h>

namespace temper::impl {
namespace {

TEST(WordPatterns, OneThatBacktracksWithoutEndIsGivenUp) {
  WordPattern pattern("((a*)*|(a|aa)*)*b");
  ::testing::internal::CaptureStderr();
  EXPECT_FALSE(pattern.find_in(std::string(200, 'a') + "cb").has_value());
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), ::testing::HasSubstr("takes too long"));
}

}  // namespace
}  // namespace temper::impl
