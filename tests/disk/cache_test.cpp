#include "disk/fixtures.hpp"
#include "os/cache_folder.hpp"

namespace temper::testing {
namespace {

using namespace impl;
using namespace std::chrono_literals;
using enum CacheFolder::Shelf;
namespace fs = std::filesystem;

int64_t bytes_below(const std::string& folder) {
  int64_t bytes = 0;
  for (const std::string& file : files_below(folder)) bytes += status_of(file)->size;
  return bytes;
}

void age(const std::string& path, std::chrono::hours hours) {
  fs::last_write_time(to_path(path), fs::last_write_time(to_path(path)) - hours);
}

TEST_F(Cache, StaysWithinItsLimitUnderEightWriters) {
  in_processes(8, *this, [](const Scratch& scratch, int writer) {
    const CacheFolder folder(scratch.cache, writer % 2 == 0 ? kernels : index, kMiB);
    for (int i = 0; i < 60; ++i) {
      folder.store(fmt::format("{} {}", writer, i), std::string(8 * kKiB, 'x'));
    }
  });
  EXPECT_LE(bytes_below(cache), kMiB);
  EXPECT_GT(bytes_below(cache), kMiB / 2);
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
    overwrite(path, content);
    age(path, 1000h);
  }
  EXPECT_TRUE(folder.find("used again"));
  folder.store("newest", content);
  folder.store("larger than the limit", std::string(kMiB, 'x'));
  EXPECT_THAT(files_below(cache),
              ::testing::UnorderedElementsAre(path_of("used again"), path_of("newer"),
                                              path_of("newest"), foreign));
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

  fs::resize_file(to_path(path_of("key")), 4 * kLargestFileBytes);
  EXPECT_EQ(binaries.find("key"), std::nullopt);
}

TEST_F(Cache, StaysWhereItWasWhenTheProgramChangesFolder) {
  in_child(*this, [](const Scratch& scratch) {
    fs::current_path(to_path(scratch.root));
    const CacheFolder binaries("cache", kernels);
    fs::create_directory("elsewhere");
    fs::current_path("elsewhere");
    binaries.store("key", "code");
  });
  EXPECT_EQ(CacheFolder(cache, kernels).find("key"), "code");
}

}  // namespace
}  // namespace temper::testing
