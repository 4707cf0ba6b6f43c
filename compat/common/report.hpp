// Counts of calls, which are added to the file that TEMPER_REPORT names when the process ends.
#pragma once

#include <string_view>

namespace temper::compat {

bool is_reporting();

/// `place` is a device's id, or names the library that took the call.
void count_call(std::string_view function, std::string_view place);

}  // namespace temper::compat
