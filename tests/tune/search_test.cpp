#include "tune/search.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

namespace temper::impl {
namespace {

/// A tile of x by y must hold 64 elements, so no single parameter can move. `spare` does nothing.
const Family kTiles = {.name = "tiles",
                       .parameters = {{"x", {1, 2, 4, 8, 16, 32, 64}},
                                      {"y", {1, 2, 4, 8, 16, 32, 64}},
                                      {"depth", {1, 2, 4, 8, 16, 32, 64, 128}},
                                      {"stages", {1, 2, 3, 4, 5, 6}},
                                      {"spare", {0, 1}}}};

Config tiles(int64_t x, int64_t depth, int64_t stages, int64_t spare = 0) {
  return {"tiles",
          {{"x", x}, {"y", 64 / x}, {"depth", depth}, {"stages", stages}, {"spare", spare}}};
}

std::optional<Forecast> forecast(const Config& config) {
  const NamedIntegers& p = config.parameters;
  if (p.at("x") * p.at("y") != 64) return std::nullopt;
  return Forecast{
      .fingerprint = static_cast<uint64_t>(p.at("x") * 10000 + p.at("depth") * 10 + p.at("stages")),
      .kernels = {static_cast<uint64_t>(p.at("x"))}};
}

double seconds_of(const Config& config) {
  const auto away = [&](const char* name, double best) {
    return std::abs(std::log2(static_cast<double>(config.parameters.at(name)) / best));
  };
  return 1 + 0.1 * (away("x", 16) + away("depth", 32) + away("stages", 4));
}

class SearchTest : public ::testing::Test {
 protected:
  std::vector<Config> run(size_t trials) {
    std::vector<Config> tried;
    while (tried.size() < trials) {
      const auto proposal = search.propose();
      if (!proposal) break;
      tried.push_back(*proposal->config);
      search.observe(tried.back(), seconds_of(tried.back()));
    }
    return tried;
  }

  Search search{{{&kTiles}, forecast}};
};

TEST_F(SearchTest, FindsTheBestOf336InThirtyTrialsThroughPairedMoves) {
  search.offer(tiles(1, 1, 1));
  EXPECT_EQ(seconds_of(std::ranges::min(run(30), {}, seconds_of)), 1);
}

TEST_F(SearchTest, ProposesNothingRefusedAndNoLaunchesTwice) {
  search.offer(tiles(1, 1, 1));
  std::set<uint64_t> fingerprints;
  for (const Config& config : run(100)) {
    ASSERT_TRUE(forecast(config));
    EXPECT_TRUE(fingerprints.insert(forecast(config)->fingerprint).second);
  }
  EXPECT_EQ(fingerprints.size(), 100);
}

TEST_F(SearchTest, RequiredConfigsComeFirstAndInOrderEvenIfTwins) {
  search.offer(tiles(16, 32, 4), Search::Merit::proven);
  const std::vector required = {tiles(2, 1, 1), tiles(1, 1, 1), tiles(1, 1, 1, 1)};
  for (const Config& config : required) search.offer(config, Search::Merit::required);
  EXPECT_EQ(run(3), required);
}

TEST_F(SearchTest, SkipsWhatIsTakenForbiddenOrNotAdmitted) {
  for (const int64_t x : {1, 2, 4, 8}) search.offer(tiles(x, 1, 1), Search::Merit::required);
  search.take(tiles(1, 1, 1));
  search.forbid(tiles(2, 1, 1));
  const auto proposal = search.propose([](const Forecast& one) { return one.kernels[0] != 4; });
  EXPECT_EQ(*proposal.value().config, tiles(8, 1, 1));
}

TEST_F(SearchTest, TiesWithinNoiseWearDownItsCredibilityAndARealGainRestoresIt) {
  search.offer(tiles(1, 1, 1));
  for (int trial = 0; trial < 100; ++trial) {
    search.observe(Config(*search.propose().value().config), 1 - 1e-4 * trial);
  }
  EXPECT_LT(search.credibility(), 0.05);
  search.observe(Config(*search.propose().value().config), 0.9);
  EXPECT_EQ(search.credibility(), 1);
}

TEST_F(SearchTest, GoesOnAfterOnlyFailures) {
  search.offer(tiles(1, 1, 1));
  search.observe(tiles(2, 1, 1), std::nullopt);
  EXPECT_EQ(*search.propose().value().config, tiles(1, 1, 1));
}

TEST(Search, TheCostModelOrdersCandidatesAndDropsHopelessOnes) {
  Search search({{&kTiles}, [](const Config& config) {
                   auto result = forecast(config);
                   if (result) result->seconds = static_cast<double>(config.parameters.at("depth"));
                   return result;
                 }});
  for (const int64_t depth : {128, 2, 1}) search.offer(tiles(1, depth, 1));
  for (const int64_t depth : {1, 2}) {
    EXPECT_EQ(*search.propose().value().config, tiles(1, depth, 1));
    search.take(tiles(1, depth, 1));
  }
  EXPECT_FALSE(search.propose());
}

}  // namespace
}  // namespace temper::impl
