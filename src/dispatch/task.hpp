#pragma once

#include <optional>

#include "core/problem.hpp"
#include "database/query.hpp"
#include "families/family.hpp"

namespace temper::impl {

/// The problem in the database's terms.
Task task_of(const Problem& problem);

/// A problem whose task this is; nothing for a task of somebody else's kernel.
std::optional<Problem> problem_of(const Task& task);

/// The question to ask the database, with the families' cost models and starting points.
Query query_for(const Problem& problem, const Target& target);

}  // namespace temper::impl
