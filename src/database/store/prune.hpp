#pragma once

#include <cstddef>
#include <set>

#include "database/store/record_file.hpp"

namespace temper::impl {

inline constexpr size_t kUsualPortfolioSize = 24;

/// A copy that is small enough to review: the failures, and each portfolio config's latest time on
/// each task, of each family's newest version. There is a portfolio for each kernel, pair of types
/// and mode. It holds every task's best config, and is filled up to `portfolio_size` with those
/// that do best over all tasks. Each task also keeps its own fastest configs, a third as many: the
/// sizes around it are chosen among those. So is kept whatever supersedes a record that would win
/// otherwise, and the `published` configs, so that an earlier copy does not outlast it.
RecordFile pruned(const RecordFile& file, size_t portfolio_size = kUsualPortfolioSize,
                  const std::set<Config>& published = {});

}  // namespace temper::impl
