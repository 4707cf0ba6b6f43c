#pragma once

#include <optional>
#include <vector>

#include "database/rank/prediction.hpp"

namespace temper::impl {

/// Yields the config with the best mean relative performance, and then those that add the most
/// for the members whom the earlier ones serve badly.
class Portfolio {
 public:
  Portfolio(Evidence& evidence, const std::vector<Submission*>& sources);

  /// The best config not yet offered; nothing when none is left.
  std::optional<ConfigId> next();

  /// Counts a config as chosen, so that later ones complement it.
  void choose(ConfigId config);

  /// Never offers the config.
  void exclude(ConfigId config);

 private:
  struct Member {
    Ratings ratings;
    double weight = 1;
    std::vector<ConfigId> outliers;  ///< Configs of which it knows nothing, good or bad.
    float typical = 0;               ///< The performance of its median config.
    float served = 0;                ///< The best performance among the chosen configs.
  };

  void add_members(Evidence& evidence, const std::vector<Submission*>& sources);

  std::vector<Member> members_;
  std::vector<double> scores_;  ///< By config: its mean performance, if it is on offer.
  bool has_default_ = false;
};

}  // namespace temper::impl
