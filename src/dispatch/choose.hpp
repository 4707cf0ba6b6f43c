#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/error.hpp"
#include "database/database.hpp"
#include "device/device.hpp"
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
/// The most bytes that a work-item of the plan keeps outside its registers, or fails.
using SpillMeter = std::function<int64_t(const Plan&)>;

/// A layer's products share one look-up among close counts of columns. This keeps those answers,
/// for one target and one generation of the database.
using SharedAnswers = std::unordered_map<Problem, Answer, ProblemHash>;

/// The first of the database's candidates that `plan` accepts and `build`, if given, builds. Behind
/// them stand the starting points, for a driver that lacks an instruction, and the safe configs.
/// One that spills, and was not measured on this architecture, serves only if several in a row do.
///
/// Fails, with the reason, if nothing can run.
Choice choose(const Problem& problem, const Target& target, const Database& database,
              const PlanBuilder& build = {}, const SpillMeter& spills = {},
              SharedAnswers* answers = nullptr);

/// The same among the plans that give right results on the device. `load` must load the kernels.
Choice choose_for_device(const Problem& problem, const Target& target, const Database& database,
                         const std::shared_ptr<Device>& device,
                         const std::function<void(const Plan&)>& load,
                         SharedAnswers* answers = nullptr);

/// Loads the plan, and fails unless it gives right results on the device.
void require_right_results(const Problem& problem, const Config& config, const Plan& plan,
                           const Target& target, const std::shared_ptr<Device>& device,
                           const std::function<void(const Plan&)>& load);

}  // namespace temper::impl
