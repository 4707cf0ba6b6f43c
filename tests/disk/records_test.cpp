#include "disk/fixtures.hpp"

namespace temper::testing {
namespace {

using namespace impl;
using ::testing::ElementsAre;
namespace fs = std::filesystem;

TEST_F(Records, EightProcessesThatStoreImportAndLookUpLoseNone) {
  constexpr int64_t kRounds = 15;
  in_processes(8, *this, [](const Scratch& scratch, int process) {
    ::testing::internal::CaptureStderr();
    for (int64_t round = 0; round < kRounds; ++round) {
      const int64_t size = 2 * (process * kRounds + round);
      Database database = scratch.open();  // Folds the journal when it goes.
      database.store(device, std::vector{timed(size, 1)});
      const Answer answer = database.look_up({.task = task_of(1024), .device = device, .top = 999});
      EXPECT_THAT(tiles_of(answer), ::testing::Contains(size));
      merge_records(scratch.dir, std::vector{make_record_file(device, many(size + 1, 1))});
    }
    EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
  });
  EXPECT_EQ(count(), kRounds * 8 * 2);
  EXPECT_THAT(files_below(dir), ElementsAre(dir + "/.lock", path));
}

TEST_F(Records, AReaderSeesAllOfTheOldFileOrAllOfTheNew) {
  constexpr size_t kBytes = 100 * kKiB;
  publish_file(root + "/file", std::string(kBytes, 'a'), Durability::lasting);
  in_processes(4, *this, [](const Scratch& scratch, int process) {
    const std::string file = scratch.root + "/file";
    for (int round = 0; round < 100; ++round) {
      const std::string seen = read_file(file);
      ASSERT_TRUE(seen == std::string(kBytes, seen.at(0)));
      const auto letter = static_cast<char>('a' + (process + round) % 26);
      if (process % 2 == 0) publish_file(file, std::string(kBytes, letter), Durability::lasting);
    }
  });
  EXPECT_THAT(files_below(root), ElementsAre(root + "/file"));
}

TEST_F(Records, AJournalOfGarbageTakesNoNewRecordWithIt) {
  for (const int64_t bytes : {100 * kKiB, kMaxJsonBytes + 1}) {
    fs::remove_all(to_path(dir));
    fs::create_directory(to_path(dir));
    overwrite(journal, "not\na\njournal\n");
    fs::resize_file(to_path(journal), bytes);
    store(device, many(0, 1));
    EXPECT_EQ(count(), 1);
    EXPECT_GE(fs::file_size(to_path(files_below(dir).back())), bytes) << "the garbage is kept";
  }
}

TEST_F(Records, AFileAtItsLimitIsFollowedByAnother) {
  Task task = task_of(1024);
  task.variant = std::string(128 * kKiB, 'v');
  RecordFile file = make_record_file(device, many(0, 1, task));
  file.series[0].results.clear();
  file.configs.clear();
  for (const int64_t first : {0, 2100}) {
    RecordFile part = file;
    for (uint32_t i = 0; i < 2100; ++i) {
      part.configs.push_back({tile(first + i)});
      part.series[0].results.push_back({.config = i, .seconds = 1});
    }
    EXPECT_EQ(merge_records(dir, {&part, 1}), 2100);
  }
  const std::vector<std::string> paths = record_paths_in(dir);
  ASSERT_EQ(paths.size(), 2);
  for (const std::string& one : paths) EXPECT_EQ(load_records(one).content.record_count(), 2100);
}

TEST_F(Records, ALookUpSurvivesItsIndexBeingOverwrittenOrCutShort) {
  store(device, {timed(8, 2), timed(16, 1)});
  for (int i = 0; i < 70; ++i) store(gpu(fmt::format("Y{}", i)), {timed(8, 1)});
  ask(device);
  in_child(*this, [](const Scratch& scratch) {
    const Database database = scratch.open();
    const Query query = {.task = task_of(1024), .device = device};
    database.look_up(query);
    for (const std::string& file : files_below(scratch.cache)) {
      overwrite(file, std::string(status_of(file)->size, '\xff'));
    }
    EXPECT_THAT(tiles_of(database.look_up(query)), ElementsAre(16, 8));
    for (const std::string& file : files_below(scratch.cache)) fs::resize_file(to_path(file), 0);
    EXPECT_THAT(tiles_of(database.look_up(query)), ElementsAre(16, 8));
  });
}

}  // namespace
}  // namespace temper::testing
