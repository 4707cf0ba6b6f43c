#pragma once

#include <optional>
#include <span>
#include <vector>

#include "database/rank/evidence.hpp"

namespace temper::impl {

// What one device's tuned tasks say about the task that is asked. Samples come nearest first.

struct Rating {
  ConfigId config;
  float performance;  ///< The best config's time over this one's.
};

/// Best first.
using Ratings = std::vector<Rating>;

/// From the times on the nearest tasks of the size class, each relative to its task's best.
/// It reads at most `most` times of a task, and no further task once it has that many.
Ratings rate_by_times(Evidence& evidence, std::span<const Sample> samples, size_t most = SIZE_MAX);

/// From the cost model, corrected for each config by how wrong the model was about it on the
/// nearest tasks. Put the other way: from the times, corrected for tile and wave waste.
/// Leaves out the configs that the model refuses.
Ratings rate_by_model(Evidence& evidence, std::span<const Sample> samples,
                      std::span<const ConfigId> configs);

/// A starting point of the cost model or a winner of another size class, if it outrates all that
/// did well in this one. A size between the tuned ones may want a tile that suits none of them.
std::optional<ConfigId> modelled_upset(Evidence& evidence, std::span<const Sample> samples);

/// The configs that did well in the size class, by the model if the query has one, else by times.
Ratings rate(Evidence& evidence, std::span<const Sample> samples);

}  // namespace temper::impl
