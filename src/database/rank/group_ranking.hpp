#pragma once

#include <deque>
#include <vector>

#include "database/rank/portfolio.hpp"

namespace temper::impl {

/// Who has a say in a group's default for a device, and how much.
class GroupRanking {
 public:
  GroupRanking(Evidence& evidence, const std::vector<Source*>& members, const Identity& identity,
               Level level);

  /// Valid while this object is.
  Portfolio portfolio() const { return {members_, handicaps_}; }

 private:
  void add_voters(const std::vector<Source*>& sources, size_t modelled);
  void add_outsiders(const std::vector<Source*>& members, DeviceType type, double weight);

  Evidence& evidence_;
  std::deque<Ratings> ratings_;
  std::vector<Member> members_;
  std::vector<double> handicaps_;
};

}  // namespace temper::impl
