// The choice between host and device, on made-up times.

#include "compat/blas/forecast.hpp"

#include <gmock/gmock.h>

namespace temper::system_blas {
namespace {

constexpr double kOptimisedCore = 50e9;
constexpr double kReferenceCore = 2e9;

Work product_of(int64_t order) {
  const auto n = static_cast<double>(order);
  return {.extents = {order, order, order}, .flops = 2 * n * n * n, .bytes = 3 * 8 * n * n};
}

/// Makes calls that take these times, and returns where each went: "hhd".
std::string places(Forecast& forecast, const Work& work, int calls, double host, double device,
                   bool device_is_cpu = false) {
  std::string letters;
  for (int call = 0; call < calls; ++call) {
    const Place place = forecast.choose(work, device_is_cpu);
    forecast.note(work, place, device_is_cpu, place == Place::host ? host : device);
    letters += place == Place::host ? 'h' : 'd';
  }
  return letters;
}

TEST(Forecast, ADeviceIsOpenedOnceThatRepays) {
  Forecast forecast(kOptimisedCore, 16);
  EXPECT_TRUE(forecast.repays_opening(product_of(8192)));
  EXPECT_FALSE(forecast.repays_opening(product_of(1024)));
  for (int call = 0; call < 40; ++call) forecast.note(product_of(1024), Place::host, false, 0.003);
  EXPECT_TRUE(forecast.repays_opening(product_of(1024)));
}

TEST(Forecast, AHugeProductStaysOnAFastGpuThoughItsFirstCallCompiles) {
  Forecast forecast(kOptimisedCore, 16);
  EXPECT_EQ(places(forecast, product_of(8192), 1, 1, 5), "d");
  EXPECT_EQ(places(forecast, product_of(8192), 1000, 1, 0.1), std::string(1000, 'd'));
}

TEST(Forecast, ASlowGpuIsTriedThreeTimesForEachClassOfSizes) {
  Forecast forecast(kOptimisedCore, 16);
  EXPECT_EQ(places(forecast, product_of(8192), 8, 1, 3), "dddhhhhh");
  EXPECT_EQ(places(forecast, product_of(9000), 2, 1.3, 4), "hh");
  EXPECT_EQ(places(forecast, product_of(4096), 5, 0.13, 0.4), "dddhh");
}

TEST(Forecast, ANarrowWinIsNotTaken) {
  Forecast forecast(kOptimisedCore, 16);
  EXPECT_EQ(places(forecast, product_of(8192), 8, 1, 0.9), "dddhhhhh");
}

TEST(Forecast, CopiesCount) {
  Forecast forecast(kOptimisedCore, 16);
  const Work thin = {.extents = {8192, 8192, 16}, .flops = 2.1e9, .bytes = 1.1e9};
  EXPECT_EQ(places(forecast, thin, 6, 0.02, 0.05), "hhhhhh");
}

TEST(Forecast, ACpuDeviceIsTriedOnlyAgainstAnUnoptimisedBlas) {
  Forecast optimised(kOptimisedCore, 2);
  EXPECT_EQ(places(optimised, product_of(1024), 6, 0.04, 0.04, true), "hhhhhh");
  Forecast reference(kReferenceCore, 2);
  EXPECT_EQ(places(reference, product_of(1024), 6, 1, 0.04, true), "dddddd");
}

TEST(Forecast, AHostThatWasBusyGetsAnotherTry) {
  Forecast forecast(kOptimisedCore, 16);
  EXPECT_EQ(places(forecast, product_of(8192), 8, 5, 2), "dddhhhdd");
  EXPECT_THAT(places(forecast, product_of(8192), 200, 1, 2),
              ::testing::MatchesRegex("d{100,150}h+"));
}

}  // namespace
}  // namespace temper::system_blas
