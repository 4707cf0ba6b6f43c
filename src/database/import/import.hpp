#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "database/identity/identity.hpp"
#include "database/store/record_file.hpp"

namespace temper::impl {

/// One file's worth of results, in any of the formats that can be imported.
struct Imported {
  std::string path;
  std::string format;
  RecordFile content;  ///< The kernel and the device's name are empty if the file has none.
  bool states_device_type = false;
  std::map<std::string, size_t> refusals;  ///< How many results were left out, by cause.
};

/// Temper's records, CLBlast's tuner output, a Kernel Tuner cache or T4 results.
Imported parse_import(std::string text);

/// What the user says of the files. It replaces what they say, but where the files name several
/// kernels or devices it is only for those that name none.
struct ImportOptions {
  std::string kernel;
  DeviceStrings strings;
  std::optional<DeviceType> type;
  DeviceLimits limits;
};

/// Reads files, gzipped or not. Rejects them all if one is unusable or lacks a needed field.
std::vector<Imported> read_imports(std::span<const std::string> paths, const ImportOptions& options,
                                   const IdentityRules& rules);

}  // namespace temper::impl
