#include "tune/tuner.hpp"

#include <gmock/gmock.h>

#include <filesystem>

#include "device/discovery.hpp"
#include "device/kernel_source.hpp"
#include "dispatch/choose.hpp"
#include "dispatch/task.hpp"
#include "support/checks.hpp"
#include "support/records.hpp"
#include "tune/earlier_runs.hpp"
#include "tune/seeds.hpp"

namespace temper::impl {
namespace {

using ::testing::AnyOf;
using ::testing::Optional;

WorkloadRow square(int64_t order, std::optional<int64_t> count = {}) {
  return {.shape = {.m = order, .n = order, .k = order}, .count = count};
}

class TunerTest : public ::testing::Test {
 protected:
  /// Runs until `is_enough`. The tuner's clock stands still, so that the machine's speed decides
  /// nothing, except while a planted hang has yet to be found.
  std::vector<TunedRow> run(const Workload& workload,
                            const std::function<bool(std::span<const TunedRow>)>& is_enough) {
    constexpr double kLongestRun = 800;
    const auto worker =
        std::filesystem::read_symlink("/proc/self/exe").replace_filename(FAULTY_WORKER);
    const Stopwatch stopwatch;
    const auto on_progress = [&](std::span<const TunedRow> rows, double) {
      if (!hanging.empty() && !rows[0].failures.contains(Failure::hang)) now = stopwatch.seconds();
      return !is_enough(rows) && stopwatch.seconds() < kLongestRun;
    };
    return tune(workload, target,
                {.budget_seconds = kLongestRun,
                 .sources = sources,
                 .workers = {.command = {worker, wrong, crashing, hanging},
                             .patience_seconds = 0.5,
                             .clock = [&] { return now; }},
                 .batch_size = batch_size,
                 .on_progress = on_progress});
  }

  /// Plausible configs that launch differently and share as few kernels as they can.
  std::vector<Config> some_configs(const WorkloadRow& call, size_t count) const {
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
  void rank(const std::vector<Config>& configs, const WorkloadRow& call, const DeviceInfo& device,
            const std::string& revision = kernel_revision()) {
    std::vector<Record> records;
    for (const Config& config : configs) {
      Record& record = records.emplace_back(record_of(problem_of(call), config));
      record.revision = revision;
      record.seconds = 1e-6 * (1 + 0.01 * static_cast<double>(records.size()));
    }
    Database(sources).store(device, records);
  }

  /// The latest record of each config.
  std::map<Config, Record> stored(const WorkloadRow& call) const {
    std::map<Config, Record> latest;
    for (const Record& record : records_of(Database(sources), target.device, "gemm")) {
      if (record.task == task_of(problem_of(call))) latest[record.config] = record;
    }
    return latest;
  }

  Choice choice(const WorkloadRow& call) const {
    return choose(problem_of(call), target, Database(sources));
  }

  testing::TemporaryFolder folder;
  Database::Sources sources = {.user_dir = folder.path(), .shipped = false};
  Target target = {find_device({})};
  std::string wrong, crashing, hanging;
  size_t batch_size = 256;
  double now = 0;
};

TEST_F(TunerTest, StoresEachKindOfFailureGoesOnAndLetsNoBadConfigWin) {
  const WorkloadRow call = square(64);
  const std::vector<Config> configs = some_configs(call, 4);
  hanging = to_string(configs[0]);  // First, so that no other config runs against the clock.
  wrong = to_string(configs[1]);
  crashing = to_string(configs[2]);
  rank(configs, call, target.device);
  ASSERT_EQ(choice(call).winner.config, configs[0]);

  const TunedRow row =
      run({call}, [&](auto rows) { return rows[0].after && rows[0].failures.size() == 3; })[0];
  const std::map<Config, Record> records = stored(call);
  EXPECT_EQ(records.at(configs[1]).failure, Failure::wrong_answer);
  EXPECT_THAT(records.at(configs[2]).failure,
              Optional(AnyOf(Failure::crash, Failure::lost_context)));
  EXPECT_EQ(records.at(configs[0]).failure, Failure::hang);
  EXPECT_EQ(choice(call).winner.config, row.after.value().config);
  EXPECT_FALSE(records.at(row.after->config).failure);
}

TEST_F(TunerTest, TimesThePortfolioOfAWiderGroupThoughTheDeviceHasRecords) {
  const WorkloadRow call = square(64);
  const std::vector<Config> configs = some_configs(call, 5);  // As many as a portfolio has.
  const std::vector own(configs.begin(), configs.begin() + 3);
  const std::vector others(configs.begin() + 2, configs.end());
  DeviceInfo relative = target.device;
  relative.strings.name += " 2";
  rank(own, call, target.device);
  rank(others, call, relative);

  Search search(space_of(problem_of(call), target));
  seed_from_database(search, query_for(problem_of(call), target), Database(sources));
  std::vector<Config> first;
  while (first.size() < configs.size())
    search.take(first.emplace_back(*search.propose().value().config));
  EXPECT_THAT(first, ::testing::UnorderedElementsAreArray(configs));

  // Trials of kernels that happen to be compiled may come in between.
  const auto is_stored = [&](const Config& config) { return stored(call).contains(config); };
  int64_t trials = 0;
  run({call}, [&](auto rows) {
    return std::exchange(trials, rows[0].trials) != rows[0].trials &&
           std::ranges::all_of(others, is_stored);
  });
  EXPECT_THAT(others, ::testing::Each(::testing::Truly(is_stored)));
}

TEST_F(TunerTest, AProblemIsTunedOnlyAfterEnoughTrialsInAllRuns) {
  const WorkloadRow call = {"axpy", {.n = 1}};
  EXPECT_FALSE(run({call}, [](auto rows) { return rows[0].trials >= 2; })[0].is_tuned);
  const TunedRow row = run({call}, [](auto rows) { return rows[0].is_tuned; })[0];
  EXPECT_TRUE(row.is_tuned);
  EXPECT_LE(row.trials, 2);
}

TEST_F(TunerTest, TimesOfOlderKernelCodeAreTakenAgain) {
  const WorkloadRow call = square(64);
  const std::vector<Config> configs = some_configs(call, 3);
  const auto stops_at_once = [](auto) { return true; };
  rank(configs, call, target.device, "0123456789abcdef");
  EXPECT_TRUE(EarlierRuns(sources, target.device).of(problem_of(call)).empty());
  EXPECT_FALSE(run({call}, stops_at_once)[0].is_tuned);
  run({call}, [](auto rows) { return rows[0].trials >= 1; });
  EXPECT_EQ(stored(call).at(configs[0]).revision, kernel_revision());
  rank(configs, call, target.device);
  EXPECT_TRUE(run({call}, stops_at_once)[0].is_tuned);
}

TEST_F(TunerTest, ALargeWorkloadStartsWithItsWeightiestRowsAndTunesSomeBeforeItOpensAll) {
  Workload workload;
  for (int64_t n = 1; n <= 3000; ++n) workload.push_back({"axpy", {.n = 64 * n}, {16, 16, 16}, n});
  const std::vector<TunedRow> rows =
      run(workload, [](auto so_far) { return std::ranges::any_of(so_far, &TunedRow::is_tuned); });
  const auto was_tried = [](const TunedRow& row) { return row.trials > 0; };
  EXPECT_THAT(std::ranges::count_if(rows, was_tried),
              ::testing::AllOf(::testing::Gt(0), ::testing::Lt(50)));
  EXPECT_TRUE(std::none_of(rows.begin(), rows.end() - 100, was_tried));
}

TEST_F(TunerTest, ABatchThatIsOutOfTimeEndsOnlyOnceItsProblemsAreTuned) {
  batch_size = 1;
  const Workload workload = {{"axpy", {.n = 4096}}, {"axpy", {.n = 8192}}};
  const std::vector<TunedRow> rows = run(workload, [&](auto so_far) {
    if (so_far[0].trials > 0) now = 500;  // Past half of the budget.
    return so_far[1].is_tuned;
  });
  EXPECT_EQ(rows[0].trials, kTrialsToTune);
  EXPECT_TRUE(rows[1].is_tuned);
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
      run(workload, [](auto so_far) { return so_far[0].trials >= 3 && so_far[1].trials >= 3; });
  for (const TunedRow& row : rows) {
    EXPECT_TRUE(row.failures.empty());
    EXPECT_TRUE(row.is_tuned);
    EXPECT_EQ(choice(row.call).winner.level, Level::device);
    EXPECT_EQ(choice(row.call).winner.config, row.after.value().config);
  }
}

TEST_F(TunerTest, AProblemThatDoesNotFitIsReportedAndBlamesNoConfig) {
  const WorkloadRow huge = {.shape = {.m = 100'000'000, .n = 8, .k = 100'000}};
  const std::vector<TunedRow> rows = run(
      {huge, square(64)}, [](auto so_far) { return !so_far[0].error.empty() && so_far[1].after; });
  EXPECT_THAT(rows[0].error, ::testing::HasSubstr("cannot allocate"));
  EXPECT_TRUE(stored(huge).empty());
  EXPECT_TRUE(rows[1].after);
}

}  // namespace
}  // namespace temper::impl
