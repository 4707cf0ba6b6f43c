#pragma once

#include <optional>
#include <vector>

#include "problems/problem.hpp"

// A model multiplies each layer's weights by any count of tokens, which are a product's columns. So
// one such product tells which others are likely to come.
namespace temper::impl {

/// The product with a fixed count of columns; nothing if it does not look like a layer's.
std::optional<Problem> layer_of(const Problem& problem);

/// A layer's product with its columns rounded up to a count that makes about the same tiles.
/// Nothing for any other problem, or where the columns are few.
std::optional<Problem> with_rounded_columns(const Problem& problem);

/// The layer with enough counts of columns to meet nearly every kernel, the nearest first.
std::vector<Problem> neighbours_of(const Problem& layer, int64_t columns);

}  // namespace temper::impl
