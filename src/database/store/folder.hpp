#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "database/store/record_file.hpp"

namespace temper::impl {

// A folder of records has a file NAME.json for each device and runtime. New records go to the
// journal NAME.jsonl, a whole record file on each line, which is folded into NAME.json when it has
// grown as large. Writers take turns through a lock file. Readers never wait.

inline constexpr std::string_view kOverridesFile = "overrides.json";
inline constexpr std::string_view kIdentityFile = "identity.json";

/// The paths NAME.json, in order, even where only the journal exists. None for a missing folder.
std::vector<std::string> record_paths_in(const std::string& folder);

/// Changes whenever the file or its journal does.
std::string fingerprint_of(const std::string& path);

struct LoadedFile {
  RecordFile content;
  std::vector<std::string> problems;  ///< What could not be used; each names its file.
};

/// A file together with its journal.
LoadedFile load_records(const std::string& path);

/// Letters, digits and hyphens only, whatever the device calls itself.
std::string file_name_of(const DeviceInfo& info);

/// Takes constant time on average.
void append_records(const std::string& folder, const RecordFile& records);

/// Leaves the device's records in its file, and no journal.
void fold_journal(const std::string& folder, const DeviceInfo& device);

/// Adds the records that the folder lacks, and returns their number.
size_t merge_records(const std::string& folder, std::span<const RecordFile> files);

}  // namespace temper::impl
