// Full disks, permissions, links and pipes, which only Linux lets these tests set up.

#include "disk/linux/mishaps.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "disk/fixtures.hpp"
#include "os/cache_folder.hpp"
#include "support/checks.hpp"

namespace temper::testing {
namespace {

using namespace impl;
using enum CacheFolder::Shelf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
namespace fs = std::filesystem;

TEST_F(Cache, IsPrivateWhateverTheUmask) {
  in_fork([&] {
    umask(0);
    for (const auto shelf : {kernels, index}) CacheFolder(cache + "/deep", shelf).store("key", "x");
  });
  EXPECT_EQ(files_below(root).size(), 2);
  for (const auto& entry : fs::recursive_directory_iterator(root)) {
    EXPECT_EQ(entry.status().permissions() & ~fs::perms::owner_all, fs::perms::none) << entry;
  }
}

TEST_F(Cache, IgnoresAnEntryThatAnotherUserCouldHaveWritten) {
  const CacheFolder binaries(cache, kernels);
  for (const mode_t mode : {0620, 0602}) {
    binaries.store("key", "code");
    EXPECT_EQ(binaries.find("key"), "code");
    chmod(path_of("key").c_str(), mode);
    EXPECT_EQ(binaries.find("key"), std::nullopt);
  }
  binaries.store("key", "code");
  if (chown(path_of("key").c_str(), geteuid() + 1, -1) != 0) GTEST_SKIP() << "chown needs root";
  EXPECT_EQ(binaries.find("key"), std::nullopt);
}

TEST_F(Cache, IsReadWhereItCannotBeWritten) {
  CacheFolder(cache, kernels).store("key", "code");
  set_writable(cache, false);
  in_fork([&] {
    obey_permissions();
    CacheFolder(cache, kernels).store("key", "other code");
    EXPECT_EQ(CacheFolder(cache, kernels).find("key"), "code");
  });
  set_writable(cache, true);
}

TEST_F(Cache, AFileSizeLimitDoesNotEndTheProgram) {
  in_fork([&] {
    const rlimit limit = {kKiB, RLIM_INFINITY};
    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
    CacheFolder(cache, kernels).store("key", std::string(2 * kKiB, 'x'));
  });
  EXPECT_THAT(files_below(cache), ::testing::IsEmpty());
}

TEST_F(Calls, SucceedInReadOnlyFolders) {
  fs::create_directory(dir);
  fs::create_directory(cache);
  set_writable(root, false);
  in_fork([&] {
    obey_permissions();
    EXPECT_THAT(racing_call(*this), HasSubstr(dir + "/.lock: Permission denied"));
  });
  EXPECT_THAT(files_below(root), IsEmpty());
  set_writable(root, true);
}

TEST_F(Calls, SucceedOnAFullDiskAndLeaveNoPartOfAFile) {
  in_fork([&] {
    fill_disk(root, 20);
    EXPECT_THAT(racing_call(*this), HasSubstr(".jsonl: No space left on device"));
  });
  for (const std::string& file : files_below(root)) EXPECT_TRUE(fs::is_empty(file)) << file;
}

TEST_F(Calls, SucceedWhenPipesStandWhereTheFilesShould) {
  in_fork([&] { call(*this); });
  spoil_every_file();
  // Opening a pipe could wait for ever.
  for (const std::string& file : files_below(root)) {
    fs::remove(file);
    ASSERT_EQ(mkfifo(file.c_str(), 0600), 0);
  }
  in_fork([&] { EXPECT_THAT(call(*this), compiles()); });
  in_fork([&] { EXPECT_THAT(call(*this), ::testing::Not(compiles())); });
}

TEST_F(Records, AFullDiskFailsAStoreWholeAndKeepsEveryEarlierOne) {
  store(device, many(0, 10));
  append(many(10, 10));
  const std::string before = read_file(path) + read_file(journal);
  for (const int64_t free_bytes : {0, 1, 300}) {
    in_fork([&] {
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
  in_fork([&] {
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
  in_fork([&] {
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
  in_fork([&] {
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

}  // namespace
}  // namespace temper::testing
