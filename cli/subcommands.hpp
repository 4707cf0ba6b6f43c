#pragma once

#include "cli/support/command.hpp"

namespace temper::impl::cli {

// Each is defined in the file of its name.

}  // namespace temper::impl::cli
