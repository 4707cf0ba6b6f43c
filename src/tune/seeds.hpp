#pragma once

#include <optional>
#include <vector>

#include "database/database.hpp"
#include "tune/search.hpp"

namespace temper::impl {

/// The problem's families, with `plan` as their judge and cost model.
Space space_of(const Problem& problem, const Target& target);

/// Offers the search what the database knows, and returns the candidate in use so far. Each level's
/// portfolio is required, since timing those everywhere is what lets devices be compared.
std::optional<Candidate> seed_from_database(Search& search, Query query, const Database& database);

/// The families' starting points, and a few seeded random configs for what those overlook.
std::vector<Config> plausible_configs(const Problem& problem, const Target& target);

}  // namespace temper::impl
