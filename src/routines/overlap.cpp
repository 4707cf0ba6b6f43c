#include "routines/overlap.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "core/arithmetic.hpp"
#include "os/per_thread.hpp"

namespace temper::impl {
namespace {

/// The addresses from `first` to `last` that leave this residue of some step.
struct Progression {
  int64_t residue, first, last;
  size_t region = 0;
};

/// Kept, so that a warm call need not allocate.
std::vector<Progression>& no_progressions() {
  static const PerThread<std::vector<Progression>> kept;
  kept.get().clear();
  return kept.get();
}

/// Whether two progressions of one step share an address. Of several regions, only pairs from
/// different ones count.
bool any_meet(std::vector<Progression>& progressions, size_t regions) {
  std::ranges::sort(progressions, {}, [](const Progression& progression) {
    return std::pair(progression.residue, progression.first);
  });
  int64_t residue = -1;
  std::array<int64_t, 2> reached = {};
  for (const Progression& next : progressions) {
    if (std::exchange(residue, next.residue) != next.residue) reached = {-1, -1};
    if (next.first <= reached[regions - 1 - next.region]) return true;
    reached[next.region] = std::max(reached[next.region], next.last);
  }
  return false;
}

/// The first and last byte, without the offsets, and without the axes whose strides are multiples
/// of a modulus other than 0.
Progression range_of(const Region& region, int64_t modulus = 0) {
  Progression range = {0, region.start, region.start + region.element_bytes - 1};
  for (const auto [size, stride] : region.axes) {
    if (modulus != 0 && stride % modulus == 0) continue;
    (stride < 0 ? range.first : range.last) += (size - 1) * stride;
  }
  return range;
}

Progression whole_range_of(const Region& region) {
  const Progression range = range_of(region);
  if (region.offsets.empty()) return range;
  const auto [lowest, highest] = std::ranges::minmax(region.offsets);
  return {0, range.first + lowest * region.element_bytes,
          range.last + highest * region.element_bytes};
}

template <typename Visit>
void for_each_shift(const Region& region, const Visit& visit) {
  if (region.offsets.empty()) visit(0);
  for (const int64_t offset : region.offsets) visit(offset * region.element_bytes);
}

/// Whether the ranges of any two of the repetitions meet.
bool ranges_meet(std::span<const Region> regions) {
  std::vector<Progression>& ranges = no_progressions();
  for (size_t i = 0; i < regions.size(); ++i) {
    const Progression range = range_of(regions[i]);
    for_each_shift(regions[i], [&](int64_t shift) {
      ranges.push_back({0, range.first + shift, range.last + shift, i});
    });
  }
  return any_meet(ranges, regions.size());
}

/// Blocks of one matrix that have different rows lie apart, modulo its leading dimension.
bool lie_apart_modulo(const Region& x, const Region& y, int64_t modulus) {
  const Progression one = range_of(x, modulus), other = range_of(y, modulus);
  const int64_t distance = ((other.first - one.first) % modulus + modulus) % modulus;
  return distance > one.last - one.first && other.last - other.first < modulus - distance;
}

/// Whether each axis steps over all that the shorter strides reach.
bool is_nested(Region region) {
  std::ranges::sort(region.axes, {}, [](const Axis& axis) { return std::abs(axis.stride); });
  int64_t inner_bytes = region.element_bytes;
  for (const auto [size, stride] : region.axes) {
    if (size > 1 && std::abs(stride) < inner_bytes) return false;
    inner_bytes += (size - 1) * std::abs(stride);
  }
  return true;
}

/// The lines of a region along one axis, each as a few progressions of a common step.
class Lines {
 public:
  /// Takes the axis that gives the fewest progressions.
  Lines(const Region& region, int64_t step) : region_(region), step_(step) {
    const bool is_band = std::min(region.below, region.above) < kAllDiagonals;
    for (size_t axis = 1; axis < (is_band ? 2 : region.axes.size()); ++axis) {
      if (count_along(axis) < count_along(along_)) along_ = axis;
    }
  }

  double count() const { return count_along(along_); }

  void append(size_t index, std::vector<Progression>& to) const {
    for_each_shift(region_, [&](int64_t shift) { walk(0, region_.start + shift, 0, index, to); });
  }

 private:
  /// How many elements of a line one step passes.
  int64_t period_of(const Axis& axis) const {
    return axis.stride != 0 && step_ % axis.stride == 0 ? step_ / std::abs(axis.stride) : axis.size;
  }

  double count_along(size_t along) const {
    auto count = static_cast<double>(std::max<size_t>(region_.offsets.size(), 1));
    for (const Axis& axis : region_.axes) {
      const bool is_line = &axis == &region_.axes[along];
      count *= static_cast<double>(is_line ? std::min(axis.size, period_of(axis)) : axis.size);
    }
    return count;
  }

  /// `line` numbers the row or column within its matrix.
  void walk(size_t axis, int64_t start, int64_t line, size_t index,
            std::vector<Progression>& to) const {
    if (axis == along_) return walk(axis + 1, start, line, index, to);
    if (axis < region_.axes.size()) {
      const auto [size, stride] = region_.axes[axis];
      for (int64_t i = 0; i < size; ++i) {
        walk(axis + 1, start + i * stride, axis < 2 ? i : line, index, to);
      }
      return;
    }
    const auto [size, stride] = region_.axes[along_];
    const int64_t period = period_of({size, stride});
    const int64_t first =
        std::max<int64_t>(line - (along_ == 0 ? region_.above : region_.below), 0);
    const int64_t end = std::min(line + (along_ == 0 ? region_.below : region_.above) + 1, size);
    for (int64_t i = first; i < std::min(first + period, end); ++i) {
      const int64_t one_end = start + i * stride;
      const int64_t other_end = one_end + (end - 1 - i) / period * period * stride;
      to.push_back(
          {one_end % step_, std::min(one_end, other_end), std::max(one_end, other_end), index});
    }
  }

  const Region& region_;
  int64_t step_;
  size_t along_ = 0;
};

/// Cuts one region or two into progressions of whichever step gives the fewest, and compares those.
bool elements_meet(std::span<Region> regions) {
  // Elements become points on the coarsest grid that holds their every edge.
  int64_t grid = regions.front().start - regions.back().start;
  for (const Region& region : regions) {
    grid = std::gcd(grid, region.element_bytes);
    for (const Axis& axis : region.axes) grid = std::gcd(grid, axis.stride);
  }
  for (Region& region : regions) region.axes.push_back({region.element_bytes / grid, grid});

  const auto count_for = [&](int64_t step) {
    return Lines(regions.front(), step).count() + Lines(regions.back(), step).count();
  };
  int64_t best = grid;
  for (const Axis& x : regions.front().axes) {
    for (const Axis& y : regions.back().axes) {
      if (x.stride == 0 || y.stride == 0) continue;
      const std::optional<int64_t> step =
          exact_product(std::abs(x.stride) / std::gcd(x.stride, y.stride), std::abs(y.stride));
      if (step && count_for(*step) < count_for(best)) best = *step;
    }
  }
  std::vector<Progression>& progressions = no_progressions();
  for (size_t i = 0; i < regions.size(); ++i) Lines(regions[i], best).append(i, progressions);
  return any_meet(progressions, regions.size());
}

}  // namespace

Region region_of(const View& view) {
  const int64_t element = size_of(view.type);
  Region region;
  region.start = view.memory.start + view.offset * element;
  region.element_bytes = element;
  region.offsets = view.batch_offsets;
  const auto add_axis = [&](int64_t size, int64_t stride) {
    region.axes.push_back({size, size > 1 ? stride * element : 0});
  };
  if (view.storage() == Storage::packed) {
    add_axis(view.rows * (view.rows + 1) / 2, 1);
  } else {
    add_axis(std::min(view.rows, view.cols + view.below), view.row_stride);
    add_axis(std::min(view.cols, view.rows + view.above), view.col_stride);
    region.below = view.below;
    region.above = view.above;
    if (view.unit_diagonal) (view.is_lower() ? region.above : region.below) = -1;
  }
  if (view.batch_offsets.empty()) add_axis(view.batch, view.batch_stride);
  return region;
}

bool overlap(const Region& x, const Region& y) {
  const Progression one = whole_range_of(x), other = whole_range_of(y);
  if (one.last < other.first || other.last < one.first) return false;

  std::array regions = {x, y};
  const bool has_offsets = !x.offsets.empty() || !y.offsets.empty();
  if (has_offsets && !ranges_meet(regions)) return false;
  for (Region& region : regions) {
    for (Axis& axis : region.axes) {
      if (axis.stride == 0) {
        if (std::min(region.below, region.above) == kAllDiagonals) axis.size = 1;
      } else if (!has_offsets && lie_apart_modulo(x, y, std::abs(axis.stride))) {
        return false;
      }
    }
  }
  return elements_meet(regions);
}

bool overlaps_itself(const Region& region) {
  if (is_nested(region) && (region.offsets.empty() || !ranges_meet({&region, 1}))) return false;
  // Counting the bytes bounds the search by the memory that they lie in.
  auto bytes = static_cast<double>(region.element_bytes);
  for (const auto [size, stride] : region.axes) {
    if (size > 1 && stride == 0) return true;
    bytes *= static_cast<double>(size);
  }
  const Progression range = range_of(region);
  if (bytes > static_cast<double>(range.last - range.first + 1)) return true;
  std::array regions = {region};
  return elements_meet(regions);
}

}  // namespace temper::impl
