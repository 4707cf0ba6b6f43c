// NVRTC's long has 32 bits on Windows, so no kernel may come to it with one.

#include "device/cuda/compiler.hpp"
#include "device/kernel_source.hpp"
#include "support/checks.hpp"
#include "support/setup.hpp"

namespace temper::testing {
namespace {

using namespace impl;

/// A kernel with `text` in place of its arguments.
std::string source_with(const std::string& text, const DeviceInfo& device) {
  KernelSpec spec = {.name = "clear_scratch"};
  spec.arguments = text;
  return kernel_source(spec, device);
}

TEST(Long, LiteralsAreWidenedForCudaAlone) {
  const std::string text = "1L 2ul 0x3UL 4lu 5LL 6ull 7u 8.0f x9l";
  EXPECT_THAT(source_with(text, described_nvidia_gpu(80)),
              ::testing::HasSubstr("1LL 2ull 0x3ULL 4llu 5LL 6ull 7u 8.0f x9l"));
  EXPECT_THAT(source_with(text, {}), ::testing::HasSubstr(text));
}

TEST(Long, IsLongLongUnderNvrtc) {
  const auto compiler = cuda::Compiler::open(/*cuda_major=*/20, /*architecture=*/80);
  if (!compiler) GTEST_SKIP() << "NVRTC is not installed";
  const std::string source = source_with("", described_nvidia_gpu(80));
  const std::string dialect = source.substr(0, source.find("FUNCTION uint item_index"));
  EXPECT_NO_THROW(compiler->compile(dialect + R"(
      template <typename A, typename B> constexpr bool same = false;
      template <typename A> constexpr bool same<A, A> = true;
      static_assert(same<long, decltype(1LL)> && same<ulong, decltype(1ULL)>);)"));
}

}  // namespace
}  // namespace temper::testing
