#include "tune/contest.hpp"

#include <gmock/gmock.h>

#include <deque>
#include <set>

namespace temper::impl {
namespace {

/// A config that takes so many milliseconds.
Config taking(int64_t milliseconds) { return {"fake", {{"ms", milliseconds}}}; }

class ContestTest : public ::testing::Test, public Timer {
 protected:
  double check(const Problem& problem, const Config& config, double usual) override {
    if (wrong.contains(config)) throw ConfigFailed(config, Failure::wrong_answer, "planted");
    checked.insert(config);
    return time(problem, config, 1, usual);
  }

  double time(const Problem&, const Config& config, int64_t, double) override {
    EXPECT_TRUE(checked.contains(config)) << "timed before it was verified";
    ++calls[config];
    double factor = slowdown;
    if (std::deque<double>& next = flukes[config]; !next.empty()) {
      factor = next.front();
      next.pop_front();
    }
    return 1e-3 * factor * static_cast<double>(config.parameters.at("ms"));
  }

  void store(const std::vector<Record>& records) {
    for (const Record& record : records) stored[record.config] = record;
    const auto seconds_of = [](const auto& entry) {
      return entry.second.failure ? HUGE_VAL : entry.second.seconds;
    };
    chosen.push_back(std::ranges::min_element(stored, {}, seconds_of)->first);
  }

  double slowdown = 1;
  std::map<Config, std::deque<double>> flukes;  ///< Take the place of the slowdown, once each.
  std::set<Config> wrong;
  std::set<Config> checked;
  std::map<Config, int> calls;
  std::map<Config, Record> stored;
  std::vector<Config> chosen;  ///< What look-up would answer after each store.
  Contest contest{{}, DeviceType::gpu, *this, [this](const std::vector<Record>& r) { store(r); }};
};

TEST_F(ContestTest, TheFastestWinsAndEveryTrialIsStored) {
  for (const int64_t ms : {120, 150, 100, 110}) contest.enter(taking(ms));
  contest.hold_final();
  EXPECT_EQ(chosen.back(), taking(100));
  EXPECT_EQ(stored.size(), 4);
  EXPECT_DOUBLE_EQ(contest.before().value().seconds, 0.12);
  EXPECT_DOUBLE_EQ(contest.leader().value().seconds, 0.1);
}

TEST_F(ContestTest, ASlowConfigIsDroppedAfterOneCall) {
  for (const int64_t ms : {100, 900}) contest.enter(taking(ms));
  contest.hold_final();
  EXPECT_EQ(calls[taking(900)], 1);
}

TEST_F(ContestTest, AnInterruptedRoundIsNotStored) {
  contest.enter(taking(100));
  flukes[taking(130)] = {1, 50};
  contest.enter(taking(130));
  EXPECT_DOUBLE_EQ(stored[taking(130)].seconds, 0.13);
}

TEST_F(ContestTest, ReportsTheNoiseOfTheFinal) {
  EXPECT_FALSE(contest.noise());
  contest.enter(taking(100));
  EXPECT_EQ(contest.noise(), 0);
  flukes[taking(100)] = {1, 1, 1.5, 1, 1.5, 1, 1.5, 1};
  contest.hold_final();
  EXPECT_NEAR(contest.noise().value(), 0.5, 1e-9);
}

TEST_F(ContestTest, ALuckyScreeningNeverDisplacesABetterConfig) {
  contest.enter(taking(100));
  flukes[taking(110)] = {0.5, 0.5, 0.5, 0.5};
  contest.enter(taking(110));
  contest.hold_final();
  EXPECT_THAT(chosen, ::testing::Each(taking(100)));
}

TEST_F(ContestTest, AMachineThatSpeedsUpDoesNotCrownAWorseConfig) {
  contest.enter(taking(100));
  for (const int64_t ms : {105, 110, 115}) {
    slowdown *= 0.8;
    contest.enter(taking(ms));
  }
  EXPECT_THAT(chosen, ::testing::Each(taking(100)));
}

TEST_F(ContestTest, AMachineThatSlowsDownDoesNotCrownAnEarlierLoser) {
  for (const int64_t ms : {100, 102, 104, 106, 107, 109, 112, 120}) contest.enter(taking(ms));
  slowdown = 1.5;
  contest.hold_final();
  EXPECT_THAT(chosen, ::testing::Each(taking(100)));
}

TEST_F(ContestTest, LuckyRatiosOnACpuDoNotAddUpToATimeThatNoCallTook) {
  Contest on_cpu({}, DeviceType::cpu, *this, [this](const std::vector<Record>& r) { store(r); });
  for (const int64_t ms : {200, 201}) on_cpu.enter(taking(ms));
  slowdown = 2;
  for (int64_t ms = 199; ms > 180; --ms) {
    // The leader is held up while the challenger is screened.
    flukes[on_cpu.leader().value().config] = {3, 3, 3};
    on_cpu.enter(taking(ms));
  }
  EXPECT_EQ(chosen.back(), taking(181));
  EXPECT_NEAR(stored[taking(181)].seconds, 0.2, 0.002);
}

TEST_F(ContestTest, TheFinalRedeemsAConfigThatWasUnlucky) {
  contest.enter(taking(100));
  flukes[taking(97)] = {1.1, 1.1, 1.1, 1.1};
  contest.enter(taking(97));
  EXPECT_EQ(chosen.back(), taking(100));
  contest.hold_final();
  EXPECT_EQ(chosen.back(), taking(97));
}

TEST_F(ContestTest, AStaleTimeOfAnEarlierRunIsTakenAgain) {
  const Record stale = {.config = taking(130), .seconds = 0.01};
  store({stale});
  contest.recall(stale);
  contest.enter(taking(100));
  EXPECT_EQ(chosen.back(), taking(100));
}

TEST_F(ContestTest, ALeaderThatIsWrongOnlyLaterLosesItsPlace) {
  for (const int64_t ms : {150, 100}) contest.enter(taking(ms));
  wrong.insert(taking(100));
  contest.hold_final();
  EXPECT_EQ(stored[taking(100)].failure, Failure::wrong_answer);
  EXPECT_EQ(contest.leader().value().config, taking(150));
}

}  // namespace
}  // namespace temper::impl
