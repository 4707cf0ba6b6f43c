// What only Windows does: files that cannot be replaced while they are open, and lists of access.

#include <future>

#include "disk/fixtures.hpp"
#include "os/cache_folder.hpp"
#include "os/windows/win32.hpp"
// This one needs the header above.
#include <sddl.h>

namespace temper::testing {
namespace {

using namespace impl;

TEST_F(Records, AFileIsReplacedOnceItsReaderHasClosedIt) {
  store(device, many(0, 1));
  const std::string before = read_file(path);
  std::optional<File> reader = File::open_if_present(path);
  auto writer =
      std::async(std::launch::async, [&] { publish_file(path, "new", Durability::lasting); });
  while (files_below(dir).back() == path &&
         writer.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready)
    continue;
  EXPECT_EQ(reader->read(kLargestFileBytes), before);
  reader.reset();
  writer.get();
  EXPECT_EQ(read_file(path), "new");
}

TEST_F(Cache, IgnoresAnEntryThatEveryoneMayWrite) {
  const CacheFolder binaries(cache, CacheFolder::Shelf::kernels);
  binaries.store("key", "code");
  EXPECT_EQ(binaries.find("key"), "code");

  PSECURITY_DESCRIPTOR for_everyone = nullptr;
  ASSERT_TRUE(ConvertStringSecurityDescriptorToSecurityDescriptorW(
      L"D:(A;;FA;;;WD)", SDDL_REVISION_1, &for_everyone, nullptr));
  ASSERT_TRUE(
      SetFileSecurityW(to_utf16(path_of("key")).c_str(), DACL_SECURITY_INFORMATION, for_everyone));
  LocalFree(for_everyone);
  EXPECT_EQ(binaries.find("key"), std::nullopt);
}

}  // namespace
}  // namespace temper::testing
