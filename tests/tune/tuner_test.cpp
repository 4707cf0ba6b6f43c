#include "tune/tuner.hpp"

#include <gmock/gmock.h>

#include <filesystem>

#include "device/discovery.hpp"
#include "dispatch/choose.hpp"
#include "dispatch/task.hpp"
#include "support/checks.hpp"
#include "tune/seeds.hpp"

namespace temper::impl {
namespace {

using ::testing::AnyOf;
using ::testing::Optional;

Call square(int64_t order, std::optional<int64_t> count = {}) {
  return {.shape = {.m = order, .n = order, .k = order}, .count = count};
}

class TunerTest : public ::testing::Test {
 protected:
  /// Runs until `is_enough`. The budget is only a bound, so that a slow machine fails no test.
  std::vector<TunedRow> run(const Workload& workload,
                            const std::function<bool(std::span<const TunedRow>)>& is_enough) {
    const auto worker =
        std::filesystem::read_symlink("/proc/self/exe").replace_filename(FAULTY_WORKER);
    return tune(workload, target,
                {.budget_seconds = 300,
                 .sources = sources,
                 .workers = {.command = {worker, wrong, crashing, hanging}, .patience_seconds = 3},
                 .on_progress = [&](auto rows, double) { return !is_enough(rows); }});
  }

  /// Plausible configs that launch differently and share as few kernels as they can.
  std::vector<Config> some_configs(const Call& call, size_t count) const {
    const Space space = space_of(problem_of(call), target);
    std::map<uint64_t, Config> distinct;
    for (const Config& config : plausible_configs(problem_of(call), target)) {
      const auto forecast = space.forecast(config);
      if (forecast && distinct.size() < count) distinct.emplace(forecast->fingerprint, config);
    }
    std::vector<Config> configs;
    configs.reserve(distinct.size());
    for (const auto& entry : distinct) configs.push_back(entry.second);
    return configs;
  }

  /// Stores made-up times that rank the configs in their order.
  void rank(const std::vector<Config>& configs, const Call& call, const DeviceInfo& device) {
    std::vector<Record> records;
    records.reserve(configs.size());
    for (const Config& config : configs) {
      records.push_back({.task = task_of(problem_of(call)),
                         .config = config,
                         .version = find_family(config.family)->version,
                         .seconds = 1e-6 * (1 + 0.01 * static_cast<double>(records.size()))});
    }
    Database(sources).store(device, records);
  }

  /// The latest record of each config.
  std::map<Config, Record> stored(const Call& call) const {
    std::map<Config, Record> latest;
    for (const Record& record : Database(sources).records_of(target.device, "gemm")) {
      if (record.task == task_of(problem_of(call))) latest[record.config] = record;
    }
    return latest;
  }

  Choice choice(const Call& call) const {
    return choose(problem_of(call), target, Database(sources));
  }

  testing::TemporaryFolder folder;
  Database::Sources sources = {.user_dir = folder.path(), .shipped = false};
  Target target = {find_device({})};
  std::string wrong, crashing, hanging;
};

TEST_F(TunerTest, StoresEachKindOfFailureGoesOnAndLetsNoBadConfigWin) {
  const Call call = square(64);
  const std::vector<Config> configs = some_configs(call, 4);
  wrong = to_string(configs[0]);
  crashing = to_string(configs[2]);
  hanging = to_string(configs[3]);
  rank(configs, call, target.device);
  ASSERT_EQ(choice(call).winner.config, configs[0]);

  const TunedRow row = run(
      {call}, [&](auto rows) { return rows[0].trials >= 4 && rows[0].failures.size() == 3; })[0];
  const std::map<Config, Record> records = stored(call);
  EXPECT_EQ(records.at(configs[0]).failure, Failure::wrong_answer);
  EXPECT_THAT(records.at(configs[2]).failure,
              Optional(AnyOf(Failure::crash, Failure::lost_context)));
  EXPECT_EQ(records.at(configs[3]).failure, Failure::hang);
  EXPECT_EQ(choice(call).winner.config, row.after.value().config);
  EXPECT_FALSE(records.at(row.after->config).failure);
}

TEST_F(TunerTest, TimesThePortfolioOfAWiderGroupThoughTheDeviceHasRecords) {
  const Call call = square(64);
  const std::vector<Config> configs = some_configs(call, 3);
  DeviceInfo relative = target.device;
  relative.strings.name += " 2";
  rank({configs[0]}, call, target.device);
  rank({configs[1], configs[2]}, call, relative);

  // A GPU times configs in the order that their compiles end, of which 32 may be under way.
  const int64_t enough = target.device.strings.type == DeviceType::cpu ? 3 : 40;
  run({call}, [&](auto rows) { return rows[0].trials >= enough; });
  for (const Config& config : configs)
    EXPECT_TRUE(stored(call).contains(config)) << to_string(config);
}

TEST_F(TunerTest, SpendsItsTrialsWhereTheProgramSpendsItsTime) {
  const std::vector<TunedRow> rows = run({square(64, 1), square(128, 1'000'000)}, [](auto so_far) {
    return so_far[0].trials + so_far[1].trials >= 5;
  });
  EXPECT_LE(rows[0].trials, 1);
}

TEST_F(TunerTest, TunesAGpuWhileItCompiles) {
  // The tuner goes by the type alone, so a CPU can stand in.
  target.device.strings.type = DeviceType::gpu;
  const Workload workload = {square(64), square(128)};
  const std::vector<TunedRow> rows =
      run(workload, [](auto so_far) { return so_far[0].trials >= 2 && so_far[1].trials >= 2; });
  for (const TunedRow& row : rows) {
    EXPECT_TRUE(row.failures.empty());
    EXPECT_EQ(choice(row.call).winner.level, Level::device);
    EXPECT_EQ(choice(row.call).winner.config, row.after.value().config);
  }
}

TEST_F(TunerTest, AProblemThatDoesNotFitIsReportedAndBlamesNoConfig) {
  const Call huge = {.shape = {.m = 100'000'000, .n = 8, .k = 100'000}};
  const std::vector<TunedRow> rows = run(
      {huge, square(64)}, [](auto so_far) { return !so_far[0].error.empty() && so_far[1].after; });
  EXPECT_THAT(rows[0].error, ::testing::HasSubstr("cannot allocate"));
  EXPECT_TRUE(stored(huge).empty());
  EXPECT_TRUE(rows[1].after);
}

}  // namespace
}  // namespace temper::impl
