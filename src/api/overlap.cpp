#include "routines/overlap.hpp"

#include <optional>

#include "api/boundary.hpp"

using namespace temper::impl;
using namespace temper::impl::api;

namespace {

/// Nothing for an empty array.
std::optional<Region> region_of(const temper_region* pointer, std::string_view name) {
  constexpr size_t kFirstSize = 48;
  const temper_region given = read_struct(pointer, kFirstSize, name);
  if (given.element_bytes < 1 || given.axis_count < 0 || given.axis_count > int64_t{kMostAxes}) {
    reject("{} needs elements of at least one byte, and from 0 to {} axes", name, kMostAxes);
  }
  Region region = {.start = given.start, .element_bytes = given.element_bytes};
  auto first = static_cast<double>(given.start);
  double last = first + static_cast<double>(given.element_bytes);
  for (int64_t i = 0; i < given.axis_count; ++i) {
    const int64_t size = (&required(given.sizes, "sizes"))[i];
    const int64_t stride = (&required(given.byte_strides, "byte_strides"))[i];
    if (size < 0) reject("{} has an axis of size {}; sizes cannot be negative", name, size);
    if (size == 0) return std::nullopt;
    if (size > 1) region.axes.push_back({size, stride});
    (stride < 0 ? first : last) += static_cast<double>(size - 1) * static_cast<double>(stride);
  }
  if (first < 0 || last > 0x1p61) reject("{}'s bytes must lie from 0 to 2^61", name);
  return region;
}

}  // namespace

temper_status temper_regions_overlap(const temper_region* x, const temper_region* y, int* overlap) {
  return guarded([&] {
    const std::optional<Region> one = region_of(x, "x");
    const std::optional<Region> other = y != nullptr ? region_of(y, "y") : one;
    required(overlap, "overlap") =
        one && other &&
        (y != nullptr ? temper::impl::overlap(*one, *other) : overlaps_itself(*one));
  });
}
