#include "tune/seeds.hpp"

#include <algorithm>

#include "dispatch/task.hpp"
#include "tune/workers.hpp"

namespace temper::impl {

Space space_of(const Problem& problem, const Target& target) {
  const auto forecast = [problem, target](const Config& config) -> std::optional<Forecast> {
    const Planned planned = plan(problem, config, target);
    const auto* accepted = std::get_if<Plan>(&planned);
    if (accepted == nullptr) return std::nullopt;
    return Forecast{accepted->estimated_seconds, fingerprint_of(*accepted), kernels_of(*accepted)};
  };
  return {families_for(problem, target), forecast};
}

std::vector<Candidate> required_candidates(const Problem& problem, const Target& target,
                                           const Database& database) {
  constexpr size_t kPortfolioSize = 5;
  constexpr size_t kEstimates = 2;
  std::vector<Candidate> required;
  Query query = query_for(problem, target);
  query.top = kPortfolioSize;
  // Each look-up answers for the narrowest level that knows anything; the next starts beyond that.
  for (query.narrowest = Level::device;;) {
    const std::vector<Candidate> candidates = database.look_up(query).candidates;
    const Level level = candidates.empty() ? Level::estimate : candidates.front().level;
    for (size_t i = 0; i < candidates.size(); ++i) {
      const Candidate& candidate = candidates[i];
      if (candidate.level != level || (level == Level::estimate && i >= kEstimates)) break;
      if (std::ranges::count(required, candidate.config, &Candidate::config) == 0) {
        required.push_back(candidate);
      }
    }
    if (level == Level::estimate) return required;
    query.narrowest = static_cast<Level>(static_cast<int>(level) + 1);
  }
}

std::vector<Config> plausible_configs(const Problem& problem, const Target& target) {
  constexpr int kRandomConfigs = 24;
  std::vector<Config> configs = query_for(problem, target).starting_points();
  std::mt19937_64 random(ProblemHash()(problem));
  for (const Family* family : families_for(problem, target)) {
    configs.push_back(safe_config(*family));
    for (int i = 0; i < kRandomConfigs; ++i) {
      const std::optional<Config> config = random_accepted_config(*family, problem, target, random);
      if (!config) break;
      configs.push_back(*config);
    }
  }
  return configs;
}

}  // namespace temper::impl
