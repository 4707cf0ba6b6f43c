#include "verify/timing.hpp"

#include <gmock/gmock.h>

#include <set>

#include "core/error.hpp"
#include "support/setup.hpp"
#include "verify/trial.hpp"

namespace temper::impl {
namespace {

using ::testing::ElementsAre;

TEST(Timing, EachCopyOfATrialsOperandsIsApartAndGivesTheSameResult) {
  Queue queue = testing::new_queue();
  const Problem problem = problem_of({.m = 30, .n = 1, .k = 50});
  const Executable& executable = queue.executable_for(problem);
  Trial trial(queue, problem);
  trial.replicate(64 * kKiB);
  std::set<std::pair<void*, int64_t>> places;
  std::set<std::array<float, 30>> results;
  const auto call = [&] { queue.launch(executable, trial.arguments()); };
  for (int turn = 0; turn < 4; ++turn, trial.rotate()) {
    call();
    const View& c = trial.result();
    std::array<float, 30> values{};
    queue.stream().read(c.memory, 4 * c.offset, std::as_writable_bytes(std::span(values)));
    ASSERT_FALSE(std::isnan(values.back()));
    places.emplace(c.memory.handle, c.offset);
    results.insert(values);
  }
  EXPECT_EQ(places.size(), 4);
  EXPECT_EQ(results.size(), 1);
  trial.rotate();
  EXPECT_TRUE(trial.check(call).correct);
}

TEST(Timing, AHeldStreamGoesOnIfTheCallsWaitForIt) {
  Queue queue = testing::new_queue();
  EXPECT_GE(queue.stream().time_on_device([&] { queue.stream().finish(); }), 0);
  EXPECT_THROW(queue.stream().time_on_device([] { reject("it fails"); }), Error);
  queue.stream().finish();
}

TEST(Timing, ContendersTakeTurnsInAChangingOrder) {
  std::string order;
  const auto contender = [&](char name, double seconds) -> Round {
    return [&order, name, seconds](int64_t) {
      order += name;
      return seconds;
    };
  };
  const std::vector<Round> rounds = {contender('a', 1), contender('b', 1.1), contender('c', 2)};
  EXPECT_THAT(time_in_contest(rounds, {.rounds = 4}, 1.5), ElementsAre(1, 1.1, 2));
  EXPECT_EQ(order, "abccbaabba");
}

TEST(Timing, OneFastMomentOfTheMachineDoesNotDecideAContest) {
  int turn = 0;
  const auto contender = [&](double seconds) -> Round {
    return [&turn, seconds](int64_t) {
      ++turn;
      return seconds * (turn == 2 || turn > 5 ? 1 : 2);
    };
  };
  const std::vector<Round> rounds = {contender(1), contender(1.125)};
  const std::vector<double> times = time_in_contest(rounds, {.rounds = 5}, 1.2);
  EXPECT_DOUBLE_EQ(times[1] / times[0], 1.125);
}

TEST(Timing, AShortCallIsTimedInRoundsLongEnoughToHideTheWait) {
  const Round round = [](int64_t calls) { return 3e-6 + 50e-6 / static_cast<double>(calls); };
  EXPECT_NEAR(time_together({&round, 1}).front(), 3e-6, 3e-8);
}

TEST(Timing, NoiseIgnoresOneSlowRoundButNotSeveral) {
  const auto noise_among = [](std::vector<double> times) {
    size_t next = 0;
    const Round round = [&](int64_t) { return times.at(next++); };
    double noise = -1;
    time_together({&round, 1}, {}, &noise);
    return noise;
  };
  EXPECT_EQ(noise_among({2, 2, 9, 2, 2}), 0);
  EXPECT_EQ(noise_among({2, 3, 9, 2, 2}), 0.5);
}

TEST(Trial, PassesTheProductAndFailsOneWrongOrMissingElement) {
  Queue queue = testing::new_queue();
  const Problem problem = problem_of(Shape{.m = 64, .n = 64, .k = 64});
  Trial trial(queue, problem);
  const Executable& executable = queue.executable_for(problem);
  EXPECT_TRUE(trial.check(executable).correct);
  EXPECT_FALSE(trial.check([] {}).correct) << "the last run's result must not pass again";

  for (const int64_t element : {0, 64 * 64 - 1}) {
    const Verdict verdict = trial.check([&] {
      queue.launch(executable, trial.arguments());
      float value = 0;
      const auto bytes = std::as_writable_bytes(std::span(&value, 1));
      queue.stream().read(trial.result().memory, 4 * element, bytes);
      value += 0.001F;
      queue.stream().write(trial.result().memory, 4 * element, bytes);
    });
    EXPECT_FALSE(verdict.correct);
  }
}

}  // namespace
}  // namespace temper::impl
