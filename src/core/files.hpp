#pragma once

#include <string>
#include <string_view>

namespace temper::impl {

/// The whole file. Fails with ErrorKind::file, naming the path and the cause.
std::string read_file(const std::string& path);

enum class Durability {
  disposable,  ///< A cache entry: private to the user, and not worth a disk flush.
  lasting,     ///< The user's data: flushed to disk before it replaces the old file.
};

/// Replaces `path` in one step, so that a reader sees all of the old file or all of the new.
/// Creates missing folders. Fails with ErrorKind::file and leaves the old file as it was.
void publish_file(const std::string& path, std::string_view content, Durability durability);

}  // namespace temper::impl
