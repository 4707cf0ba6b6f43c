#include "dispatch/choose.hpp"

#include <algorithm>

#include "core/log.hpp"
#include "dispatch/task.hpp"

namespace temper::impl {
namespace {

/// Those of the families that suit the problem, then any other that can run it.
void append_safe_configs(const Problem& problem, const Target& target,
                         std::vector<Candidate>& candidates) {
  std::vector<const Family*> families = families_for(problem, target);
  for (const Family* family : all_families()) {
    if (std::holds_alternative<Plan>(plan(problem, safe_config(*family), target))) {
      families.push_back(family);
    }
  }
  for (const Family* family : families) {
    Config safe = safe_config(*family);
    if (std::ranges::count(candidates, safe, &Candidate::config) > 0) continue;
    candidates.push_back({std::move(safe), Level::estimate, "the family's safe config"});
  }
}

/// Adds the measured configs that the look-up itself passed over, up to the winner's level.
void note_passed_over(const Problem& problem, const Target& target,
                      const std::vector<Candidate>& passed_over, Choice& choice) {
  for (const Candidate& candidate : passed_over) {
    if (candidate.level > choice.winner.level || candidate.level == Level::estimate) continue;
    const Planned planned = plan(problem, candidate.config, target);
    const auto* refusal = std::get_if<Refusal>(&planned);
    choice.refused.push_back(
        {candidate, refusal != nullptr ? refusal->reason : "its family does not suit the problem"});
  }
}

/// The last that the driver failed on, which says more than one that was never tried.
RefusedCandidate cause_among(const std::vector<RefusedCandidate>& refused) {
  if (refused.empty()) return {.reason = "no family suits it"};
  const auto failed = std::find_if(refused.rbegin(), refused.rend(), [](const auto& candidate) {
    return candidate.kind != ErrorKind::unsupported;
  });
  return failed != refused.rend() ? *failed : refused.back();
}

}  // namespace

Choice choose(const Problem& problem, const Target& target, const Database& database,
              const PlanBuilder& build) {
  Answer answer = database.look_up(query_for(problem, target));
  append_safe_configs(problem, target, answer.candidates);

  Choice choice = {.steps = std::move(answer.steps)};
  const auto refuse = [&](const Candidate& candidate, const std::string& reason, ErrorKind kind) {
    if (candidate.level == Level::override) {
      log::warn("skipping the override {}: {}", to_string(candidate.config), reason);
    } else {
      log::debug("refused {}: {}", to_string(candidate.config), reason);
    }
    choice.refused.push_back({candidate, reason, kind});
  };

  for (const Candidate& candidate : answer.candidates) {
    Planned planned = plan(problem, candidate.config, target);
    if (const auto* refusal = std::get_if<Refusal>(&planned)) {
      refuse(candidate, refusal->reason, ErrorKind::unsupported);
      continue;
    }
    try {
      if (build) build(candidate.config, std::get<Plan>(planned));
    } catch (const Error& error) {
      refuse(candidate, error.what(), error.kind());
      continue;
    }
    log::debug("chose {} at level {}: {}", to_string(candidate.config), name_of(candidate.level),
               candidate.origin);
    choice.winner = candidate;
    choice.plan = std::get<Plan>(std::move(planned));
    note_passed_over(problem, target, answer.refused, choice);
    return choice;
  }
  const RefusedCandidate cause = cause_among(choice.refused);
  fail(cause.kind, "no kernel can run this on {}: {}", target.device.strings.name, cause.reason);
}

}  // namespace temper::impl
