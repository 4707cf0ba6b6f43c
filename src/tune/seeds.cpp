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

std::optional<Candidate> seed_from_database(Search& search, Query query, const Database& database) {
  constexpr size_t kPortfolioSize = 5;
  constexpr size_t kEstimates = 2;
  std::optional<Candidate> in_use;
  query.top = 4 * kPortfolioSize;
  // Each look-up answers for the narrowest level that knows anything; the next starts beyond that.
  for (query.narrowest = Level::device;;) {
    const std::vector<Candidate> candidates = database.look_up(query).candidates;
    if (candidates.empty()) return in_use;
    if (!in_use) in_use = candidates.front();
    const Level level = std::ranges::min(candidates, {}, &Candidate::level).level;
    for (size_t i = 0; i < candidates.size(); ++i) {
      const bool required = candidates[i].level == level &&
                            i < (level == Level::estimate ? kEstimates : kPortfolioSize);
      search.offer(candidates[i].config,
                   required ? Search::Merit::required : Search::Merit::plausible);
    }
    if (level == Level::estimate) return in_use;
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
