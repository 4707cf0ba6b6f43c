#include "overlap.hpp"

#include <array>

namespace temper::python {
namespace {

/// An array as the library's test for overlap takes it.
class Region {
 public:
  explicit Region(const Array& array)
      : region_{sizeof region_,        array.buffer_start + array.start,
                array.element_bytes(), std::ssize(array.axes),
                sizes_.data(),         strides_.data()} {
    for (size_t i = 0; i < array.axes.size(); ++i) {
      sizes_.at(i) = array.axes[i].size;
      strides_.at(i) = array.axes[i].stride;
    }
  }

  const temper_region* get() const { return &region_; }

 private:
  std::array<int64_t, 64> sizes_;
  std::array<int64_t, 64> strides_;
  temper_region region_;
};

bool regions_overlap(const temper_region* x, const temper_region* y) {
  int overlap = 0;
  detail::check(temper_regions_overlap(x, y, &overlap));
  return overlap != 0;
}

}  // namespace

bool overlap(const Array& x, const Array& y) {
  return x.whole == y.whole && regions_overlap(Region(x).get(), Region(y).get());
}

bool overlaps_itself(const Array& array) { return regions_overlap(Region(array).get(), nullptr); }

}  // namespace temper::python
