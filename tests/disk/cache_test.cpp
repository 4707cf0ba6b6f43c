#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "core/hash.hpp"
#include "database/fixture.hpp"
#include "disk/mishaps.hpp"
#include "os/cache_folder.hpp"

namespace temper::testing {
namespace {

using namespace impl;
using namespace std::chrono_literals;
using enum CacheFolder::Shelf;
namespace fs = std::filesystem;

class Cache : public ScratchDatabase {
 protected:
  std::string path_of(const std::string& key) const { return cache + "/kernels/" + digest(key); }

  int64_t bytes_in_use() const {
    int64_t bytes = 0;
    for (const fs::path& file : files_below(cache))
      bytes += static_cast<int64_t>(fs::file_size(file));
    return bytes;
  }

  static void age(const std::string& path, std::chrono::hours hours) {
    fs::last_write_time(path, fs::last_write_time(path) - hours);
  }
};

TEST_F(Cache, StaysWithinItsLimitUnderEightWriters) {
  in_processes(8, [&](int writer) {
    const CacheFolder folder(cache, writer % 2 == 0 ? kernels : index, kMiB);
    for (int i = 0; i < 60; ++i) {
      folder.store(fmt::format("{} {}", writer, i), std::string(8 * kKiB, 'x'));
    }
  });
  EXPECT_LE(bytes_in_use(), kMiB);
  EXPECT_GT(bytes_in_use(), kMiB / 2);
}

TEST_F(Cache, DropsWhatHasGoneUnusedLongestAndOnlyItsOwnFiles) {
  const CacheFolder folder(cache, kernels, kMiB);
  const std::string content(280 * kKiB, 'x');
  std::chrono::hours hours = 100h;
  for (const char* key : {"used again", "unused", "newer"}) {
    folder.store(key, content);
    age(path_of(key), hours -= 10h);
  }
  const std::string draft = path_of("killed") + ".12-ab.tmp";
  const std::string foreign = cache + "/kernels/gemm.cl";
  for (const std::string& path : {draft, foreign}) {
    std::ofstream(path) << content;
    age(path, 1000h);
  }
  EXPECT_TRUE(folder.find("used again"));
  folder.store("newest", content);
  folder.store("larger than the limit", std::string(kMiB, 'x'));
  EXPECT_THAT(files_below(cache),
              ::testing::UnorderedElementsAre(path_of("used again"), path_of("newer"),
                                              path_of("newest"), foreign));
}

TEST_F(Cache, IsPrivateWhateverTheUmask) {
  in_child([&] {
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

TEST_F(Cache, NeverGivesABinaryWithAChangedByteOrOfAnotherKey) {
  const CacheFolder binaries(cache, kernels);
  binaries.store("key", "some\ncode");
  const std::string sound = read_file(path_of("key"));
  for (size_t i = 0; i < sound.size(); ++i) {
    std::string flipped = sound;
    flipped[i] ^= 1;
    for (const std::string& damaged : {flipped, sound.substr(0, i)}) {
      publish_file(path_of("key"), damaged, Durability::disposable);
      EXPECT_EQ(binaries.find("key"), std::nullopt) << i;
    }
  }
  for (const char* key : {"key", "other"})
    publish_file(path_of(key), sound, Durability::disposable);
  EXPECT_EQ(binaries.find("key"), "some\ncode");
  EXPECT_EQ(binaries.find("other"), std::nullopt);

  fs::resize_file(path_of("key"), 64 * kLargestFileBytes);
  EXPECT_EQ(binaries.find("key"), std::nullopt);
}

TEST_F(Cache, IsReadWhereItCannotBeWritten) {
  CacheFolder(cache, kernels).store("key", "code");
  set_writable(cache, false);
  in_child([&] {
    obey_permissions();
    CacheFolder(cache, kernels).store("key", "other code");
    EXPECT_EQ(CacheFolder(cache, kernels).find("key"), "code");
  });
  set_writable(cache, true);
}

TEST_F(Cache, AFileSizeLimitDoesNotEndTheProgram) {
  in_child([&] {
    const rlimit limit = {kKiB, RLIM_INFINITY};
    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
    CacheFolder(cache, kernels).store("key", std::string(2 * kKiB, 'x'));
  });
  EXPECT_THAT(files_below(cache), ::testing::IsEmpty());
}

TEST_F(Cache, StaysWhereItWasWhenTheProgramChangesFolder) {
  in_child([&] {
    fs::current_path(root);
    const CacheFolder binaries("cache", kernels);
    fs::create_directory("elsewhere");
    fs::current_path("elsewhere");
    binaries.store("key", "code");
  });
  EXPECT_EQ(CacheFolder(cache, kernels).find("key"), "code");
}

}  // namespace
}  // namespace temper::testing
