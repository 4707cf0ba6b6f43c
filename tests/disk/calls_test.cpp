// A program's BLAS calls, through libtemper.so, whatever has happened to its folders.

#include <sys/stat.h>

#include <fstream>
#include <temper/temper.hpp>

#include "database/fixture.hpp"
#include "disk/mishaps.hpp"
#include "os/files.hpp"

namespace temper::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class Calls : public impl::ScratchDatabase {
 protected:
  /// Checks a first call, and returns its log.
  std::string call() const {
    setenv("TEMPER_DB_DIR", dir.c_str(), 1);
    setenv("TEMPER_CACHE_DIR", cache.c_str(), 1);
    setenv("TEMPER_LOG", "debug", 1);
    ::testing::internal::CaptureStderr();
    std::vector<float> result(3);
    EXPECT_NO_THROW({
      Queue queue;
      const Buffer x(queue, std::vector<float>{1, 2, 3});
      const Buffer y(queue, std::vector<float>{10, 20, 30});
      axpy(queue, 2.0f, vector_of(x, 3), vector_of(y, 3));
      y.read(queue, result);
    });
    EXPECT_THAT(result, ::testing::ElementsAre(12, 24, 36));
    return ::testing::internal::GetCapturedStderr();
  }

  /// A race makes the call write records too.
  std::string racing_call() const {
    setenv("TEMPER_TUNE", "race", 1);
    return call();
  }

  static auto compiles() { return HasSubstr("compiled map"); }
};

TEST_F(Calls, MissingFoldersAreMadeAndServeTheNextProcess) {
  dir += "/not/yet";
  cache += "/not/yet";
  in_child([&] { EXPECT_THAT(racing_call(), compiles()); });
  EXPECT_THAT(files_below(dir), Not(IsEmpty()));
  in_child([&] { EXPECT_THAT(call(), Not(compiles())); });
}

TEST_F(Calls, SucceedWithoutAHomeAndWriteNothing) {
  dir = cache = "";
  in_child([&] {
    for (const char* name : {"HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"}) unsetenv(name);
    fs::current_path(root);
    EXPECT_THAT(racing_call(), Not(HasSubstr("warning")));
  });
  EXPECT_TRUE(fs::is_empty(root));
}

TEST_F(Calls, SucceedInReadOnlyFolders) {
  fs::create_directory(dir);
  fs::create_directory(cache);
  set_writable(root, false);
  in_child([&] {
    obey_permissions();
    EXPECT_THAT(racing_call(), HasSubstr(dir + "/.lock: Permission denied"));
  });
  EXPECT_THAT(files_below(root), IsEmpty());
  set_writable(root, true);
}

TEST_F(Calls, SucceedOnAFullDiskAndLeaveNoPartOfAFile) {
  in_child([&] {
    fill_disk(root, 20);
    EXPECT_THAT(racing_call(), HasSubstr(".jsonl: No space left on device"));
  });
  for (const fs::path& file : files_below(root)) EXPECT_TRUE(fs::is_empty(file)) << file;
}

TEST_F(Calls, SucceedWhenEveryFileIsCorrupt) {
  in_child([&] { call(); });
  fs::create_directory(dir);
  for (const char* name : {"a.json", "a.jsonl", "overrides.json", "identity.json"}) {
    std::ofstream(dir + "/" + name) << "\xff\xfe{[\n\n";
  }
  for (const fs::path& file : files_below(cache)) {
    std::string bytes = impl::read_file(file);
    bytes[bytes.size() / 2] ^= 1;
    std::ofstream(file) << bytes;
  }
  in_child([&] { EXPECT_THAT(call(), ::testing::AllOf(compiles(), HasSubstr("is damaged"))); });

  // Opening a pipe could wait for ever.
  for (const fs::path& file : files_below(root)) {
    fs::remove(file);
    ASSERT_EQ(mkfifo(file.c_str(), 0600), 0);
  }
  in_child([&] { EXPECT_THAT(call(), compiles()); });
  in_child([&] { EXPECT_THAT(call(), Not(compiles())); });
}

TEST_F(Calls, SucceedWhenFilesStandWhereTheFoldersShould) {
  for (const std::string& path : {dir, cache}) std::ofstream(path) << "mine";
  in_child([&] { EXPECT_THAT(call(), HasSubstr("Not a directory")); });
  for (const std::string& path : {dir, cache}) EXPECT_EQ(impl::read_file(path), "mine");
}

TEST_F(Calls, SucceedInEightProcessesThatShareEmptyFolders) {
  in_processes(8, [&](int) { EXPECT_THAT(call(), Not(HasSubstr("warning"))); });
  for (const fs::path& file : files_below(root)) EXPECT_NE(file.extension(), ".tmp");
  in_child([&] { EXPECT_THAT(call(), Not(compiles())); });
}

TEST_F(Calls, TheEnvironmentSetsTheCachesLimit) {
  in_child([&] {
    setenv("TEMPER_CACHE_MIB", "0", 1);
    call();
  });
  EXPECT_THAT(files_below(cache), IsEmpty());
  in_child([&] {
    setenv("TEMPER_CACHE_MIB", "2G", 1);
    EXPECT_THAT(call(), HasSubstr("TEMPER_CACHE_MIB is '2G'"));
  });
  EXPECT_THAT(files_below(cache), Not(IsEmpty()));
}

}  // namespace
}  // namespace temper::testing
