#include "disk/linux/mishaps.hpp"

#include <gtest/gtest.h>
#include <linux/capability.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <filesystem>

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

void in_fork(const std::function<void()>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    alarm(300);  // A hang must not outlive the test.
    EXPECT_NO_THROW(body());
    std::fflush(nullptr);
    _exit(::testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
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

}  // namespace temper::testing
