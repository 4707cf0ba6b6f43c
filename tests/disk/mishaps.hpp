#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace temper::testing {

/// Runs `body`, with its assertions, in `count` forked processes at once, and gives each its
/// number. The parent must not have opened a device.
void in_processes(int count, const std::function<void(int)>& body);
void in_child(const std::function<void()>& body);

/// From now on, this process's writes below `folder` stop after `bytes` more, as on a full disk.
void fill_disk(const std::string& folder, int64_t bytes);

/// From now on permissions bind this process, even if it is root's.
void obey_permissions();

/// For the folder and all that it holds.
void set_writable(const std::string& folder, bool writable);

/// At any depth, in order of name.
std::vector<std::filesystem::path> files_below(const std::string& folder);

}  // namespace temper::testing
