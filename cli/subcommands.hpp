#pragma once

#include "cli/support/command.hpp"

namespace temper::impl::cli {

// Each is defined in the file of its name.
void add_db(Command temper);
void add_identify(Command temper);

}  // namespace temper::impl::cli
