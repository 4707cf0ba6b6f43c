#include <sys/stat.h>

#include "core/error.hpp"
#include "database/fixture.hpp"
#include "database/import/import.hpp"

namespace temper::impl {
namespace {

using testing::HasSubstr;
using SpecialFiles = ScratchDatabase;

TEST_F(SpecialFiles, APipeIsSkippedUnread) {
  std::filesystem::create_directory(dir);
  ASSERT_EQ(mkfifo((dir + "/pipe.json").c_str(), 0600), 0);
  testing::internal::CaptureStderr();
  ask(gpu("X"));
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("pipe.json"));
}

TEST_F(SpecialFiles, AnImportOfAnEndlessDeviceStopsAtTheLimit) {
  const std::string path = "/dev/zero";
  EXPECT_THAT(
      [&] {
        read_imports({&path, 1}, {}, IdentityRules(""));
      },
      testing::ThrowsMessage<Error>(HasSubstr("limit of 128 MiB")));
}

}  // namespace
}  // namespace temper::impl
