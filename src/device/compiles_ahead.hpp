#pragma once

#include <functional>
#include <string>

// Compiles that nobody waits for yet. They run at low priority on spare cores, and leave their
// binaries in the disk cache. `key` names a binary there.
namespace temper::impl {

/// Does nothing for a key that has been scheduled or claimed before, or once the process has
/// scheduled as many as are likely to pay.
void schedule_compile(const std::string& key, std::function<void()> compile);

/// For a caller who is about to compile the same. A compile that has not begun is dropped. Returns
/// true after waiting for one that has; a starved one is not waited for to its end.
bool claim_compile(const std::string& key);

}  // namespace temper::impl
