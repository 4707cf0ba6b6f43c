#pragma once

#include <string>
#include <string_view>

#include "problems/problem.hpp"

// A row's `operands` cell: how its call differs from the tight one of the same shape, in words such
// as "A.col_stride=100 alpha.source=device". docs/cli.md lists them.
namespace temper::impl {

/// Both are of one routine.
std::string details_of(const Problem& problem, const Problem& tight);

/// Rejects an unknown name or value, and operands that the routine does not take.
Problem with_details(const Problem& tight, std::string_view details);

}  // namespace temper::impl
