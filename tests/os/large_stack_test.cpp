#include "os/large_stack.hpp"

#include "core/arithmetic.hpp"
#include "os/per_thread.hpp"
#include "support/checks.hpp"

namespace temper::testing {
namespace {

using namespace impl;

TEST(LargeStack, ANewOneHasItsSizeAndLeavesTheThreadsValuesAlone) {
  static const PerThread<int> value;
  value.get() = 5;
  int sum = 0;
  ASSERT_TRUE(native::run_on_new_stack(32 * kMiB, [&] {
    std::array<volatile char, 24 * kMiB> bytes;
    for (size_t i = bytes.size(); i > 0; i -= kKiB) bytes[i - 1] = 1;
    for (size_t i = bytes.size(); i > 0; i -= kKiB) sum += bytes[i - 1];
  }));
  EXPECT_EQ(sum, 24 * kKiB);
  EXPECT_EQ(value.get(), 5);
}

TEST(LargeStack, AJobsFailureReachesACallerWithASmallOne) {
  ASSERT_TRUE(native::run_on_new_stack(256 * kKiB, [] {
    EXPECT_TRUE(rejects("no", [] { run_on_large_stack([] { reject("no"); }); }));
  }));
}

}  // namespace
}  // namespace temper::testing
