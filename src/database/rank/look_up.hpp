#pragma once

#include <span>

#include "database/rank/evidence.hpp"
#include "database/store/overrides.hpp"

namespace temper::impl {

/// Walks the levels for a device of this identity.
Answer look_up(Evidence& evidence, const Identity& identity, std::span<const Override> overrides);

}  // namespace temper::impl
