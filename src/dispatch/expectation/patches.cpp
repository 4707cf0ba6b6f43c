#include "dispatch/expectation/builder.hpp"

namespace temper::impl::expectation {

/// -1 in the padding.
int64_t Builder::pixel_at(int64_t position, int64_t tap) const {
  const auto& [down, across, flipped] = problem_.window;
  if (flipped) tap = problem_.window.taps() - 1 - tap;
  const int64_t y = position / across.positions() * down.stride - down.padding +
                    tap / across.kernel * down.dilation;
  const int64_t x = position % across.positions() * across.stride - across.padding +
                    tap % across.kernel * across.dilation;
  return y >= 0 && y < down.extent && x >= 0 && x < across.extent ? y * across.extent + x : -1;
}

void Builder::move_patches() {
  const int64_t taps = problem_.window.taps();
  const int64_t rows = problem_.m();
  if (problem_.operation == Operation::col2im) {
    draw(result_.a, problem_.a, kVectorPeriod, kFewColumns * taps);
    draw(result_.c, problem_.c, kVectorPeriod, kFewColumns);
    std::vector<Sum> sums(rows * kFewColumns);
    for (int64_t col = 0; col < result_.a.pattern.cols; ++col) {
      for (int64_t position = 0; position < problem_.a.rows; ++position) {
        const int64_t pixel = pixel_at(position, col % taps);
        if (pixel >= 0) sums[pixel + col / taps * rows].add(a_(position, col));
      }
    }
    result_.new_c = tabulate(rows, kFewColumns, [&](int64_t i, int64_t j, int64_t) {
      sums[i + j * rows].add(c_(i, j));
      return sums[i + j * rows];
    });
    return;
  }
  draw(result_.a, problem_.a, kVectorPeriod, kFewColumns);
  const auto patch = [&](int64_t position, int64_t col, int64_t image) {
    const int64_t pixel = pixel_at(position, col % taps);
    return pixel < 0 ? 0 : a_(pixel, col / taps, image);
  };
  if (problem_.operation == Operation::im2col) {
    result_.new_c = tabulate(rows, kFewColumns * taps, [&](int64_t i, int64_t j, int64_t) {
      return sum_of({patch(i, j, 0)});
    });
    return;
  }
  const int64_t period = kFewColumns * taps;
  draw(result_.b, problem_.b, period, kFewColumns);
  result_.new_c = tabulate(rows, kFewColumns, [&](int64_t i, int64_t j, int64_t image) {
    Sum sum;
    for (int64_t k = 0; k < result_.b.pattern.rows; ++k) {
      sum.add(patch(i, k, image) * b_(k, j),
              static_cast<double>(ceil_div(problem_.b.rows - k, period)));
    }
    return sum;
  });
}

}  // namespace temper::impl::expectation
