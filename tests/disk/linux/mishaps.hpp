#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace temper::testing {

/// Runs `body`, with its assertions, in a forked process. The parent must not have opened a device.
void in_fork(const std::function<void()>& body);

/// From now on, this process's writes below `folder` stop after `bytes` more, as on a full disk.
void fill_disk(const std::string& folder, int64_t bytes);

/// From now on permissions bind this process, even if it is root's.
void obey_permissions();

/// For the folder and all that it holds.
void set_writable(const std::string& folder, bool writable);

}  // namespace temper::testing
