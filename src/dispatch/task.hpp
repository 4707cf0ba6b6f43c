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

/// The record of a trial with the present kernels, but for its method and its time or failure.
Record record_of(const Problem& problem, const Config& config);

/// How many configs the families that suit the problem have, counted up to kTrialsToTune.
size_t config_count_of(const Problem& problem, const Target& target);

/// The question to ask the database, with the families' cost models and starting points.
Query query_for(const Problem& problem, const Target& target);

}  // namespace temper::impl
