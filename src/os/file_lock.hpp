#pragma once

#include <string>

namespace temper::impl {

/// Holds the lock of the file that a path names, which it creates if need be.
class FileLock {
 public:
  explicit FileLock(const std::string& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock() { release(); }

 private:
  void release();

  int descriptor_ = -1;
};

}  // namespace temper::impl
