// A program's BLAS calls, through libtemper, whatever has happened to its folders.

#include "disk/fixtures.hpp"
#include "os/environment.hpp"

namespace temper::testing {
namespace {

using namespace impl;
namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

TEST_F(Calls, MissingFoldersAreMadeAndServeTheNextProcess) {
  dir += "/not/yet";
  cache += "/not/yet";
  in_child(*this, [](const Scratch& scratch) { EXPECT_THAT(racing_call(scratch), compiles()); });
  EXPECT_THAT(files_below(dir), Not(IsEmpty()));
  in_child(*this, [](const Scratch& scratch) { EXPECT_THAT(call(scratch), Not(compiles())); });
}

TEST_F(Calls, SucceedWithoutAHomeAndWriteNothing) {
  dir = cache = "";
  in_child(*this, [](const Scratch& scratch) {
    for (const char* name : {"HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "LOCALAPPDATA"}) {
      set_environment_variable(name, "");
    }
    fs::current_path(to_path(scratch.root));
    EXPECT_THAT(racing_call(scratch), Not(HasSubstr("warning")));
  });
  EXPECT_TRUE(fs::is_empty(to_path(root)));
}

TEST_F(Calls, SucceedWhenEveryFileIsCorrupt) {
  in_child(*this, [](const Scratch& scratch) { call(scratch); });
  spoil_every_file();
  in_child(*this, [](const Scratch& scratch) {
    EXPECT_THAT(call(scratch), ::testing::AllOf(compiles(), HasSubstr("is damaged")));
  });
}

TEST_F(Calls, SucceedWhenFilesStandWhereTheFoldersShould) {
  for (const std::string& path : {dir, cache}) overwrite(path, "mine");
  in_child(*this, [](const Scratch& scratch) {
    EXPECT_THAT(call(scratch), HasSubstr("Not a directory"));
  });
  for (const std::string& path : {dir, cache}) EXPECT_EQ(read_file(path), "mine");
}

TEST_F(Calls, SucceedInEightProcessesThatShareEmptyFolders) {
  in_processes(8, *this, [](const Scratch& scratch, int) {
    EXPECT_THAT(call(scratch), Not(HasSubstr("warning")));
  });
  EXPECT_THAT(files_below(root), ::testing::Each(Not(::testing::EndsWith(".tmp"))));
  in_child(*this, [](const Scratch& scratch) { EXPECT_THAT(call(scratch), Not(compiles())); });
}

TEST_F(Calls, TheEnvironmentSetsTheCachesLimit) {
  in_child(*this, [](const Scratch& scratch) {
    set_environment_variable("TEMPER_CACHE_MIB", "0");
    call(scratch);
  });
  EXPECT_THAT(files_below(cache), IsEmpty());
  in_child(*this, [](const Scratch& scratch) {
    set_environment_variable("TEMPER_CACHE_MIB", "2G");
    EXPECT_THAT(call(scratch), HasSubstr("TEMPER_CACHE_MIB is '2G'"));
  });
  EXPECT_THAT(files_below(cache), Not(IsEmpty()));
}

}  // namespace
}  // namespace temper::testing
