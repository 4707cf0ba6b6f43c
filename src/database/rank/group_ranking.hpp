#pragma once

#include <deque>
#include <vector>

#include "database/rank/portfolio.hpp"

namespace temper::impl {

/// Who has a say in a group's default for a device, and how much.
class GroupRanking {
 public:
  GroupRanking(Evidence& evidence, const std::vector<Submission*>& sources);

  /// Valid while this object is.
  Portfolio portfolio() const { return {members_, evidence_.config_count()}; }

 private:
  Evidence& evidence_;
  std::deque<Ratings> ratings_;
  std::vector<Member> members_;
};

}  // namespace temper::impl
