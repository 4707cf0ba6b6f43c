// Which record counts: across files, clocks, drivers and revisions of the kernel code.

#include "database/store/history.hpp"

#include "database/fixture.hpp"
#include "database/store/prune.hpp"
#include "os/files.hpp"

namespace temper::impl {
namespace {

using testing::ElementsAre;

Record on(const std::string& date, Record record) {
  record.date = date;
  return record;
}

Record under(const std::string& driver_version, Record record) {
  record.driver_version = driver_version;
  return record;
}

Record of_code(const std::string& revision, Record record) {
  record.revision = revision;
  return record;
}

class Latest : public ScratchDatabase {
 protected:
  /// In the given order and without logical times, as a person or another program writes them.
  RecordFile listed(const std::vector<Record>& records) const {
    RecordFile file = {.device = device};
    for (const Record& record : records) {
      const RecordFile one = make_record_file(device, {&record, 1});
      const auto known = std::ranges::find(file.configs, record.config, &RecordFile::Entry::config);
      file.series.push_back(one.series[0]);
      file.series.back().results[0].config = known - file.configs.begin();
      if (known == file.configs.end()) file.configs.push_back(one.configs[0]);
    }
    return file;
  }

  void write(const std::string& name, const RecordFile& file) const {
    publish_file(dir + "/" + name, to_json(file), Durability::disposable);
  }

  RecordFile stored() const { return load_records(dir + "/" + own_name).content; }
  size_t add(const RecordFile& file) const { return merge_records(dir, {&file, 1}); }

  std::vector<int64_t> tiles(const std::string& driver_version = "") const {
    DeviceInfo asking = device;
    asking.strings.driver_version = driver_version;
    return tiles_of(ask(asking));
  }

  /// Goes on in a folder of that name.
  void use(const std::string& name) { dir = root + "/" + name; }

  DeviceInfo device = nvidia("NVIDIA A100", "8.0");
  std::string own_name = file_name_of(device);
};

TEST_F(Latest, TheLaterDateCountsWhicheverFileHoldsIt) {
  const RecordFile early = listed({on("2020-01-01", failed(1, Failure::wrong_answer)),
                                   on("2020-01-01", timed(2, 1)), on("2020-01-01", timed(3, 3))});
  RecordFile late = listed({on("2021-01-01", timed(1, 2)), on("2021-01-01", timed(2, 4))});
  for (const char* platform : {"CUDA", ""}) {
    late.device.strings.platform = platform;
    for (const auto& [first, second] : {std::pair{"a.json", "b.json"}, {"b.json", "a.json"}}) {
      write(first, early);
      write(second, late);
      EXPECT_THAT(tiles(), ElementsAre(1, 3, 2));
      EXPECT_THAT(tiles_of(ask(nvidia("NVIDIA A30", "8.0"))), ElementsAre(1, 3, 2));
      EXPECT_EQ(open().latest_records_of(device, "blur").size(), 3);
    }
  }
}

TEST_F(Latest, AStoreSupersedesARecordOfAnyDateInAnyFile) {
  for (const std::string& name : {own_name, std::string("a.json"), std::string("z.json")}) {
    for (const std::string& date :
         {std::string("2020-01-01"), today(), std::string("9000-01-01")}) {
      for (const char* clock : {"", "1999-01-01", "8000-01-01"}) {
        if (name != own_name && clock[0] == '8') continue;  // It is known to follow its file only.
        std::filesystem::remove_all(to_path(dir));
        write(name, listed({on(date, timed(1, 1)), on(date, timed(2, 2))}));
        store(device, {on(clock, timed(1, 3))});
        EXPECT_THAT(tiles(), ElementsAre(2, 1)) << name << " " << date << " " << clock;
      }
    }
  }
}

TEST_F(Latest, AStoreFollowsRecordsThatAreAheadOfTheClock) {
  RecordFile ahead = listed({on("2020-01-01", timed(1, 1)), on("2020-01-01", timed(2, 2))});
  for (RecordFile::Series& series : ahead.series) series.results[0].logical_time = 2 * time_now();
  write("a.json", ahead);
  store(device, {timed(1, 3)});
  EXPECT_THAT(tiles(), ElementsAre(2, 1));
}

TEST_F(Latest, AJournalsOrderCountsOverItsDates) {
  for (const Record& record : {on("2021-01-01", timed(1, 1)), on("2021-01-01", timed(2, 2)),
                               on("1999-01-01", timed(1, 3))}) {
    append_records(dir, listed({record}));
  }
  EXPECT_THAT(tiles(), ElementsAre(2, 1));
  fold_journal(dir, device);
  EXPECT_THAT(tiles(), ElementsAre(2, 1));
}

TEST_F(Latest, ADateInTheFutureOutlastsNothingButStillAnswers) {
  const RecordFile future = listed({on("9000-01-01", timed(1, 1)), on("9000-01-01", timed(2, 2))});
  write("z.json", future);
  EXPECT_THAT(tiles(), ElementsAre(1, 2));
  write("a.json", listed({on("2021-01-01", timed(1, 3))}));
  EXPECT_THAT(tiles(), ElementsAre(2, 1));

  use("merged");
  store(device, {timed(1, 3)});
  EXPECT_EQ(add(future), 2);
  EXPECT_EQ(add(future), 0);
  EXPECT_THAT(tiles(), ElementsAre(2, 1));
}

TEST_F(Latest, AMergeKeepsAResultThatCameBack) {
  const RecordFile file =
      listed({timed(1, 1), timed(2, 2), failed(1, Failure::launch), timed(1, 1)});
  EXPECT_EQ(add(file), 4);
  EXPECT_EQ(add(file), 0);
  EXPECT_THAT(tiles(), ElementsAre(1, 2));
}

TEST_F(Latest, MeasurementsOfOneDayKeepTheirOrderThroughExportsAndMerges) {
  use("a");
  store(device, {timed(1, 1)});
  use("b");
  store(device, {timed(1, 3), timed(2, 9)});
  const RecordFile b = pruned(stored());
  use("a");
  store(device, {timed(2, 2)});
  const RecordFile a = pruned(stored());
  add(b);
  EXPECT_THAT(tiles(), ElementsAre(2, 1));
  use("b");
  add(a);
  EXPECT_THAT(tiles(), ElementsAre(2, 1));
}

TEST_F(Latest, ASecondExportSupersedesTheFirstThoughItsWinnerIsPruned) {
  store(device, {timed(1, 1), timed(2, 2), timed(3, 3)});
  const RecordFile first = pruned(stored(), 1);
  store(device, {timed(1, 9)});
  const RecordFile second = pruned(stored(), 1);
  use("merged");
  add(second);
  add(first);
  EXPECT_THAT(tiles(), ElementsAre(2, 1));
}

TEST_F(Latest, AFailureCountsUnderItsOwnDriverOnly) {
  store(device, {under("13", timed(1, 1)), under("13", timed(2, 2)), under("13", timed(3, 3)),
                 under("13", timed(4, 4))});
  store(device, {under("11", failed(1, Failure::launch)),
                 under("11", failed(2, Failure::wrong_answer, task_of(8)))});
  store(device, {under("11", failed(3, Failure::crash))});
  store(device, {under("13", timed(3, 3))});
  for (const char* copy : {"pruned", "pruned again"}) {
    EXPECT_THAT(tiles("13"), ElementsAre(1, 2, 3, 4));
    EXPECT_THAT(tiles("11"), ElementsAre(4));
    EXPECT_THAT(tiles(), ElementsAre(3, 4));
    const RecordFile file = pruned(stored());
    use(copy);
    add(file);
  }
}

TEST_F(Latest, TuningAgainSupersedesOlderCodeOnThatTaskOnly) {
  const Task other = task_of(8);
  store(device, {timed(1, 1), timed(2, 2), timed(3, 3), timed(1, 1, other), timed(2, 2, other),
                 timed(3, 3, other)});
  const RecordFile old_export = pruned(stored());
  store(device, {of_code("new", timed(4, 6))});
  EXPECT_THAT(tiles(), ElementsAre(1, 2, 3, 4)) << "one trial is no tuning";
  store(device, {of_code("new", timed(5, 5)), of_code("new", timed(2, 7))});
  EXPECT_THAT(tiles(), ElementsAre(5, 4, 2));
  EXPECT_THAT(tiles_of(ask(device, other)), ElementsAre(1, 2, 3));

  const RecordFile new_export = pruned(stored(), 1);
  use("merged");
  add(new_export);
  add(old_export);
  EXPECT_THAT(tiles(), ElementsAre(5, 2));
}

TEST_F(Latest, APrunedTaskStillCountsAsTuned) {
  store(device, {timed(1, 1), timed(2, 2), timed(3, 3)});
  const RecordFile file = pruned(stored(), 1);
  ASSERT_EQ(file.record_count(), 1);
  use("merged");
  add(file);
  const Answer answer =
      open().look_up({.task = task_of(1024), .device = device, .config_count = 9});
  EXPECT_EQ(answer.candidates.at(0).level, Level::device);
}

}  // namespace
}  // namespace temper::impl
