// What is copied, and how.

#include <sys/mman.h>
#include <unistd.h>

#include <cfenv>
#include <climits>
#include <cmath>
#include <numeric>

#include "system_blas/blas.hpp"

namespace temper::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

TEST(Vectors, ANegativeIncrementReverses) {
  const std::vector<float> x = {1, 2, 3};
  std::vector<float> y = {10, 20, 30};
  cblas_saxpy(0, 1, x.data(), 1, y.data(), 1);
  cblas_saxpy(3, 1, x.data(), -1, y.data(), 1);
  EXPECT_THAT(y, ElementsAre(13, 22, 31));
}

TEST(Vectors, ANormNeitherOverflowsNorUnderflows) {
  EXPECT_FLOAT_EQ(cblas_snrm2(2, std::array{3e20F, 4e20F}.data(), 1), 5e20F);
  EXPECT_FLOAT_EQ(cblas_snrm2(2, std::array{3e-30F, 4e-30F}.data(), -1), 5e-30F);
}

TEST(Vectors, TheFirstOfEqualMaximaIsFound) {
  EXPECT_EQ(cblas_isamax(4, std::array<float, 4>{1, 9, 9, 2}.data(), 1), 1);
  EXPECT_EQ(cblas_isamax(3, std::array<float, 3>{}.data(), 1), 0);
}

TEST(Vectors, ALongOneCrossesInManyChunks) {
  constexpr int kSize = 3'000'001;
  std::vector<float> x(kSize);
  std::iota(x.begin(), x.end(), 1.0F);
  std::vector<float> y(size_t{2} * kSize);
  const int reads = spy().reads;
  cblas_scopy(kSize, x.data(), -1, y.data(), 2);
  EXPECT_GE(spy().reads - reads, 3);
  for (size_t i = 0; i < x.size(); ++i) {
    if (y[2 * i] != x[kSize - 1 - i] || y[2 * i + 1] != 0) FAIL() << "at " << i;
  }
}

TEST(Copies, NeitherPaddingNorTheOtherTriangleIsTouched) {
  // Each column is a page above the diagonal's last element, one that holds it, and one of padding.
  const int per_page = getpagesize() / static_cast<int>(sizeof(float));
  const int order = per_page + 8;
  const int lead = 3 * per_page;
  const size_t bytes = sizeof(float) * lead * order;
  auto* a = static_cast<float*>(mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  ASSERT_NE(a, MAP_FAILED);
  for (ptrdiff_t col = order - 16; col < order; ++col) {
    float* column = a + col * lead;
    ASSERT_EQ(mprotect(column + lead - per_page, getpagesize(), PROT_NONE), 0);
    if (col >= per_page) {
      ASSERT_EQ(mprotect(column, getpagesize(), PROT_NONE), 0);
    }
  }
  const std::vector<float> x(order, 2);
  cblas_ssyr(kColumnMajor, kLower, order, 1, x.data(), 1, a, lead);
  for (ptrdiff_t col = 0; col < order; col += 103) {
    EXPECT_THAT(std::vector(a + col * lead + col, a + col * lead + order), Each(4));
  }
  munmap(a, bytes);
}

TEST(Copies, WithBetaZeroTheOutputIsNotSent) {
  const auto bytes_sent = [](float beta) {
    const int64_t before = spy().bytes_written;
    EXPECT_TRUE((Multiplication{.m = 16, .n = 16, .k = 16, .beta = beta}.is_right()));
    return spy().bytes_written - before;
  };
  constexpr int64_t kMatrixBytes = sizeof(float) * 16 * 16;
  EXPECT_EQ(bytes_sent(0), 2 * kMatrixBytes);
  EXPECT_EQ(bytes_sent(1), 3 * kMatrixBytes);
}

TEST(Copies, AWarmCallMakesNeitherQueueNorBuffer) {
  ASSERT_TRUE((Multiplication{9, 9, 9}.is_right()));
  const auto before = std::pair(spy().queues.load(), spy().buffers.load());
  for (int size = 1; size < 9; ++size)
    EXPECT_TRUE((Multiplication{size, 9 - size, size}.is_right()));
  EXPECT_EQ(std::pair(spy().queues.load(), spy().buffers.load()), before);
}

TEST(Copies, AMatrixThatNoMemoryCouldHoldIsInvalid) {
  float c = 3;
  cblas_sgemm(kRowMajor, kNoTrans, kNoTrans, INT_MAX, INT_MAX, 0, 1, nullptr, 1, nullptr, INT_MAX,
              0, &c, INT_MAX);
  EXPECT_EQ(std::exchange(spy().invalid, ""), "cblas_sgemm:14");
  EXPECT_EQ(c, 3);
}

TEST(Copies, TheCallersFloatingPointFlagsAreLeftAlone) {
  in_process_with({}, [] {
    float y = 1;
    std::feclearexcept(FE_ALL_EXCEPT);
    std::feraiseexcept(FE_UNDERFLOW);
    cblas_saxpy(1, 1, &y, 1, &y, 1);
    EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), FE_UNDERFLOW);
    EXPECT_EQ(y, 2);
  });
}

// On the small device, this is cut in four along each extent.
constexpr Multiplication kTiled = {.m = 251, .n = 380, .k = 253};
constexpr int64_t kSmallMemory = int64_t{256} << 10;

TEST(Tiles, AProductThatExceedsTheDevicesMemoryIsRight) {
  in_process_with({}, [] {
    spy().memory_bytes = kSmallMemory;
    spy().free_bytes = kSmallMemory / 4;
    EXPECT_TRUE(kTiled.is_right());
    EXPECT_EQ(spy().products, 64);
    EXPECT_TRUE((Multiplication{380, 251, 253, kRowMajor, kNoTrans, 0}.is_right()));
    EXPECT_EQ(spy().products, 128);
  });
}

TEST(Tiles, TheyShrinkIfMemoryIsTakenByOthers) {
  in_process_with({}, [] {
    spy().free_bytes = kSmallMemory / 2;
    EXPECT_TRUE(kTiled.is_right());
    EXPECT_GT(spy().products, 1);
  });
}

TEST(Tiles, TheHostFinishesWhatAFailedDeviceBegan) {
  for (const int failing : {0, 1, 6, 63}) {
    in_process_with({{"TEMPER_HOST_BLAS", kReferenceBlas}}, [&] {
      spy().memory_bytes = kSmallMemory;
      spy().failing_product = failing;
      EXPECT_TRUE(kTiled.is_right());
      EXPECT_TRUE((Multiplication{9, 9, 9}.is_right()));
      EXPECT_EQ(spy().products, failing + 1);
    });
  }
}

TEST(Tiles, AHalfOverwrittenInputEndsTheProcess) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto scale = [] {
    set_variables({{"TEMPER_HOST_BLAS", kReferenceBlas}});
    spy().failing_read = 1;
    std::vector<float> x(3'000'001);
    cblas_sscal(static_cast<int>(x.size()), 2, x.data(), 1);
  };
  EXPECT_EXIT(scale(), ::testing::ExitedWithCode(1), "cblas_sscal was cut off");
}

}  // namespace
}  // namespace temper::testing
