#pragma once

namespace temper::compat {

enum class Offload { automatic, always, never };

/// What TEMPER_OFFLOAD says, as of the first call.
Offload offload_setting();

}  // namespace temper::compat
