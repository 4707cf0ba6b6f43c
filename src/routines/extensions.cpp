#include "routines/arguments.hpp"
#include "routines/routines.hpp"
#include "routines/validate.hpp"

namespace temper::impl {
namespace {

/// Returns the number of columns that the image's patches have.
int64_t require_image(const Window& window, const View& image, std::string_view name) {
  // So that no product of two of them overflows.
  constexpr int64_t kLargest = int64_t{1} << 30;
  for (const Sweep& sweep : {window.down, window.across}) {
    if (std::min(sweep.extent, sweep.padding) < 0 ||
        std::min({sweep.kernel, sweep.stride, sweep.dilation}) < 1 ||
        std::max({sweep.extent, sweep.kernel, sweep.padding, sweep.stride, sweep.dilation}) >=
            kLargest) {
      reject(
          "the window has the extent {}, padding {}, kernel {}, stride {} and dilation {}; the "
          "first two must be at least 0, the others at least 1, and all below 2^30",
          sweep.extent, sweep.padding, sweep.kernel, sweep.stride, sweep.dilation);
    }
  }
  int64_t depth = 0;
  if (__builtin_mul_overflow(general(image, name).cols, window.taps(), &depth) ||
      static_cast<double>(window.down.positions()) *
              static_cast<double>(window.across.positions()) >
          0x1p62) {
    reject("the sizes of the patches overflow 64 bits");
  }
  require_shape(image, name, window.pixels(), image.cols);
  if (image.conjugated && is_complex(image.type)) reject("{} cannot be conjugated", name);
  return depth;
}

void require_patches(const Window& window, const View& image, const View& patches) {
  const int64_t depth = require_image(window, image, "image");
  require_shape(general(patches, "patches"), "patches", window.positions(), depth);
  if (patches.conjugated && is_complex(patches.type)) reject("patches cannot be conjugated");
}

}  // namespace

void omatcopy(Queue& queue, const Scalar& alpha, const View& a, const View& b,
              const CallOptions& options) {
  as_routine("omatcopy", [&] {
    require_shape(general(b, "B"), "B", general(a, "A").rows, a.cols);
    check_and_run(queue, {.operation = Operation::omatcopy, .alpha = alpha, .a = a, .c = b},
                  {"A", "", "B"}, options);
  });
}

void hadamard(Queue& queue, const Scalar& alpha, const View& x, const View& y, const Scalar& beta,
              const View& z, const CallOptions& options) {
  as_routine("hadamard", [&] {
    const Work work = {Operation::hadamard, alpha, general(x, "x"),
                       general(y, "y"),     beta,  general(z, "z")};
    require_shape(y, "y", x.rows, x.cols);
    require_shape(z, "z", x.rows, x.cols);
    check_and_run(queue, work, {"x", "y", "z"}, options);
  });
}

void im2col(Queue& queue, const Window& window, const View& image, const View& patches,
            const CallOptions& options) {
  as_routine("im2col", [&] {
    require_patches(window, image, patches);
    check_and_run(queue,
                  {.operation = Operation::im2col, .a = image, .c = patches, .window = window},
                  {"image", "", "patches"}, options);
  });
}

void col2im(Queue& queue, const Window& window, const View& patches, const View& image,
            const CallOptions& options) {
  as_routine("col2im", [&] {
    require_patches(window, image, patches);
    check_and_run(queue,
                  {.operation = Operation::col2im, .a = patches, .c = image, .window = window},
                  {"patches", "", "image"}, options);
  });
}

void convgemm(Queue& queue, const Window& window, const View& images, const View& kernels,
              const View& result, const CallOptions& options) {
  as_routine("convgemm", [&] {
    require_shape(general(kernels, "kernels"), "kernels", require_image(window, images, "images"),
                  kernels.cols);
    require_shape(general(result, "result"), "result", window.positions(), kernels.cols);
    check_and_run(queue,
                  {.operation = Operation::convgemm,
                   .a = images,
                   .b = kernels,
                   .c = result,
                   .window = window},
                  {"images", "kernels", "result"}, options);
  });
}

}  // namespace temper::impl
