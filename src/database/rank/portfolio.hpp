#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "database/rank/prediction.hpp"

namespace temper::impl {

/// One device's say in a group's choice.
struct Member {
  const Ratings* ratings = nullptr;
  double weight = 1;
  std::vector<ConfigId> outliers;  ///< Configs of which it knows nothing, good or bad.
  /// Of its median config, where `ratings` holds only its fastest.
  std::optional<float> typical_performance;
};

/// Yields the config with the best mean relative performance, and then those that add the most
/// for the members whom the earlier ones serve badly.
class Portfolio {
 public:
  Portfolio(std::vector<Member> members, size_t config_count);

  /// The best config not yet offered; nothing when none is left.
  std::optional<ConfigId> next();

  /// Counts a config as chosen, so that later ones complement it.
  void choose(ConfigId config);

  /// Never offers the config.
  void exclude(ConfigId config);

 private:
  std::vector<Member> members_;
  std::vector<float> served_;   ///< By member: the best performance among the chosen configs.
  std::vector<double> scores_;  ///< By config: its mean performance, if it is on offer.
  bool has_default_ = false;
};

}  // namespace temper::impl
