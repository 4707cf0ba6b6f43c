#pragma once

#include <string>
#include <vector>

#include "core/hash.hpp"
#include "database/processes.hpp"
#include "os/files.hpp"
#include "support/records.hpp"

namespace temper::testing {

/// At any depth, in order of name.
std::vector<std::string> files_below(const std::string& folder);

/// In place, unlike publish_file.
void overwrite(const std::string& path, std::string_view content);

class Cache : public impl::ScratchDatabase {
 protected:
  std::string path_of(const std::string& key) const {
    return cache + "/kernels/" + impl::digest(key);
  }
};

/// Checks a process's first call through libtemper, and returns its log.
std::string call(const impl::Scratch& scratch);

/// A race makes the call write records too.
std::string racing_call(const impl::Scratch& scratch);

inline auto compiles() { return ::testing::HasSubstr("compiled map"); }

class Calls : public impl::ScratchDatabase {
 protected:
  /// Damages the cache's entries, and adds garbage under each kind of name that records have.
  void spoil_every_file() const;
};

std::vector<impl::Record> many(int64_t first, int64_t number,
                               const impl::Task& task = impl::task_of(1024));

class Records : public impl::ScratchDatabase {
 protected:
  size_t count() const { return records_of(open(), device, "blur").size(); }

  /// Leaves them in the journal, as a killed program does.
  void append(const std::vector<impl::Record>& records) const {
    append_records(dir, make_record_file(device, records));
  }

  static inline const impl::DeviceInfo device = impl::gpu("X");
  std::string path = dir + "/" + file_name_of(device);
  std::string journal = path + "l";
};

}  // namespace temper::testing
