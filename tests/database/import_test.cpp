#include "database/import/import.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "database/fixture.hpp"
#include "database/gzipped.hpp"
#include "database/rank/evaluate.hpp"
#include "database/rank/look_up.hpp"
#include "database/store/prune.hpp"
#include "os/files.hpp"

namespace temper::impl {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::ThrowsMessage;
using testing::UnorderedElementsAre;

constexpr std::string_view kOpenCache = R"({
  "device_name": "NVIDIA A30", "kernel_name": "blur", "problem_size": [64, "tile*2"],
  "tune_params_keys": ["tile", "PRECISION"], "cache": {
  "8": {"tile": 8, "PRECISION": 64, "time": 1.5, "GFLOP/s": 3, "timestamp": "2024-05-06 07:08"},
  "16": {"tile": 16, "PRECISION": 64, "time": "CompilationFailedConfig"},
  "32": {"tile": 32, "PRECISION": 64, "time": 0},
  "x": {"tile": "wide", "PRECISION": 64, "time": 2},
)";

constexpr std::string_view kT4 = R"({"metadata": {"timeunit": "microseconds"}, "results": [
  {"configuration": {"tile": 8, "fast": true}, "invalidity": "correct",
   "measurements": [{"name": "power", "value": 9}, {"name": "time", "value": 250, "unit": ""}]},
  {"configuration": {"tile": 16, "fast": false}, "invalidity": "correctness"}]})";

/// Each record as "tile=8: 0.0005" or "tile=8: build".
std::vector<std::string> outcomes_of(const Imported& imported) {
  std::vector<std::string> outcomes;
  for (const Record& record : imported.content.records()) {
    outcomes.push_back(to_string(record.config.parameters) + ": " +
                       (record.failure ? std::string(name_of(*record.failure))
                                       : fmt::format("{}", record.seconds)));
  }
  return outcomes;
}

/// A cache with one parameter, and `rest` after the brace that opens its entries.
Imported cache_with(const std::string& rest) {
  return parse_import(R"({"kernel_name": "a {b\" NaN", "tune_params_keys": ["tile"], "cache": {)" +
                      rest);
}

/// A T4 file with one result.
Imported t4_with(std::string_view members, std::string_view time_unit = "") {
  return parse_import(fmt::format(
      R"({{"metadata": {{"timeunit": "{}"}}, "results": [{{"configuration": {{"tile": 8}}, {}}}]}})",
      time_unit, members));
}

class Import : public ScratchDatabase {
 protected:
  std::string write(const std::string& name, std::string_view text) const {
    publish_file(root + "/" + name, text, Durability::disposable);
    return root + "/" + name;
  }

  std::vector<Imported> read(const std::vector<std::string>& paths,
                             const ImportOptions& options = {}) const {
    return read_imports(paths, options, rules);
  }

  IdentityRules rules{""};
};

TEST_F(Import, AnInterruptedKernelTunerCacheGivesTimesFailuresAndRefusals) {
  const Imported imported = parse_import(std::string(kOpenCache));
  const Task task = {"blur", "f64", "f64", "default", "", {{"m", 64}}};
  EXPECT_THAT(imported.content.records(),
              ElementsAre(Record{task, tile(16), 1, "", "", "Kernel Tuner", 0, Failure::build},
                          Record{task, tile(8), 1, "", "2024-05-06", "Kernel Tuner", 0.0015}));
  EXPECT_EQ(imported.refusals.size(), 2);
}

TEST_F(Import, TheFailuresOfEveryKernelTunerReleaseAreRead) {
  const std::pair<std::string, std::string> cases[] = {
      {R"("time": 1e+20)", "launch"},
      {R"("time": 1.7976931348623157e+308)", "launch"},
      {R"("time": "InvalidConfig")", "refused"},
      {R"("time": "ErrorConfig")", "launch"},
      {R"("GFLOP/s": "CompilationFailedConfig")", "build"},
      {R"("time": 2, "energy": "RuntimeFailedConfig")", "launch"},
      {R"("__error__": "InvalidConfig")", "refused"},
      {R"("__error__": "CompilationFailedConfig", "times": [])", "build"},
      {R"("__error__": "NotYetInvented", "time": 2)", "launch"},
      {R"("__error__": null, "time": 2)", "0.002"},
      {R"("GFLOP/s": 7, "times": [1, 3])", "0.002"},
      {R"("time": 2, "power": NaN, "GFLOP/s": Infinity, "cost": -Infinity)", "0.002"}};
  for (const auto& [members, outcome] : cases) {
    EXPECT_THAT(outcomes_of(cache_with(R"("8": {"tile": 8, )" + members + "}}}")),
                ElementsAre("tile=8: " + outcome))
        << members;
  }
  for (const std::string members : {R"("GFLOP/s": 7)", R"("time": NaN)", R"("time": "slow")"}) {
    EXPECT_EQ(cache_with(R"("8": {"tile": 8, )" + members + "}}}").refusals.size(), 1) << members;
  }
}

TEST_F(Import, ACacheMayEndAfterAnyWholeEntry) {
  for (const std::string entry :
       {R"("8": {"tile": 8, "time": 2})", R"("8": {"tile": 8, "time": 2, "more": {"a": {}}})"}) {
    for (const std::string ending : {"", ",", "\n", ",\r\n", "\n  ,", "}", "}\n}", "}}\n"}) {
      const Imported imported = cache_with(entry + ending);
      EXPECT_THAT(outcomes_of(imported), ElementsAre("tile=8: 0.002")) << entry << ending;
      EXPECT_EQ(imported.content.series.at(0).task.kernel, "a {b\" NaN");
    }
  }
  EXPECT_EQ(cache_with("").content.record_count(), 0);
  // The time may have lost digits.
  EXPECT_THAT([] { cache_with(R"("8": {"tile": 8, "time": 2)"); },
              ThrowsMessage<Error>(HasSubstr("end of input")));
}

TEST_F(Import, AParameterThatAnEntryLacksComesFromItsKey) {
  const Imported imported = parse_import(R"json({"tune_params_keys": ["y", "shape", "x", "fast"],
    "tune_params": {"shape": [[2, 3]]}, "cache": {
    "4,(2, 3),-1,True": {"time": 1}, "8.0,(2, 3),2,False": {"x": 2, "time": 2},
    "16,3,True": {"time": 3}, "wide,(2, 3),1,True": {"time": 4}}})json");
  EXPECT_THAT(outcomes_of(imported),
              UnorderedElementsAre("fast=1 x=-1 y=4: 0.001", "fast=0 x=2 y=8: 0.002"));
  EXPECT_THAT(imported.refusals, ElementsAre(Key(HasSubstr("16,3,True")), Key(HasSubstr("wide"))));
}

TEST_F(Import, AParameterWithOneValueThatIsNoWholeNumberBecomesTheVariant) {
  const Imported imported = parse_import(R"({"tune_params_keys": ["real", "tile", "none", "eps"],
    "tune_params": {"real": ["half"], "tile": [8], "none": [{}], "eps": [0.5]}, "cache": {
    "half,8,{},0.5": {"real": "half", "tile": 8, "none": {}, "eps": 0.5, "time": 1}}})");
  EXPECT_THAT(outcomes_of(imported), ElementsAre("tile=8: 0.001"));
  EXPECT_EQ(imported.content.series.at(0).task.variant, "eps=0.5 real=half");
}

TEST_F(Import, T4TakesEveryUnitOfTime) {
  const std::pair<std::string, std::string> cases[] = {
      {"Seconds", "2"},          {"sec", "2"},         {"miliseconds", "0.002"},
      {" msec", "0.002"},        {"\u00b5s", "2e-06"}, {"\u03bcs", "2e-06"},
      {"Microseconds", "2e-06"}, {"ns", "2e-09"},      {"min", "120"}};
  for (const auto& [unit, seconds] : cases) {
    const auto measured = [](std::string_view own_unit) {
      return fmt::format(R"("objectives": ["Duration"], "measurements": [
          {{"name": "Duration", "value": 2, "unit": "{}"}}])",
                         own_unit);
    };
    EXPECT_THAT(outcomes_of(t4_with(measured(unit), "h")), ElementsAre("tile=8: " + seconds));
    EXPECT_THAT(outcomes_of(t4_with(measured(""), unit)), ElementsAre("tile=8: " + seconds));
  }
}

TEST_F(Import, T4FindsTheKernelsTimeUnderAnyName) {
  for (
      const std::string_view members : {
          R"("objectives": ["energy", "Cost"], "measurements": [{"name": "copy", "value": 9, "unit": "s"},
              {"name": "energy", "value": 7, "unit": "J"}, {"name": "cost", "value": 2, "unit": "ms"}])",
          R"("objectives": ["time_x_energy"], "measurements": [
              {"name": "time_x_energy", "value": 7, "unit": "ms"}, {"name": "time", "value": 2000}])",
          R"("objectives": ["GFLOP/s"], "times": {"runtimes": [1000, 3000]},
              "measurements": [{"name": "GFLOP/s", "value": 7, "unit": ""}])",
          R"("objectives": ["compile_time"], "measurements": [
              {"name": "compile_time", "value": 7, "unit": "s"}, {"name": "run", "value": 2, "unit": "ms"}])",
          R"("measurements": [{"name": "runtime [ms]", "value": [1, 3]}])",
          R"("measurements": [{"name": "time", "value": "2000"}])",
          R"("times": {"runtimes": [2000]})",
      }) {
    EXPECT_THAT(outcomes_of(t4_with(members, "us")), ElementsAre("tile=8: 0.002")) << members;
  }
}

TEST_F(Import, T4TakesNothingElseForATime) {
  for (const std::string name : {"GFLOP/s", "energy", "timestamp", "times", "time_x_energy"}) {
    const Imported imported = t4_with(
        fmt::format(R"("objectives": ["{0}"], "measurements": [{{"name": "{0}", "value": 7}}])",
                    name),
        "ms");
    EXPECT_THAT(imported.refusals, ElementsAre(Key(HasSubstr("unit of time")))) << name;
  }
  for (
      const auto& [members, cause] :
      {std::pair{R"("measurements": [{"name": "time", "value": 7, "unit": "cycles"}])", "'cycles'"},
       {R"("times": {"runtimes": [7]})", "timeunit"},
       {R"("measurements": [{"name": "a", "value": 1, "unit": "s"}, {"name": "b", "value": 2, "unit": "s"}])",
        "objectives"}}) {
    EXPECT_THAT(t4_with(members).refusals, ElementsAre(Key(HasSubstr(cause)))) << members;
  }
}

TEST_F(Import, AT4FailureMayStandInAMeasurementOrInTheCorrectness) {
  EXPECT_THAT(
      outcomes_of(t4_with(R"("measurements": [{"name": "GFLOP/s", "value": "InvalidConfig"}])")),
      ElementsAre("tile=8: refused"));
  EXPECT_THAT(outcomes_of(t4_with(R"("correctness": false)")), ElementsAre("tile=8: wrong_answer"));
}

TEST_F(Import, PublicFilesOfKttAndOfInterruptedRunsImportWhole) {
  if (test_data().empty()) GTEST_SKIP() << "TEMPER_TEST_DATA is not set";
  const std::tuple<std::string, size_t, double> cases[] = {
      {"kernel_tuner_1.5.0_with_failures.json", 4, 1.15625e-5},
      {"ktt_coulomb_2080_converted.t4.json.gz", 210, 3.037408e-3},
      {"ktt_vector_add_converted.t4.json", 4, 9.6256e-5},
      {"open_cache_looks_like_closed.json", 2, 3.87532792e-3},
      {"open_cache_no_comma.json", 2, 3.87532792e-3}};
  for (const auto& [name, count, first_seconds] : cases) {
    const Imported imported = read({test_data() + "/refused/" + name}, {"k", {.name = "X"}}).at(0);
    EXPECT_THAT(imported.refusals, IsEmpty()) << name;
    EXPECT_EQ(imported.content.record_count(), count) << name;
    EXPECT_EQ(imported.content.series.at(0).results.at(0).seconds, first_seconds) << name;
  }
}

TEST_F(Import, AClblastFileGivesItsDeviceKernelAndPrecision) {
  const Imported imported = parse_import(R"({"kernel_family": "xdot_1", "precision": "3232",
    "arg_n": "4096", "arg_alpha": "2.00", "device": "gfx1100", "device_type": "GPU",
    "clblast_device_name": "Radeon RX 7900 XTX", "device_compute_units": "48", "results": [
    {"kernel": " Xdot ", "time": 0.25, "parameters": {"PRECISION": 3232, "WGS1": 64}}]})");
  const Record record = imported.content.records().at(0);
  EXPECT_EQ(to_string(record.task), "Xdot c32 n=4096");
  EXPECT_EQ(to_string(record.config), "Xdot WGS1=64");
  EXPECT_EQ(record.seconds, 0.00025);
  EXPECT_EQ(rules.identify(imported.content.device.strings).model, "radeon rx 7900 xtx");
  EXPECT_EQ(imported.content.device.limits.compute_units, 48);
}

TEST_F(Import, ASizeInQuotesCountsAndADateInAnotherOrderIsNotGuessedAt) {
  const Imported imported =
      parse_import(R"({"problem_size": "64", "tune_params_keys": [], "cache": {
    "a": {"time": 1, "timestamp": "2024-05-06T07:08"}, "b": {"time": 2, "timestamp": "06/05/2024"}}})");
  EXPECT_EQ(imported.content.record_count(), 1);
  EXPECT_EQ(imported.content.series.at(0).task.extents, (NamedIntegers{{"m", 64}}));
  EXPECT_THAT(imported.refusals, ElementsAre(Key(HasSubstr("YYYY-MM-DD"))));

  Record record = timed(8, 1);
  record.date = "06.05.2024";
  const std::string own = to_json(make_record_file(gpu("X"), {&record, 1}));
  EXPECT_THAT([&] { parse_import(own); }, ThrowsMessage<Error>(HasSubstr("'06.05.2024'")));
  // A file that is already in the database keeps its records.
  const LoadedFile loaded = load_records(write("own.json", own));
  EXPECT_THAT(loaded.content.records(), ElementsAre(record));
  EXPECT_THAT(loaded.problems, ElementsAre(HasSubstr("'06.05.2024'")));
}

TEST_F(Import, AMissingFieldNamesTheFlagThatSuppliesIt) {
  const std::string path = write("t4.json", kT4);
  EXPECT_THAT([&] { read({path}, {.kernel = "blur"}); }, ThrowsMessage<Error>(HasSubstr("--name")));
  EXPECT_THAT([&] { read({path}, {.strings = {.name = "X"}}); },
              ThrowsMessage<Error>(HasSubstr("--kernel")));

  const auto records = read({path}, {"blur", {.name = "X"}}).at(0).content.records();
  EXPECT_EQ(to_string(records.at(0).config), "blur fast=1 tile=8");
  EXPECT_EQ(records.at(0).seconds, 0.00025);
  EXPECT_EQ(records.at(1).failure, Failure::wrong_answer);
}

TEST_F(Import, FlagsNeverMakeSeveralDevicesOrKernelsOne) {
  const std::string cache_path = write("cache.json", kOpenCache);
  const auto files = read({cache_path, write("t4.json", kT4)}, {"other", {.name = "X"}});
  EXPECT_EQ(files.at(0).content.device.strings.name, "NVIDIA A30");
  EXPECT_EQ(files.at(0).content.series.at(0).task.kernel, "blur");
  EXPECT_EQ(files.at(1).content.device.strings.name, "X");

  const std::string own =
      write("own.json", to_json(make_record_file(gpu("Y"), std::vector{timed(8, 1)})));
  EXPECT_THAT(
      [&] {
        read({cache_path, own}, {.strings = {.name = "X"}});
      },
      ThrowsMessage<Error>(HasSubstr("2 devices")));
  EXPECT_EQ(read({own}, {.strings = {.name = "X"}}).at(0).content.device.strings.name, "X");
}

TEST_F(Import, GzipAndAByteOrderMarkChangeNothingAndACutFileIsRejected) {
  const std::string zipped = write("cache.gz", gzipped("\xef\xbb\xbf" + std::string(kOpenCache)));
  EXPECT_EQ(read({zipped}).at(0).content.records(),
            parse_import(std::string(kOpenCache)).content.records());

  fs::resize_file(to_path(zipped), fs::file_size(to_path(zipped)) - 4);
  EXPECT_THAT([&] { read({zipped}); }, ThrowsMessage<Error>(HasSubstr("unexpected end of file")));
  EXPECT_THAT([&] { read({write("x.json", "{}")}); }, ThrowsMessage<Error>(HasSubstr("T4")));
}

TEST_F(Import, EveryPublicFileImportsAndTwiceChangesNothing) {
  if (test_data().empty()) GTEST_SKIP() << "TEMPER_TEST_DATA is not set";
  std::vector<RecordFile> files;
  for (const char* folder : {"/clblast-tuner", "/kernel-tuner/samples"}) {
    for (const auto& entry : fs::recursive_directory_iterator(test_data() + folder)) {
      if (!entry.is_regular_file()) continue;
      const bool is_t4 = entry.path().string().find("T4") != std::string::npos;
      const auto imported = read({to_utf8(entry.path())},
                                 is_t4 ? ImportOptions{"k", {.name = "A100"}} : ImportOptions{});
      EXPECT_TRUE(imported.at(0).refusals.empty()) << entry.path();
      files.push_back(imported.at(0).content);
    }
  }
  EXPECT_GT(merge_records(dir, files), 18000);
  const std::string path = record_paths_in(dir).at(0);
  const std::string before = fingerprint_of(path);
  EXPECT_EQ(merge_records(dir, files), 0);
  EXPECT_EQ(fingerprint_of(path), before);
}

TEST(Prune, KeepsFailuresEachTasksBestAndThePortfoliosTimesEverywhere) {
  const Task small = task_of(8);
  const std::vector records = {
      timed(1, 1),          timed(2, 9),        timed(3, 1.1),           timed(4, 5),
      timed(5, 0.5),        timed(5, 7),        timed(1, 9, small),      timed(2, 1, small),
      timed(3, 1.1, small), timed(4, 5, small), failed(6, Failure::hang)};
  const RecordFile kept = pruned(make_record_file(gpu("X"), records), 3);
  EXPECT_THAT(kept.records(),
              UnorderedElementsAre(timed(1, 1), timed(2, 9), timed(3, 1.1), timed(1, 9, small),
                                   timed(2, 1, small), timed(3, 1.1, small), timed(5, 7),
                                   failed(6, Failure::hang)));
  EXPECT_EQ(kept.configs.size(), 5);
}

TEST(Prune, KeepsEachTasksRunnersUpThoughThePortfolioIsFull) {
  std::vector<Record> records;
  for (int task = 0; task < 6; ++task) {
    for (int rank = 1; rank <= 3; ++rank)
      records.push_back(timed(10 * task + rank, rank, task_of(8 << task)));
  }
  const std::vector<Record> kept = pruned(make_record_file(gpu("X"), records), 6).records();
  EXPECT_EQ(std::ranges::count(kept, 2, &Record::seconds), 6);
  EXPECT_EQ(kept.size(), 12);
}

class Evaluate : public Import {
 protected:
  std::shared_ptr<const IndexedFile> indexed(const RecordFile& file) const {
    return IndexedFile::open({.load = [&] { return LoadedFile{file}; }}, rules);
  }

  /// For a GPU unlike any of them.
  uint64_t default_of(const IndexedFiles& files) const {
    const IndexedTable& table = files.front()->tables.front();
    const Query query = {.task = table.task_of(table.tasks.front()), .device = gpu("X"), .top = 1};
    Evidence evidence(query, files);
    const Answer answer = look_up(evidence, rules.identify(query.device.strings), {});
    return hash_of(answer.candidates.at(0).config);
  }

  static double mean(const std::vector<DeviceScore>& scores, double DeviceScore::*figure) {
    double sum = 0;
    for (const DeviceScore& score : scores) sum += score.*figure;
    return sum / static_cast<double>(scores.size());
  }
};

TEST_F(Evaluate, ScoresEachDeviceOnWhatTheOthersChooseAmongCommonConfigs) {
  store(gpu("A"), {timed(1, 1), timed(2, 4), timed(3, 0.5)});
  store(gpu("B"), {failed(1, Failure::launch), timed(2, 3), timed(4, 9)});
  const std::vector<DeviceScore> scores = evaluate(open().files(), "blur");
  ASSERT_EQ(scores.size(), 2);
  EXPECT_EQ(scores[0].of_default, 0.25);
  EXPECT_EQ(scores[1].of_default, 0);
  EXPECT_EQ(scores[1].of_best_of_5, 1);
}

TEST_F(Evaluate, PublicDataReachesItsScoresAndBadSubmissionsCostLittle) {
  if (test_data().empty()) GTEST_SKIP() << "TEMPER_TEST_DATA is not set";
  double of_default = 0;
  double of_best_of_5 = 0;
  for (const char* set : {"gemm", "convolution", "dedispersion"}) {
    std::vector<RecordFile> files;
    IndexedFiles clean;
    for (const auto& entry : fs::directory_iterator(test_data() + "/kernel-tuner/" + set)) {
      const bool unnamed = entry.path().filename() == "MI250X.json.gz";
      files.push_back(
          read({to_utf8(entry.path())}, {"k", {.name = unnamed ? "gfx90a" : ""}}).at(0).content);
      clean.push_back(indexed(files.back()));
    }
    const std::vector<DeviceScore> scores = evaluate(clean, "k");
    const double baseline = mean(scores, &DeviceScore::of_default);
    of_default += baseline / 3;
    of_best_of_5 += mean(scores, &DeviceScore::of_best_of_5) / 3;

    const auto score_of = [](const IndexedFiles& all) {
      return mean(evaluate(all, "k"), &DeviceScore::of_default);
    };
    const uint64_t group_default = default_of(clean);
    double worst_loss = 0;
    for (size_t i = 0; i < files.size(); ++i) {
      // Five configs from another model of the same architecture.
      RecordFile partial = files[i];
      partial.device.strings.name += " B";
      partial.series.resize(1);
      partial.series[0].results.resize(5);
      IndexedFiles with_partial = clean;
      with_partial.push_back(indexed(partial));
      worst_loss = std::max(worst_loss, baseline - score_of(with_partial));

      // A time a hundred times too small: of the fastest config, a middling one, or the default.
      // The true time is lost with it, and only what it costs beyond that counts.
      auto& results = files[i].series[0].results;
      std::ranges::stable_sort(results, {}, [](const RecordFile::Result& one) {
        return std::pair(one.failure.has_value(), one.seconds);
      });
      const auto shared = std::ranges::find(results, group_default, [&](const auto& one) {
        return hash_of(files[i].configs[one.config].config);
      });
      for (const ptrdiff_t rank :
           {ptrdiff_t{0}, std::ssize(results) / 3, shared - results.begin()}) {
        if (rank == std::ssize(results)) continue;
        RecordFile spoilt = files[i], lacking = files[i];
        spoilt.series[0].results[rank].seconds /= 100;
        lacking.series[0].results.erase(lacking.series[0].results.begin() + rank);
        IndexedFiles with_spoilt = clean, with_lacking = clean;
        with_spoilt[i] = indexed(spoilt);
        with_lacking[i] = indexed(lacking);
        worst_loss = std::max(worst_loss,
                              std::min(baseline, score_of(with_lacking)) - score_of(with_spoilt));
      }
    }
    std::printf("%s: default %.3f; a bad submission costs at most %.3f\n", set, baseline,
                worst_loss);
    EXPECT_LT(worst_loss, 0.03) << set;
  }
  EXPECT_GE(of_default, 0.84);
  EXPECT_GE(of_best_of_5, 0.90);
}

}  // namespace
}  // namespace temper::impl
