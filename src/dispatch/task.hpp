#pragma once

#include <optional>

#include "database/query.hpp"
#include "families/family.hpp"
#include "problems/problem.hpp"

namespace temper::impl {

/// Says what the database calls a problem. The routine table implements it, so that nothing below
/// knows a routine's name.
class RecordKeys {
 public:
  virtual Task task_of(const Problem& problem) const = 0;
  /// A problem whose task this is; nothing for a task of somebody else's kernel.
  virtual std::optional<Problem> problem_of(const Task& task) const = 0;
  /// A product with a vector, as one with a matrix of one column. Any other problem stays as it is.
  virtual Problem with_vector_as_matrix(const Problem& problem) const { return problem; }
  /// Whether the extent n is the length of a vector.
  virtual bool is_on_vectors() const = 0;

 protected:
  ~RecordKeys() = default;
};

/// The problem in the database's terms.
inline Task task_of(const Problem& problem) { return problem.keys->task_of(problem); }

/// The record of a trial with the present kernels, but for its method and its time or failure.
Record record_of(const Problem& problem, const Config& config);

/// How many configs the families that suit the problem have, counted up to kTrialsToTune.
size_t config_count_of(const Problem& problem, const Target& target);

/// The question to ask the database, with the families' cost models and starting points.
Query query_for(const Problem& problem, const Target& target);

}  // namespace temper::impl
