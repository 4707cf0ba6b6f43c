#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "database/database.hpp"
#include "problems/problem.hpp"

namespace temper::impl {

/// The trials that need not be made again. Only the user's own records count, since shipped ones
/// come from another machine, and only those of today's kernel code.
class EarlierRuns {
 public:
  EarlierRuns(const Database::Sources& sources, const DeviceInfo& device);

  /// One record for each config.
  std::span<const Record> of(const Problem& problem);

  /// Configs that are faulty on any problem, of the kernels that of() has been asked about.
  const std::set<Config>& condemned() const { return condemned_; }
  void condemn(const Config& config) { condemned_.insert(config); }

 private:
  Database database_;
  DeviceInfo device_;
  std::set<std::string> kernels_read_;
  std::map<std::string, std::vector<Record>> by_task_;
  std::set<Config> condemned_;
};

}  // namespace temper::impl
