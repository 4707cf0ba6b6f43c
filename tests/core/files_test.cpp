#include "os/files.hpp"

#include <filesystem>

#include "support/checks.hpp"

namespace temper::testing {
namespace {

using namespace impl;
namespace fs = std::filesystem;

TEST(Files, PublishingMakesFoldersAndKeepsEveryByte) {
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/new/folder/file";
  const std::string content = std::string(40'000, '\0') + "\r\n\xff";
  publish_file(path, "old", Durability::disposable);
  publish_file(path, content, Durability::lasting);
  EXPECT_EQ(read_file(path), content);
}

TEST(Files, AFailureNamesThePathAndLeavesNoDraft) {
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/taken";
  EXPECT_TRUE(fails(ErrorKind::file, path + ": No such file", [&] { read_file(path); }));
  fs::create_directory(path);
  EXPECT_TRUE(fails(ErrorKind::file, path + ": Is a directory", [&] { read_file(path); }));
  EXPECT_TRUE(fails(ErrorKind::file, path, [&] { publish_file(path, "", Durability::lasting); }));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

}  // namespace
}  // namespace temper::testing
