#include "dispatch/choose.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "dispatch/neighbours.hpp"
#include "dispatch/task.hpp"
#include "launch/launcher.hpp"
#include "os/log.hpp"
#include "verify/first_use.hpp"

namespace temper::impl {
namespace {

/// By the cost model alone, best first.
std::vector<Candidate> starting_points(const Query& query) {
  std::multimap<double, Config> ranked;
  for (Config& config : query.starting_points()) {
    if (const auto cost = query.cost(config, query.task, query.device)) {
      ranked.emplace(*cost, std::move(config));
    }
  }
  std::vector<Candidate> candidates;
  for (auto& [cost, config] : ranked) {
    candidates.push_back(
        {std::move(config), Level::estimate, "one of the family's starting points"});
  }
  return candidates;
}

/// Those of the families that suit the problem, then any other that can run it.
std::vector<Candidate> safe_configs(const Problem& problem, const Target& target) {
  std::vector<const Family*> families = families_for(problem, target);
  for (const Family* family : all_families()) {
    if (std::holds_alternative<Plan>(plan(problem, safe_config(*family), target))) {
      families.push_back(family);
    }
  }
  std::vector<Candidate> candidates;
  candidates.reserve(families.size());
  for (const Family* family : families) {
    candidates.push_back({safe_config(*family), Level::estimate, "the family's safe config"});
  }
  return candidates;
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

/// It stays in `shared` if it is another count of columns' too, and else in `own`.
const Answer& answer_for(const Problem& problem, const Target& target, const Database& database,
                         SharedAnswers& shared, SharedAnswers& own) {
  constexpr size_t kMostShared = 1024;
  const std::optional<Problem> rounded =
      is_cpu(target) ? std::nullopt : with_rounded_columns(problem);
  if (!rounded || database.singles_out(task_of(problem))) {
    return own[problem] = database.look_up(query_for(problem, target));
  }
  if (const auto found = shared.find(*rounded); found != shared.end()) return found->second;
  Answer answer = database.look_up(query_for(*rounded, target));
  if (*rounded != problem) {
    answer.steps.insert(answer.steps.begin(), fmt::format("looked up with n = {}", rounded->n()));
  }
  if (shared.size() == kMostShared) shared.clear();
  return shared[*rounded] = std::move(answer);
}

/// Tries candidates in turn, and notes why each is refused.
class Selection {
 public:
  Selection(const Problem& problem, const Target& target, const PlanBuilder& build,
            const SpillMeter& spills, Choice& choice)
      : problem_(problem), target_(target), build_(build), spills_(spills), choice_(choice) {}

  /// Whether one of those not yet tried has won.
  bool take_first_of(const std::vector<Candidate>& candidates) {
    return std::ranges::any_of(candidates, [&](const Candidate& candidate) {
      if (std::ranges::count(tried_, candidate.config) > 0) return false;
      tried_.push_back(candidate.config);
      return take(candidate) || (spilling_.size() == kMostSpilling && take_least_spilling());
    });
  }

  /// Spills count against no candidate from here on.
  bool take_least_spilling() {
    accepts_spills_ = true;
    return std::ranges::any_of(std::exchange(spilling_, {}), [&](const auto& entry) {
      std::erase_if(choice_.refused, [&](const RefusedCandidate& refused) {
        return refused.candidate.config == entry.second.config;
      });
      return take(entry.second);
    });
  }

  bool lacks_a_feature() const { return lacks_a_feature_; }

 private:
  /// Each is a build that the caller waits for. Some drivers count private memory for any kernel.
  static constexpr size_t kMostSpilling = 5;
  static constexpr int64_t kHarmlessSpillBytes = 64;
  /// After so many failed builds, the driver is taken to lack what they relied on.
  static constexpr int kMostFailures = 2;

  bool take(const Candidate& candidate) {
    Planned planned = plan(problem_, candidate.config, target_);
    if (const auto* refusal = std::get_if<Refusal>(&planned)) {
      return refuse(candidate, refusal->reason, ErrorKind::unsupported);
    }
    Plan& accepted = std::get<Plan>(planned);
    if (!accepted.relies_on.empty() && failures_[accepted.relies_on] >= kMostFailures) {
      return refuse(candidate, fmt::format("other kernels with {} failed", accepted.relies_on),
                    ErrorKind::unsupported);
    }
    try {
      const bool is_judged = spills_ && !accepts_spills_ && candidate.level > Level::architecture;
      if (const int64_t bytes = is_judged ? spills_(accepted) : 0; bytes > kHarmlessSpillBytes) {
        spilling_.emplace(bytes, candidate);
        return refuse(candidate, fmt::format("as compiled, it spills {} bytes", bytes),
                      ErrorKind::unsupported);
      }
      if (build_) build_(candidate.config, accepted);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::build_failed && !accepted.relies_on.empty()) {
        ++failures_[accepted.relies_on];
        lacks_a_feature_ = true;
      }
      return refuse(candidate, error.what(), error.kind());
    }
    log::debug("chose {} at level {}: {}", to_string(candidate.config), name_of(candidate.level),
               candidate.origin);
    choice_.winner = candidate;
    choice_.plan = std::move(accepted);
    return true;
  }

  bool refuse(const Candidate& candidate, const std::string& reason, ErrorKind kind) {
    if (candidate.level == Level::override) {
      log::warn("skipping the override {}: {}", to_string(candidate.config), reason);
    } else {
      log::debug("refused {}: {}", to_string(candidate.config), reason);
    }
    choice_.refused.push_back({candidate, reason, kind});
    return false;
  }

  const Problem& problem_;
  const Target& target_;
  const PlanBuilder& build_;
  const SpillMeter& spills_;
  Choice& choice_;
  std::vector<Config> tried_;
  std::multimap<int64_t, Candidate> spilling_;  ///< By their bytes.
  std::map<std::string_view, int> failures_;    ///< By what their plans relied on.
  bool accepts_spills_ = false;
  bool lacks_a_feature_ = false;
};

}  // namespace

Choice choose(const Problem& problem, const Target& target, const Database& database,
              const PlanBuilder& build, const SpillMeter& spills, SharedAnswers* answers) {
  SharedAnswers own;
  const Answer& answer =
      answer_for(problem, target, database, answers != nullptr ? *answers : own, own);
  Choice choice = {.steps = answer.steps};
  Selection selection(problem, target, build, spills, choice);
  if (selection.take_first_of(answer.candidates) || selection.take_least_spilling() ||
      (selection.lacks_a_feature() &&
       selection.take_first_of(starting_points(query_for(problem, target)))) ||
      selection.take_first_of(safe_configs(problem, target))) {
    note_passed_over(problem, target, answer.refused, choice);
    return choice;
  }
  const RefusedCandidate cause = cause_among(choice.refused);
  fail(cause.kind, "no kernel can run this on {}: {}", target.device.strings.name, cause.reason);
}

Choice choose_for_device(const Problem& problem, const Target& target, const Database& database,
                         const std::shared_ptr<Device>& device,
                         const std::function<void(const Plan&)>& load, SharedAnswers* answers) {
  const auto build = [&](const Config& config, const Plan& plan) {
    require_right_results(problem, config, plan, target, device, load);
  };
  const auto spills = [&](const Plan& plan) {
    int64_t most = 0;
    for (const Launch& launch : plan.launches) {
      most = std::max(most, device->spilled_bytes(spec_of(launch)));
    }
    return most;
  };
  const bool asks_driver = capabilities_of(target.device).reports_spills;
  return choose(problem, target, database, build, asks_driver ? spills : SpillMeter(), answers);
}

void require_right_results(const Problem& problem, const Config& config, const Plan& plan,
                           const Target& target, const std::shared_ptr<Device>& device,
                           const std::function<void(const Plan&)>& load) {
  require_self_checks(device, plan);
  load(plan);
  if (const auto fault = fault_of(device, target, problem, config, plan)) {
    fail(ErrorKind::build_failed, "it failed its check: {}", *fault);
  }
}

}  // namespace temper::impl
