#pragma once

#include <vector>

#include "database/database.hpp"
#include "tune/search.hpp"

namespace temper::impl {

/// The problem's families, with `plan` as their judge and cost model.
Space space_of(const Problem& problem, const Target& target);

/// What must be timed on a problem: first the config in use so far, then its runners-up and the
/// portfolios of the wider groups. Timing those everywhere is what lets devices be compared.
std::vector<Candidate> required_candidates(const Problem& problem, const Target& target,
                                           const Database& database);

/// The families' starting points, and a few seeded random configs for what those overlook.
std::vector<Config> plausible_configs(const Problem& problem, const Target& target);

}  // namespace temper::impl
