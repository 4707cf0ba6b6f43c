#pragma once

#include "dispatch/queue.hpp"
#include "problems/problem.hpp"

namespace temper::impl {

/// Whether TEMPER_TUNE asks for races.
bool races_are_on();

/// If the user has no records of the problem's size class, verifies and times the top candidates
/// and stores the results. It uses a stream and operands of its own, and never fails: a race that
/// cannot be held leaves the choice as it was.
void race_if_new(const Problem& problem, const Queue& queue);

}  // namespace temper::impl
