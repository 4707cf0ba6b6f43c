#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "database/database.hpp"
#include "families/family.hpp"
#include "families/plan.hpp"
#include "problems/problem.hpp"

namespace temper::impl {

struct RefusedCandidate {
  Candidate candidate;
  std::string reason;
  ErrorKind kind = ErrorKind::unsupported;
};

struct Choice {
  Candidate winner;
  Plan plan;
  std::vector<RefusedCandidate> refused;  ///< Those ranked above the winner.
  std::vector<std::string> steps;         ///< Of the look-up.
};

/// Compiles and checks the kernels of a config's plan, or fails.
using PlanBuilder = std::function<void(const Config&, const Plan&)>;

/// The first of the database's candidates that `plan` accepts and `build`, if given, builds. The
/// safe configs come last. Fails, with the reason, if not even they can run.
Choice choose(const Problem& problem, const Target& target, const Database& database,
              const PlanBuilder& build = {});

}  // namespace temper::impl
