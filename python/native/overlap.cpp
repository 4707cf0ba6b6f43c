#include "overlap.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>

namespace temper::python {
namespace {

/// The steps along any number of axes: a multiple of each stride, from 0 up to its limit.
class Steps {
 public:
  void add(const Axis& axis) {
    const int64_t stride = std::abs(axis.stride);
    if (stride == 0 || axis.size == 1) return;
    auto term = std::ranges::lower_bound(terms_, stride, std::greater(), &Term::stride);
    if (term == terms_.end() || term->stride != stride) term = terms_.insert(term, {stride, 0});
    term->limit += axis.size - 1;
    reach_ += (axis.size - 1) * stride;
  }

  /// Whether some choice of steps comes to a sum from `low` to `high`, or the search gave up.
  bool may_sum_to(int64_t low, int64_t high) { return search(terms_, reach_, low, high); }

 private:
  struct Term {
    int64_t stride;
    int64_t limit;
  };

  // The longest stride comes first, so slices of one array leave it only a few choices.
  bool search(std::span<const Term> terms, int64_t reach, int64_t low, int64_t high) {
    if (high < 0 || low > reach) return false;
    if (terms.empty()) return true;
    const auto [stride, limit] = terms.front();
    const int64_t rest = reach - limit * stride;
    for (int64_t count = std::min(limit, high / stride); count >= 0; --count) {
      const int64_t taken = count * stride;
      if (low - taken > rest) break;
      if (--tries_left_ < 0 || search(terms.subspan(1), rest, low - taken, high - taken)) {
        return true;
      }
    }
    return false;
  }

  std::vector<Term> terms_;
  int64_t reach_ = 0;
  int64_t tries_left_ = 1'000'000;
};

}  // namespace

bool may_overlap(const Array& x, const Array& y) {
  if (x.whole != y.whole || x.empty() || y.empty()) return false;
  const auto ends_of = [](const Array& array) {
    const auto [lowest, highest] = reach_of(array);
    const int64_t first = array.buffer_start + array.start;
    return std::pair(first + lowest, first + highest);
  };
  const auto [x_lowest, x_highest] = ends_of(x);
  const auto [y_lowest, y_highest] = ends_of(y);
  if (x_highest + x.element_bytes() <= y_lowest || y_highest + y.element_bytes() <= x_lowest) {
    return false;
  }

  // Step up from x's lowest element and down from y's highest, until the two share a byte.
  Steps steps;
  for (const Array* array : {&x, &y}) {
    for (const Axis& axis : array->axes) steps.add(axis);
  }
  const int64_t distance = y_highest - x_lowest;
  return steps.may_sum_to(distance - x.element_bytes() + 1, distance + y.element_bytes() - 1);
}

bool may_overlap_itself(const Array& array) {
  if (array.empty()) return false;
  std::vector<Axis> axes = array.axes;
  std::ranges::sort(axes, {}, [](const Axis& axis) { return std::abs(axis.stride); });
  int64_t inner_bytes = array.element_bytes();
  for (const Axis& axis : axes) {
    if (axis.size > 1 && std::abs(axis.stride) < inner_bytes) return true;
    inner_bytes += (axis.size - 1) * std::abs(axis.stride);
  }
  return false;
}

}  // namespace temper::python
