#pragma once

#include <cstddef>

#include "database/record_file.hpp"

namespace temper::impl {

inline constexpr size_t kUsualPortfolioSize = 24;

/// A copy that is small enough to review: the failures, and each portfolio config's latest time on
/// each task, of each family's newest version. There is a portfolio for each kernel, pair of types
/// and mode. It holds every task's best config, and is filled up to `portfolio_size` with those
/// that do best over all tasks.
RecordFile pruned(const RecordFile& file, size_t portfolio_size = kUsualPortfolioSize);

}  // namespace temper::impl
