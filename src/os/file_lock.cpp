#include "os/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include "core/error.hpp"

namespace temper::impl {

FileLock::FileLock(const std::string& path) {
  // Whoever held the lock before may have replaced the file.
  struct stat held = {};
  struct stat current = {};
  do {
    release();
    descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    const bool locked = descriptor_ >= 0 && TEMP_FAILURE_RETRY(flock(descriptor_, LOCK_EX)) == 0 &&
                        fstat(descriptor_, &held) == 0;
    if (!locked || !S_ISREG(held.st_mode)) {
      const std::string cause =
          locked ? "it is not a regular file" : std::generic_category().message(errno);
      release();
      fail(ErrorKind::file, "{}", cause);
    }
  } while (stat(path.c_str(), &current) != 0 || current.st_ino != held.st_ino);
}

void FileLock::release() {
  if (descriptor_ < 0) return;
  flock(descriptor_, LOCK_UN);  // A forked child would otherwise keep it.
  close(std::exchange(descriptor_, -1));
}

}  // namespace temper::impl
