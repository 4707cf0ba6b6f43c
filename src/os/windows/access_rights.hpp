#pragma once

#include "os/windows/win32.hpp"

namespace temper::impl {

/// For a new file or folder that only this user may open.
SECURITY_ATTRIBUTES* private_access();

/// Whether its owner, and all who may write to it, are this user, administrators or the system.
bool has_only_trusted_writers(HANDLE file);

}  // namespace temper::impl
