#pragma once

#include "routines/routine.hpp"

namespace temper::impl {

/// A row for each routine. <temper/temper.h> says what they compute.
std::vector<Definition> routine_table();

}  // namespace temper::impl
