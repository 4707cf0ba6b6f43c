#include "disk/fixtures.hpp"

#include <algorithm>
#include <fstream>
#include <temper/temper.hpp>

#include "os/environment.hpp"
#include "os/paths.hpp"

namespace temper::testing {

namespace fs = std::filesystem;

std::vector<std::string> files_below(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code absent;
  for (const auto& entry : fs::recursive_directory_iterator(impl::to_path(folder), absent)) {
    if (!entry.is_directory()) files.push_back(impl::made_absolute(impl::to_utf8(entry.path())));
  }
  std::ranges::sort(files);
  return files;
}

void overwrite(const std::string& path, std::string_view content) {
  std::ofstream file(impl::to_path(path), std::ios::binary);
  EXPECT_TRUE(file << content) << path;
}

std::string call(const impl::Scratch& scratch) {
  impl::set_environment_variable("TEMPER_DB_DIR", scratch.dir);
  impl::set_environment_variable("TEMPER_CACHE_DIR", scratch.cache);
  impl::set_environment_variable("TEMPER_LOG", "debug");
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

std::string racing_call(const impl::Scratch& scratch) {
  impl::set_environment_variable("TEMPER_TUNE", "race");
  return call(scratch);
}

void Calls::spoil_every_file() const {
  fs::create_directory(impl::to_path(dir));
  for (const char* name : {"a.json", "a.jsonl", "overrides.json", "identity.json"}) {
    overwrite(dir + "/" + name, "\xff\xfe{[\n\n");
  }
  for (const std::string& file : files_below(cache)) {
    std::string bytes = impl::read_file(file);
    bytes[bytes.size() / 2] ^= 1;
    overwrite(file, bytes);
  }
}

std::vector<impl::Record> many(int64_t first, int64_t number, const impl::Task& task) {
  std::vector<impl::Record> records;
  records.reserve(number);
  for (int64_t i = 0; i < number; ++i) records.push_back(impl::timed(first + i, 1, task));
  return records;
}

}  // namespace temper::testing
