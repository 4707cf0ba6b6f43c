#pragma once

#include <optional>

#include "routines/routine.hpp"

namespace temper::impl {

/// A problem whose task this is; nothing for a task of somebody else's kernel.
std::optional<Problem> problem_of(const Task& task);

}  // namespace temper::impl
