#include <sys/stat.h>

#include <fstream>

#include "database/fixture.hpp"
#include "disk/mishaps.hpp"
#include "os/files.hpp"
#include "support/checks.hpp"
#include "support/records.hpp"

namespace temper::testing {
namespace {

using namespace impl;
using ::testing::ElementsAre;
namespace fs = std::filesystem;

class Records : public ScratchDatabase {
 protected:
  size_t count() const { return records_of(open(), device, "blur").size(); }

  std::vector<Record> many(int64_t first, int64_t number, const Task& task = task_of(1024)) const {
    std::vector<Record> records;
    records.reserve(number);
    for (int64_t i = 0; i < number; ++i) records.push_back(timed(first + i, 1, task));
    return records;
  }

  /// Leaves them in the journal, as a killed program does.
  void append(const std::vector<Record>& records) const {
    append_records(dir, make_record_file(device, records));
  }

  DeviceInfo device = gpu("X");
  std::string path = dir + "/" + file_name_of(device);
  std::string journal = path + "l";
};

TEST_F(Records, EightProcessesThatStoreImportAndLookUpLoseNone) {
  constexpr int64_t kRounds = 15;
  in_processes(8, [&](int64_t process) {
    ::testing::internal::CaptureStderr();
    for (int64_t round = 0; round < kRounds; ++round) {
      const int64_t size = 2 * (process * kRounds + round);
      Database database = open();  // Folds the journal when it goes.
      database.store(device, std::vector{timed(size, 1)});
      const Answer answer = database.look_up({.task = task_of(1024), .device = device, .top = 999});
      EXPECT_THAT(tiles_of(answer), ::testing::Contains(size));
      merge_records(dir, std::vector{make_record_file(device, many(size + 1, 1))});
    }
    EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
  });
  EXPECT_EQ(count(), kRounds * 8 * 2);
  EXPECT_THAT(files_below(dir), ElementsAre(dir + "/.lock", path));
}

TEST_F(Records, AFullDiskFailsAStoreWholeAndKeepsEveryEarlierOne) {
  store(device, many(0, 10));
  append(many(10, 10));
  const std::string before = read_file(path) + read_file(journal);
  for (const int64_t free_bytes : {0, 1, 300}) {
    in_child([&] {
      fill_disk(root, free_bytes);
      EXPECT_TRUE(fails(ErrorKind::file, "No space left", [&] { store(device, many(20, 10)); }));
      fill_disk(root, free_bytes);
      EXPECT_TRUE(
          fails(ErrorKind::file, path + ": No space left", [&] { fold_journal(dir, device); }));
      EXPECT_EQ(count(), 20);
    });
    EXPECT_THAT(files_below(dir), ElementsAre(dir + "/.lock", path, journal));
    EXPECT_EQ(read_file(path) + read_file(journal), before);
  }
}

TEST_F(Records, AStoreSucceedsWhenOnlyTheFoldingFails) {
  append(many(0, 4000));
  ASSERT_GT(fs::file_size(journal), 256 * kKiB);
  in_child([&] {
    obey_permissions();
    fs::permissions(dir, fs::perms::owner_write, fs::perm_options::remove);
    store(device, many(4000, 1));
  });
  EXPECT_FALSE(fs::exists(path));
  EXPECT_EQ(count(), 4001);
  set_writable(dir, true);
}

TEST_F(Records, AReadOnlyFolderAnswersAndRefusesAStore) {
  store(device, {timed(8, 2)});
  append({timed(16, 1)});
  set_writable(root, false);
  in_child([&] {
    obey_permissions();
    EXPECT_THAT(tiles_of(ask(device)), ElementsAre(16, 8));
    EXPECT_TRUE(fails(ErrorKind::file, "Permission denied", [&] { store(device, many(0, 1)); }));
  });
  set_writable(root, true);
}

TEST_F(Records, FilesThatAreUnreadableForAWhileComeBack) {
  store(device, many(0, 1));
  append(many(1, 1));
  for (const std::string& file : {path, journal}) chmod(file.c_str(), 0);
  in_child([&] {
    obey_permissions();
    merge_records(dir, std::vector{make_record_file(device, many(2, 1))});
  });
  for (const std::string& file : {path, journal}) chmod(file.c_str(), 0600);
  EXPECT_EQ(count(), 3);
}

TEST_F(Records, ALinkToAFileThatIsAwayIsNotReplaced) {
  store(device, many(0, 1));
  fs::rename(path, root + "/away");
  fs::create_symlink(root + "/share", path);
  store(device, many(1, 1));
  fs::rename(root + "/away", root + "/share");
  EXPECT_EQ(count(), 2);
}

TEST_F(Records, AJournalThatIsNoFileSwallowsNothing) {
  fs::create_directory(dir);
  ASSERT_EQ(mkfifo(journal.c_str(), 0600), 0);
  EXPECT_TRUE(fails(ErrorKind::file, "not a regular file", [&] { store(device, many(0, 1)); }));
}

TEST_F(Records, AJournalOfGarbageTakesNoNewRecordWithIt) {
  for (const int64_t bytes : {100 * kKiB, kMaxJsonBytes + 1}) {
    fs::remove_all(dir);
    fs::create_directory(dir);
    std::ofstream(journal) << "not\na\njournal\n";
    fs::resize_file(journal, bytes);
    store(device, many(0, 1));
    EXPECT_EQ(count(), 1);
    EXPECT_GE(fs::file_size(files_below(dir).back()), bytes) << "the garbage is kept";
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
  in_child([&] {
    const Database database = open();
    const Query query = {.task = task_of(1024), .device = device};
    database.look_up(query);
    for (const fs::path& file : files_below(cache)) {
      const std::string garbage(fs::file_size(file), '\xff');
      std::fstream(file, std::ios::in | std::ios::out) << garbage;
    }
    EXPECT_THAT(tiles_of(database.look_up(query)), ElementsAre(16, 8));
    for (const fs::path& file : files_below(cache)) fs::resize_file(file, 0);
    EXPECT_THAT(tiles_of(database.look_up(query)), ElementsAre(16, 8));
  });
}

}  // namespace
}  // namespace temper::testing
