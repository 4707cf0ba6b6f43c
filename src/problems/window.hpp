#pragma once

#include <cstdint>

namespace temper::impl {

/// How a convolution's kernel moves along one dimension of an image.
struct Sweep {
  int64_t extent = 0;  ///< Of the image.
  int64_t kernel = 1;
  int64_t padding = 0;
  int64_t stride = 1;
  int64_t dilation = 1;

  /// As in CLBlast, a kernel larger than the padded image still has one.
  int64_t positions() const {
    const int64_t room = extent + 2 * padding - (dilation * (kernel - 1) + 1);
    return room < 0 ? 1 : room / stride + 1;
  }

  bool operator==(const Sweep&) const = default;
};

/// An image is a matrix with a row for each pixel and a column for each channel. Its patches are a
/// matrix with a row for each position of the kernel, and a column for each channel and tap.
struct Window {
  Sweep down;
  Sweep across;
  bool flipped = false;  ///< The taps are in reverse order, as in a true convolution.

  int64_t pixels() const { return down.extent * across.extent; }
  int64_t positions() const { return down.positions() * across.positions(); }
  int64_t taps() const { return down.kernel * across.kernel; }

  bool operator==(const Window&) const = default;
};

}  // namespace temper::impl
