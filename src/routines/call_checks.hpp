#pragma once

#include "routines/routine.hpp"

namespace temper::impl {

/// Rejects arguments that the routine's signature does not allow: their forms, sizes, types,
/// batches and overlaps. A vector that is given as a row becomes a column.
void check_call(const Routine& routine, Arguments& arguments, const Window& window);

}  // namespace temper::impl
