// `temper identify` and `temper db`, run as a user runs them.

#include <fmt/core.h>
#include <sys/wait.h>

#include "database/fixture.hpp"
#include "os/files.hpp"

namespace temper::impl {
namespace {

using testing::HasSubstr;

class DbCommand : public ScratchDatabase {
 protected:
  /// Runs in the scratch folder, expects the exit status, and returns standard output.
  std::string run(const std::string& arguments, int status = 0) const {
    const std::string line = fmt::format("cd '{}' && TEMPER_CACHE_DIR=cache '{}' {} >out 2>err",
                                         root, TEMPER_COMMAND, arguments);
    const int result = std::system(line.c_str());
    EXPECT_EQ(WEXITSTATUS(result), status) << arguments << "\n" << read_file(root + "/err");
    return read_file(root + "/out");
  }

  /// Valid until the next call.
  JsonValue json(const std::string& arguments, int status = 0) {
    return document_.emplace(run(arguments + " --json", status)).root();
  }

  void write_cache(const std::string& name, const std::string& device, double time_of_8) const {
    publish_file(root + "/" + name,
                 fmt::format(R"({{"device_name": "{}", "kernel_name": "blur", "problem_size": [64],
                   "tune_params_keys": ["tile"], "cache": {{"8": {{"tile": 8, "time": {}}},
                   "16": {{"tile": 16, "time": 2}}, "32": {{"tile": 32, "time": -1}}}}}})",
                             device, time_of_8),
                 Durability::disposable);
  }

 private:
  std::optional<JsonDocument> document_;
};

TEST_F(DbCommand, IdentifyPrintsTheFiveParts) {
  EXPECT_EQ(
      json("identify --name 'AMD Ryzen 7 3700X' --platform 'Portable Computing Language'").dump(),
      R"({"architecture":"znver2","model":"ryzen 7 3700x","runtime":"PoCL","type":"CPU","vendor":"AMD"})");
  run("identify", 2);
}

TEST_F(DbCommand, ADescribedDeviceMayBeHugeButNotAbsurd) {
  const std::string explain = "explain gemv -m 999 -n 999 --name X --compute-units ";
  EXPECT_EQ(json(explain + "1048576")["level"].text(), "estimate");
  EXPECT_THAT(json(explain + "4611686018427387904", 2)["error"].text(),
              HasSubstr("at most 1048576"));
}

TEST_F(DbCommand, ImportCountsRecordsAndReportsChangedDefaults) {
  write_cache("a.json", "NVIDIA RTX A4000", 1.9);
  write_cache("b.json", "Radeon RX 7600", 8);
  const JsonValue first = json("db import a.json --db db");
  EXPECT_EQ(first["added"].integer(), 2);
  EXPECT_EQ(first["refused"].integer(), 1);
  EXPECT_EQ(json("db import a.json --db db")["added"].integer(), 0);

  std::vector<std::string> groups;
  for (const JsonValue& change : json("db import b.json --db db")["changed_defaults"].items()) {
    groups.push_back(change["group"].text());
  }
  EXPECT_THAT(groups, testing::ElementsAre("gfx1102", "AMD GPUs", "all GPUs", "all devices"));

  const JsonValue found = json("db lookup --db db --kernel blur --name 'GeForce RTX 3090' -m 100");
  EXPECT_EQ(found["level"].text(), "architecture");
  EXPECT_EQ(found["candidates"].items().at(0)["parameters"].dump(), R"({"tile":8})");
  EXPECT_NEAR(json("db evaluate --db db --kernel blur")["mean"]["default"].number(), 0.6, 1e-6);
}

TEST_F(DbCommand, OfManyProblemsAllAreAddedAndASampleIsExamined) {
  std::vector<Record> records;
  for (int64_t m = 1; m <= 600; ++m) records.push_back(timed(8, 1, task_of(m)));
  store(gpu("X"), records);
  const JsonValue merged = json("db merge db --db other");
  EXPECT_EQ(merged["added"].integer(), 600);
  EXPECT_EQ(merged["unexamined_problems"].integer(), 300);
}

TEST_F(DbCommand, BadInputExitsWithTwoAndChangesNothing) {
  write_cache("good.json", "NVIDIA RTX A4000", 1);
  write_cache("unnamed.json", "", 1);
  EXPECT_THAT(json("db import good.json unnamed.json --db db", 2)["error"].text(),
              HasSubstr("--name"));
  run("db import good.json missing.json --db db", 2);
  run("db list --db db", 2);
  run("db import good.json --db db");
  EXPECT_THAT(json("db lookup --db db --kernel blurr --name X", 2)["error"].text(),
              HasSubstr("has blur"));
  run("db evaluate --db db --kernel blur", 2);
  run("db export db/. --db db", 2);
}

TEST_F(DbCommand, ExportAndMergeCarryRecordsAndLeaveTheSourceWhole) {
  store(gpu("X\x1b[2J"), {timed(8, 1), timed(16, 2), failed(32, Failure::build)});
  run("db export small --db db --configs 1");
  EXPECT_EQ(json("db merge small --db other")["added"].integer(), 2);
  EXPECT_EQ(json("db merge db --db other")["added"].integer(), 1);
  EXPECT_THAT(run("db list --db other"), HasSubstr("X\\x1b[2J"));
}

TEST_F(DbCommand, ExportAndCheckNameTheProblemsThatAreTooThin) {
  store(gpu("X"), {timed(8, 1), timed(16, 2), timed(32, 3)});
  EXPECT_FALSE(json("db export small --db db --configs 1").has("thin"));
  EXPECT_FALSE(json("db check --db small").has("thin"));
  store(gpu("X"), {timed(8, 1, task_of(77)), timed(16, 2, task_of(77))});
  for (const char* command :
       {"db check --db db", "db export small --db db", "db check --db small"}) {
    EXPECT_THAT(run(command), testing::AllOf(HasSubstr("Too thin"), HasSubstr("m=77")));
    const std::vector<JsonValue> thin = json(command)["thin"].items();
    ASSERT_EQ(thin.size(), 1);
    EXPECT_EQ(thin[0]["configs_tried"].integer(), 2);
  }
}

TEST_F(DbCommand, AnExportSupersedesWhatItsFolderAlreadyHas) {
  dir = root + "/small";
  store(gpu("X"), {timed(8, 1)});
  dir = root + "/db";
  store(gpu("X"), {timed(8, 9), timed(16, 2), timed(32, 3)});
  run("db export small --db db --configs 1");
  dir = root + "/small";
  EXPECT_THAT(tiles_of(ask(gpu("X"))), testing::ElementsAre(16, 8));
}

TEST_F(DbCommand, CheckFindsDamagedFilesAndConfigsThatNoLongerPlan) {
  store(gpu("X"), {timed(8, 1)});
  run("db check --db db");
  const Task product = {
      .kernel = "gemm", .variant = "NN", .extents = {{"m", 8}, {"n", 8}, {"k", 8}}};
  store(gpu("X"), {{.task = product, .config = {"gemm", {{"retired", 1}}}, .seconds = 1}});
  publish_file(dir + "/cut.json", "{", Durability::disposable);
  EXPECT_THAT(run("db check --db db", 1),
              testing::AllOf(HasSubstr("cut.json"), HasSubstr("no longer plans")));
}

}  // namespace
}  // namespace temper::impl
