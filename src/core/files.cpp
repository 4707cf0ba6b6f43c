#include "core/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <system_error>

#include "core/error.hpp"

namespace temper::impl {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void fail_to(std::string_view action, const std::string& path, int cause) {
  fail(ErrorKind::file, "cannot {} {}: {}", action, path, std::generic_category().message(cause));
}

}  // namespace

std::string read_file(const std::string& path) {
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file) fail_to("read", path, errno);
  std::string content;
  std::array<char, 16384> block;
  while (const size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    content.append(block.data(), count);
  }
  if (std::ferror(file.get()) != 0) fail_to("read", path, errno);
  return content;
}

void publish_file(const std::string& path, std::string_view content, Durability durability) {
  std::error_code reported_by_open;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), reported_by_open);

  const bool lasting = durability == Durability::lasting;
  const std::string draft = fmt::format("{}.{}-{:x}.tmp", path, getpid(), std::random_device()());
  const int descriptor =
      open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, lasting ? 0666 : 0600);
  if (descriptor < 0) fail_to("write", path, errno);

  const File file(fdopen(descriptor, "wb"));
  const bool published =
      file && std::fwrite(content.data(), 1, content.size(), file.get()) == content.size() &&
      std::fflush(file.get()) == 0 && (!lasting || fsync(descriptor) == 0) &&
      std::rename(draft.c_str(), path.c_str()) == 0;
  if (!published) {
    const int cause = errno;
    std::remove(draft.c_str());
    fail_to("write", path, cause);
  }
}

}  // namespace temper::impl
