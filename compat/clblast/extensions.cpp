#include <algorithm>
#include <vector>

#include "compat/clblast/call.hpp"

using namespace temper;
using namespace temper::clblast_face;
using clblast::KernelMode;

namespace {

/// How a kernel moves along one dimension of an image.
struct Sweep {
  size_t extent, kernel, padding, stride, dilation;

  /// As in CLBlast, a kernel that is larger than the padded image still has one position.
  size_t positions() const {
    const size_t span = dilation * (kernel - 1) + 1;
    return (std::max(extent + 2 * padding, span) - span) / stride + 1;
  }
};

/// The sizes of a convolution. Each of its operands is a tight matrix, stored by columns.
struct Convolution {
  Convolution(KernelMode mode, size_t channel_count, const Sweep& down, const Sweep& across)
      : channels(channel_count) {
    require(mode == KernelMode::kCrossCorrelation || mode == KernelMode::kConvolution,
            StatusCode::kInvalidValue);
    window.flipped = mode == KernelMode::kConvolution;
    set_sweep(0, down);
    set_sweep(1, across);
    pixels = down.extent * across.extent;
    positions = down.positions() * across.positions();
    depth = capped_product(channels, down.kernel * across.kernel);
  }

  bool is_empty() const { return pixels == 0 || channels == 0; }

  Window window;
  size_t channels;
  size_t pixels = 0;
  size_t positions = 0;
  size_t depth = 0;  ///< Of a patch: its taps on all channels.

 private:
  void set_sweep(size_t dimension, const Sweep& sweep) {
    constexpr size_t kLimit = size_t{1} << 30;  // Temper's. No product of two sizes overflows.
    const auto [extent, kernel, padding, stride, dilation] = sweep;
    require(std::min({kernel, stride, dilation}) > 0 &&
                std::max({extent, kernel, padding, stride, dilation}) < kLimit,
            StatusCode::kInvalidDimension);
    window.image[dimension] = static_cast<int64_t>(extent);
    window.kernel[dimension] = static_cast<int64_t>(kernel);
    window.padding[dimension] = static_cast<int64_t>(padding);
    window.stride[dimension] = static_cast<int64_t>(stride);
    window.dilation[dimension] = static_cast<int64_t>(dilation);
  }
};

/// `count` tight matrices, one after another.
View tight(const ClblastCall& call, const Codes& codes, size_t rows, size_t cols,
           const Place& place, size_t count = 1) {
  const Places places = {{place.buffer, place.offset, rows}, count, capped_product(rows, cols)};
  return places.spread(call.matrix(codes, Layout::kColMajor, rows, cols, places.last()));
}

void write_patches(const ClblastCall& call, const Convolution& sizes, const Place& from,
                   const Place& to) {
  if (sizes.is_empty()) return call.skip();
  const View image = tight(call, kA, sizes.pixels, sizes.channels, from);
  const View patches = tight(call, kB, sizes.positions, sizes.depth, to);
  im2col(call.queue(), sizes.window, image, patches, call.options());
}

void add_patches(const ClblastCall& call, const Convolution& sizes, const Place& from,
                 const Place& to) {
  if (sizes.is_empty()) return call.skip();
  const View patches = tight(call, kA, sizes.positions, sizes.depth, from);
  const View image = tight(call, kB, sizes.pixels, sizes.channels, to);
  col2im(call.queue(), sizes.window, patches, image, call.options());
}

void convolve(const ClblastCall& call, const Convolution& sizes, size_t kernel_count,
              size_t batch_count, const Place& image_place, const Place& kernel_place,
              const Place& result_place) {
  require(batch_count > 0, StatusCode::kInvalidBatchCount);
  if (sizes.pixels == 0 || kernel_count == 0) return call.skip();
  const View images = tight(call, kA, sizes.pixels, sizes.channels, image_place, batch_count);
  const View kernels = tight(call, kB, sizes.depth, kernel_count, kernel_place);
  const View result = tight(call, kC, sizes.positions, kernel_count, result_place, batch_count);
  convgemm(call.queue(), sizes.window, images, kernels, result, call.options());
}

void multiply_batch(const ClblastCall& call, Layout layout, Transpose a_transpose,
                    Transpose b_transpose, size_t m, size_t n, size_t k, const Scalar& alpha,
                    const Places& a_places, const Places& b_places, const Scalar& beta,
                    const Places& c_places) {
  if (m == 0 || n == 0) return call.skip();
  const View a = a_places.spread(call.matrix(kA, layout, m, k, a_places.last(), a_transpose));
  const View b = b_places.spread(call.matrix(kB, layout, k, n, b_places.last(), b_transpose));
  const View c = c_places.spread(call.matrix(kC, layout, m, n, c_places.last()));
  gemm(call.queue_for_product(), alpha, a, b, beta, c, call.options());
}

/// A scalar for each member of a batch.
template <typename T>
std::vector<Complex64> numbers_of(const T* values, size_t batch_count) {
  require(batch_count > 0, StatusCode::kInvalidBatchCount);
  require(values != nullptr, StatusCode::kInvalidValue);
  std::vector<Complex64> numbers(batch_count);
  for (size_t i = 0; i < batch_count; ++i) numbers[i] = number(values[i]);
  return numbers;
}

}  // namespace

namespace clblast {

template <typename T>
StatusCode Had(size_t n, T alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer,
               size_t y_offset, size_t y_inc, T beta, cl_mem z_buffer, size_t z_offset,
               size_t z_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>("?had", queue, event, [&](const ClblastCall& call) {
    const auto [x, y] =
        call.vectors(n, {x_buffer, x_offset, x_inc}, n, {y_buffer, y_offset, y_inc});
    const View z = call.vector(kZ, n, {z_buffer, z_offset, z_inc});
    hadamard(call.queue(), number(alpha), x, y, number(beta), z, call.options());
  });
}
EXPORT_SDCZH(Had);

template <typename T>
StatusCode Omatcopy(Layout layout, Transpose a_transpose, size_t m, size_t n, T alpha,
                    cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, size_t b_offset,
                    size_t b_ld, cl_command_queue* queue, cl_event* event) {
  return run<T>("?omatcopy", queue, event, [&](const ClblastCall& call) {
    const View a =
        transposed_by(a_transpose, call.matrix(kA, layout, m, n, {a_buffer, a_offset, a_ld}));
    const View b = call.matrix(kB, layout, a.rows, a.cols, {b_buffer, b_offset, b_ld});
    omatcopy(call.queue(), number(alpha), a, b, call.options());
  });
}
EXPORT_SDCZH(Omatcopy);

template <typename T>
StatusCode Im2col(KernelMode kernel_mode, size_t channels, size_t height, size_t width,
                  size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h,
                  size_t stride_w, size_t dilation_h, size_t dilation_w, cl_mem im_buffer,
                  size_t im_offset, cl_mem col_buffer, size_t col_offset, cl_command_queue* queue,
                  cl_event* event) {
  return run<T>("?im2col", queue, event, [&](const ClblastCall& call) {
    const Convolution sizes(kernel_mode, channels, {height, kernel_h, pad_h, stride_h, dilation_h},
                            {width, kernel_w, pad_w, stride_w, dilation_w});
    write_patches(call, sizes, {im_buffer, im_offset}, {col_buffer, col_offset});
  });
}
EXPORT_SDCZH(Im2col);

template <typename T>
StatusCode Col2im(KernelMode kernel_mode, size_t channels, size_t height, size_t width,
                  size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h,
                  size_t stride_w, size_t dilation_h, size_t dilation_w, cl_mem col_buffer,
                  size_t col_offset, cl_mem im_buffer, size_t im_offset, cl_command_queue* queue,
                  cl_event* event) {
  return run<T>("?col2im", queue, event, [&](const ClblastCall& call) {
    const Convolution sizes(kernel_mode, channels, {height, kernel_h, pad_h, stride_h, dilation_h},
                            {width, kernel_w, pad_w, stride_w, dilation_w});
    add_patches(call, sizes, {col_buffer, col_offset}, {im_buffer, im_offset});
  });
}
EXPORT_SDCZH(Col2im);

template <typename T>
StatusCode Convgemm(KernelMode kernel_mode, size_t channels, size_t height, size_t width,
                    size_t kernel_h, size_t kernel_w, size_t pad_h, size_t pad_w, size_t stride_h,
                    size_t stride_w, size_t dilation_h, size_t dilation_w, size_t num_kernels,
                    size_t batch_count, cl_mem im_buffer, size_t im_offset, cl_mem kernel_buffer,
                    size_t kernel_offset, cl_mem result_buffer, size_t result_offset,
                    cl_command_queue* queue, cl_event* event) {
  return run<T>("?convgemm", queue, event, [&](const ClblastCall& call) {
    const Convolution sizes(kernel_mode, channels, {height, kernel_h, pad_h, stride_h, dilation_h},
                            {width, kernel_w, pad_w, stride_w, dilation_w});
    convolve(call, sizes, num_kernels, batch_count, {im_buffer, im_offset},
             {kernel_buffer, kernel_offset}, {result_buffer, result_offset});
  });
}
EXPORT_SDH(Convgemm);

template <typename T>
StatusCode AxpyBatched(size_t n, const T* alphas, cl_mem x_buffer, const size_t* x_offsets,
                       size_t x_inc, cl_mem y_buffer, const size_t* y_offsets, size_t y_inc,
                       size_t batch_count, cl_command_queue* queue, cl_event* event) {
  return run<T>("?axpyBatched", queue, event, [&](const ClblastCall& call) {
    const std::vector<Complex64> alpha = numbers_of(alphas, batch_count);
    const Places xs = listed(x_buffer, x_offsets, x_inc, batch_count);
    const Places ys = listed(y_buffer, y_offsets, y_inc, batch_count);
    if (n == 0) return call.skip();
    const auto [x, y] = call.vectors(n, xs.last(), n, ys.last());
    axpy(call.queue(), Scalar::per_matrix(alpha), xs.spread(x), ys.spread(y), call.options());
  });
}
EXPORT_SDCZH(AxpyBatched);

template <typename T>
StatusCode GemmBatched(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m,
                       size_t n, size_t k, const T* alphas, cl_mem a_buffer,
                       const size_t* a_offsets, size_t a_ld, cl_mem b_buffer,
                       const size_t* b_offsets, size_t b_ld, const T* betas, cl_mem c_buffer,
                       const size_t* c_offsets, size_t c_ld, size_t batch_count,
                       cl_command_queue* queue, cl_event* event) {
  return run<T>("?gemmBatched", queue, event, [&](const ClblastCall& call) {
    const std::vector<Complex64> alpha = numbers_of(alphas, batch_count);
    const std::vector<Complex64> beta = numbers_of(betas, batch_count);
    multiply_batch(call, layout, a_transpose, b_transpose, m, n, k, Scalar::per_matrix(alpha),
                   listed(a_buffer, a_offsets, a_ld, batch_count),
                   listed(b_buffer, b_offsets, b_ld, batch_count), Scalar::per_matrix(beta),
                   listed(c_buffer, c_offsets, c_ld, batch_count));
  });
}
EXPORT_SDCZH(GemmBatched);

template <typename T>
StatusCode GemmStridedBatched(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m,
                              size_t n, size_t k, T alpha, cl_mem a_buffer, size_t a_offset,
                              size_t a_ld, size_t a_stride, cl_mem b_buffer, size_t b_offset,
                              size_t b_ld, size_t b_stride, T beta, cl_mem c_buffer,
                              size_t c_offset, size_t c_ld, size_t c_stride, size_t batch_count,
                              cl_command_queue* queue, cl_event* event) {
  return run<T>("?gemmStridedBatched", queue, event, [&](const ClblastCall& call) {
    require(batch_count > 0, StatusCode::kInvalidBatchCount);
    require(c_stride > 0 || batch_count == 1 || m == 0 || n == 0, StatusCode::kInvalidDimension);
    multiply_batch(call, layout, a_transpose, b_transpose, m, n, k, number(alpha),
                   {{a_buffer, a_offset, a_ld}, batch_count, a_stride},
                   {{b_buffer, b_offset, b_ld}, batch_count, b_stride}, number(beta),
                   {{c_buffer, c_offset, c_ld}, batch_count, c_stride});
  });
}
EXPORT_SDCZH(GemmStridedBatched);

}  // namespace clblast
