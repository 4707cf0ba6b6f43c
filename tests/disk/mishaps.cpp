#include "disk/mishaps.hpp"

#include <gtest/gtest.h>
#include <linux/capability.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>

namespace temper::testing {
namespace {

namespace fs = std::filesystem;

const fs::path* full_folder = nullptr;
std::atomic<int64_t> free_bytes = 0;

bool is_on_full_disk(int descriptor) {
  if (full_folder == nullptr) return false;
  std::error_code closed;
  const fs::path file = fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor), closed);
  return file.native().starts_with(full_folder->native());
}

}  // namespace

// Mounting a small file system needs privileges, so this stands in for the C library's function.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] ssize_t write(int descriptor, const void* bytes,
                                                        size_t count) {
  if (is_on_full_disk(descriptor)) {
    count = std::min<size_t>(count, free_bytes);
    free_bytes -= static_cast<int64_t>(count);
    if (count == 0) {
      errno = ENOSPC;
      return -1;
    }
  }
  return syscall(SYS_write, descriptor, bytes, count);
}

void in_processes(int count, const std::function<void(int)>& body) {
  std::fflush(nullptr);
  std::vector<pid_t> children;
  for (int number = 0; number < count; ++number) {
    children.push_back(fork());
    ASSERT_GE(children.back(), 0);
    if (children.back() != 0) continue;
    alarm(300);  // A hang must not outlive the test.
    EXPECT_NO_THROW(body(number));
    std::fflush(nullptr);
    _exit(::testing::Test::HasFailure() ? 1 : 0);
  }
  for (const pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
}

void in_child(const std::function<void()>& body) {
  in_processes(1, [&](int) { body(); });
}

void fill_disk(const std::string& folder, int64_t bytes) {
  static fs::path kept;
  kept = fs::weakly_canonical(folder);
  full_folder = &kept;
  free_bytes = bytes;
}

void obey_permissions() {
  __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none = {};
  ASSERT_EQ(syscall(SYS_capset, &header, none.data()), 0);
}

void set_writable(const std::string& folder, bool writable) {
  const auto change = writable ? fs::perm_options::add : fs::perm_options::remove;
  fs::permissions(folder, fs::perms::owner_write, change);
  for (const fs::path& path : fs::recursive_directory_iterator(folder)) {
    fs::permissions(path, fs::perms::owner_write, change);
  }
}

std::vector<fs::path> files_below(const std::string& folder) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const auto& entry : fs::recursive_directory_iterator(folder, absent)) {
    if (!entry.is_directory()) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace temper::testing
