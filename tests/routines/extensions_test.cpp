#include "routines/matrix.hpp"

namespace temper::testing {
namespace {

using Extensions = InEachType;
INSTANTIATE_TEST_SUITE_P(, Extensions, each_type(), name_of_type);

TEST_P(Extensions, OmatcopyCopiesAndTransposes) {
  for (const bool a_by_rows : {false, true}) {
    for (const bool b_by_rows : share_of<bool>({false, true})) {
      const Matrix a(type, 201, 135, {.by_rows = a_by_rows, .conjugated = a_by_rows, .padding = 3});
      Matrix b(type, 201, 135, {.by_rows = b_by_rows, .padding = 3});
      omatcopy(queue(), scalar(alpha), a, b.poison());
      EXPECT_TRUE(b.holds([&](int64_t i, int64_t j) { return alpha * Exact(a(i, j)); }));
    }
  }
}

TEST_P(Extensions, HadamardMayOverwriteAnInput) {
  const Matrix x = vector(type, 1237), y = vector(type, 1237);
  Matrix z = vector(type, 1237);
  hadamard(queue(), scalar(alpha), x, y, 0, z.poison());
  EXPECT_TRUE(z.holds([&](int64_t i, int64_t) { return alpha * (x(i) * Exact(y(i))); }));
  hadamard(queue(), scalar(alpha), x, y, scalar(beta), x);
  EXPECT_TRUE(x.holds(
      [&](int64_t i, int64_t) { return alpha * (x(i) * Exact(y(i))) + beta * Exact(x(i)); }));
}

constexpr int64_t kChannels = 3;

struct Sweep {
  Window window;
  int64_t positions;  ///< Worked out by hand.
  int64_t taps() const { return window.kernel[0] * window.kernel[1]; }
  int64_t pixels() const { return window.image[0] * window.image[1]; }
};
const std::vector<Sweep> kSweeps = {{{.image = {7, 9}, .kernel = {3, 3}, .padding = {1, 1}}, 63},
                                    {{{11, 8}, {2, 3}, {0, 2}, {3, 2}, {2, 1}, true}, 15}};

/// Calls `visit` for each element of the patches that lies in the image.
void for_each_tap(const Sweep& sweep, const std::function<void(int64_t, int64_t, int64_t)>& visit) {
  const Window& w = sweep.window;
  const auto last_start = [&](size_t i) {
    return w.image[i] + w.padding[i] - 1 - w.dilation[i] * (w.kernel[i] - 1);
  };
  int64_t position = 0;
  for (int64_t top = -w.padding[0]; top <= last_start(0); top += w.stride[0]) {
    for (int64_t left = -w.padding[1]; left <= last_start(1); left += w.stride[1], ++position) {
      for (int64_t tap = 0; tap < sweep.taps(); ++tap) {
        const int64_t y = top + tap / w.kernel[1] * w.dilation[0];
        const int64_t x = left + tap % w.kernel[1] * w.dilation[1];
        if (y < 0 || y >= w.image[0] || x < 0 || x >= w.image[1]) continue;
        visit(position, w.flipped ? sweep.taps() - 1 - tap : tap, y * w.image[1] + x);
      }
    }
  }
}

using Table = std::map<std::pair<int64_t, int64_t>, Exact>;

TEST_P(Extensions, Im2colAndCol2im) {
  for (const Sweep& sweep : kSweeps) {
    const Matrix image(type, sweep.pixels(), kChannels, {.by_rows = sweep.window.flipped});
    Matrix patches(type, sweep.positions, kChannels * sweep.taps(), {.padding = 3});
    Table copied, summed;
    for_each_tap(sweep, [&](int64_t position, int64_t tap, int64_t pixel) {
      for (int64_t channel = 0; channel < kChannels; ++channel) {
        copied[{position, channel * sweep.taps() + tap}] = image(pixel, channel);
        summed[{pixel, channel}] = summed[{pixel, channel}] + image(pixel, channel);
      }
    });
    im2col(queue(), sweep.window, image, patches.poison());
    EXPECT_TRUE(patches.holds([&](int64_t i, int64_t j) { return copied[{i, j}]; }, 0));
    col2im(queue(), sweep.window, patches, image);
    EXPECT_TRUE(image.holds([&](int64_t i, int64_t j) { return summed[{i, j}] + image(i, j); }));
  }
}

TEST_P(Extensions, ConvgemmOnABatchOfImages) {
  constexpr int64_t kImages = 2, kKernels = 21;
  for (const Sweep& sweep : share_of(kSweeps)) {
    const Matrix images(type, sweep.pixels(), kChannels * kImages);
    const Matrix kernels(type, kChannels * sweep.taps(), kKernels, {.padding = 3});
    Matrix results(type, sweep.positions, kKernels * kImages);
    Table expected;
    for_each_tap(sweep, [&](int64_t position, int64_t tap, int64_t pixel) {
      for (int64_t col = 0; col < results.cols(); ++col) {
        for (int64_t channel = 0; channel < kChannels; ++channel) {
          Exact& sum = expected[{position, col}];
          sum = sum + images(pixel, col / kKernels * kChannels + channel) *
                          Exact(kernels(channel * sweep.taps() + tap, col % kKernels));
        }
      }
    });
    const auto batch_of = [](View view) {
      view.cols /= kImages;
      return batched(view, kImages, view.rows * view.cols);
    };
    // The second limit makes several panels of each image.
    for (const int64_t limit : {64 << 20, 8 << 10}) {
      if (type != Type::f32 && limit < 1 << 20) continue;
      queue().set_scratch_limit(limit);
      convgemm(queue(), sweep.window, batch_of(images), kernels, batch_of(results.poison()));
      queue().set_scratch_limit(64 << 20);
      EXPECT_TRUE(results.holds([&](int64_t i, int64_t j) { return expected[{i, j}]; }));
    }
  }
}

}  // namespace
}  // namespace temper::testing
