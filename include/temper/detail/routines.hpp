// The routines. Include <temper/temper.hpp>.
#pragma once

#include <temper/detail/view.hpp>

namespace temper {

/// Alpha or beta. It refers to a view or an array that it is given, and does not copy it.
class Scalar {
 public:
  Scalar(double value) { scalar_.real = value; }

  template <std::floating_point Real>
  Scalar(std::complex<Real> value) {
    scalar_.real = value.real();
    scalar_.imag = value.imag();
  }

  /// A 1x1 view, or a strided batch of them, read when the call runs.
  static Scalar on_device(const View& view) {
    Scalar scalar = 0;
    scalar.scalar_.on_device = &view;
    return scalar;
  }

  /// One value for each matrix of the batch.
  static Scalar per_matrix(std::span<const std::complex<double>> values) {
    Scalar scalar = 0;
    static constexpr double kNone = 0;  // An empty array is still an array, and not the value 0.
    scalar.scalar_.per_matrix =
        values.empty() ? &kNone : reinterpret_cast<const double*>(values.data());
    scalar.scalar_.per_matrix_count = std::ssize(values);
    return scalar;
  }

  const temper_scalar* handle() const { return &scalar_; }

 private:
  temper_scalar scalar_ = detail::blank<temper_scalar>();
};

struct Options {
  MathMode math_mode = MathMode::of_queue;
  std::span<const Event> wait_for = {};  ///< The work starts after these.
  Event* completion = nullptr;           ///< Receives an event that covers all the work.
};

/// How a convolution's kernel moves over an image; see temper_window.
struct Window {
  std::array<int64_t, 2> image = {};  ///< Each pair is along the height, then the width.
  std::array<int64_t, 2> kernel = {};
  std::array<int64_t, 2> padding = {0, 0};
  std::array<int64_t, 2> stride = {1, 1};
  std::array<int64_t, 2> dilation = {1, 1};
  bool flipped = false;
};

namespace detail {

class PlainWindow {
 public:
  explicit PlainWindow(const Window& window) {
    for (size_t i = 0; i < 2; ++i) {
      window_.image[i] = window.image[i];
      window_.kernel[i] = window.kernel[i];
      window_.padding[i] = window.padding[i];
      window_.stride[i] = window.stride[i];
      window_.dilation[i] = window.dilation[i];
    }
    window_.flipped = window.flipped ? 1 : 0;
  }
  const temper_window* handle() const { return &window_; }

 private:
  temper_window window_ = blank<temper_window>();
};

/// Calls a routine of the C interface, whose last argument is its options.
template <typename Function, typename... Args>
void call(Function* routine, const Options& options, Args... args) {
  // Room for the usual few events, so that a call need not allocate.
  std::array<const temper_event*, 8> few = {};
  const size_t count = options.wait_for.size();
  std::vector<const temper_event*> many(count > few.size() ? count : 0);
  const temper_event** wait_for = many.empty() ? few.data() : many.data();
  for (size_t i = 0; i < count; ++i) wait_for[i] = options.wait_for[i].handle();
  temper_event* completion = nullptr;

  auto plain = blank<temper_options>();
  plain.math_mode = static_cast<int64_t>(options.math_mode);
  plain.wait_for = wait_for;
  plain.wait_count = count;
  plain.completion = options.completion != nullptr ? &completion : nullptr;
  check(routine(args..., &plain));
  if (options.completion != nullptr) *options.completion = Event(completion);
}

}  // namespace detail

// Level 1

/// Finds the rotation that takes (a, b) to (r, 0). Each view is one number.
inline void rotg(Queue& queue, const View& a, const View& b, const View& c, const View& s,
                 const Options& options = {}) {
  detail::call(temper_rotg, options, queue.handle(), &a, &b, &c, &s);
}

/// The same without square roots. `parameters` receives five numbers.
inline void rotmg(Queue& queue, const View& d1, const View& d2, const View& x1, const View& y1,
                  const View& parameters, const Options& options = {}) {
  detail::call(temper_rotmg, options, queue.handle(), &d1, &d2, &x1, &y1, &parameters);
}

/// (x, y) = (c * x + s * y, c * y - conj(s) * x).
inline void rot(Queue& queue, const View& x, const View& y, const Scalar& c, const Scalar& s,
                const Options& options = {}) {
  detail::call(temper_rot, options, queue.handle(), &x, &y, c.handle(), s.handle());
}

/// Applies the rotation that rotmg found.
inline void rotm(Queue& queue, const View& x, const View& y, const View& parameters,
                 const Options& options = {}) {
  detail::call(temper_rotm, options, queue.handle(), &x, &y, &parameters);
}

inline void swap(Queue& queue, const View& x, const View& y, const Options& options = {}) {
  detail::call(temper_swap, options, queue.handle(), &x, &y);
}

/// x = alpha * x.
inline void scal(Queue& queue, const Scalar& alpha, const View& x, const Options& options = {}) {
  detail::call(temper_scal, options, queue.handle(), alpha.handle(), &x);
}

/// y = x.
inline void copy(Queue& queue, const View& x, const View& y, const Options& options = {}) {
  detail::call(temper_copy, options, queue.handle(), &x, &y);
}

/// y += alpha * x, for each vector of y's batch.
inline void axpy(Queue& queue, const Scalar& alpha, const View& x, const View& y,
                 const Options& options = {}) {
  detail::call(temper_axpy, options, queue.handle(), alpha.handle(), &x, &y);
}

/// The sum of x * y. Conjugate x for dotc; give an f64 result for dsdot.
inline void dot(Queue& queue, const View& x, const View& y, const View& result,
                const Options& options = {}) {
  detail::call(temper_dot, options, queue.handle(), &x, &y, &result);
}

/// addend plus the sum of x * y, summed in f64.
inline void sdsdot(Queue& queue, const Scalar& addend, const View& x, const View& y,
                   const View& result, const Options& options = {}) {
  detail::call(temper_sdsdot, options, queue.handle(), addend.handle(), &x, &y, &result);
}

/// The Euclidean norm.
inline void nrm2(Queue& queue, const View& x, const View& result, const Options& options = {}) {
  detail::call(temper_nrm2, options, queue.handle(), &x, &result);
}

/// The sum of the magnitudes of all real and imaginary parts.
inline void asum(Queue& queue, const View& x, const View& result, const Options& options = {}) {
  detail::call(temper_asum, options, queue.handle(), &x, &result);
}

inline void sum(Queue& queue, const View& x, const View& result, const Options& options = {}) {
  detail::call(temper_sum, options, queue.handle(), &x, &result);
}

/// The index of the first largest magnitude, as an i64 from 0; -1 if x is empty.
inline void iamax(Queue& queue, const View& x, const View& index, const Options& options = {}) {
  detail::call(temper_iamax, options, queue.handle(), &x, &index);
}

/// Of the first smallest magnitude.
inline void iamin(Queue& queue, const View& x, const View& index, const Options& options = {}) {
  detail::call(temper_iamin, options, queue.handle(), &x, &index);
}

/// Of the first largest real part.
inline void imax(Queue& queue, const View& x, const View& index, const Options& options = {}) {
  detail::call(temper_imax, options, queue.handle(), &x, &index);
}

/// Of the first smallest real part.
inline void imin(Queue& queue, const View& x, const View& index, const Options& options = {}) {
  detail::call(temper_imin, options, queue.handle(), &x, &index);
}

// Level 2

/// y = alpha * a * x + beta * y, for a general or banded a.
inline void gemv(Queue& queue, const Scalar& alpha, const View& a, const View& x,
                 const Scalar& beta, const View& y, const Options& options = {}) {
  detail::call(temper_gemv, options, queue.handle(), alpha.handle(), &a, &x, beta.handle(), &y);
}

/// The same for a symmetric or Hermitian a, in any storage.
inline void symv(Queue& queue, const Scalar& alpha, const View& a, const View& x,
                 const Scalar& beta, const View& y, const Options& options = {}) {
  detail::call(temper_symv, options, queue.handle(), alpha.handle(), &a, &x, beta.handle(), &y);
}

/// x = a * x, for a triangular a in any storage.
inline void trmv(Queue& queue, const View& a, const View& x, const Options& options = {}) {
  detail::call(temper_trmv, options, queue.handle(), &a, &x);
}

/// x = inverse(a) * x.
inline void trsv(Queue& queue, const View& a, const View& x, const Options& options = {}) {
  detail::call(temper_trsv, options, queue.handle(), &a, &x);
}

/// a += alpha * x * transposed(y). Conjugate y for gerc.
inline void ger(Queue& queue, const Scalar& alpha, const View& x, const View& y, const View& a,
                const Options& options = {}) {
  detail::call(temper_ger, options, queue.handle(), alpha.handle(), &x, &y, &a);
}

/// a += alpha * x * x', where ' transposes, and conjugates too if a is Hermitian.
inline void syr(Queue& queue, const Scalar& alpha, const View& x, const View& a,
                const Options& options = {}) {
  detail::call(temper_syr, options, queue.handle(), alpha.handle(), &x, &a);
}

/// a += alpha * x * y' + (alpha * x * y')'.
inline void syr2(Queue& queue, const Scalar& alpha, const View& x, const View& y, const View& a,
                 const Options& options = {}) {
  detail::call(temper_syr2, options, queue.handle(), alpha.handle(), &x, &y, &a);
}

// Level 3

/// c = alpha * a * b + beta * c, for each matrix of c. An input without a batch serves them all.
inline void gemm(Queue& queue, const Scalar& alpha, const View& a, const View& b,
                 const Scalar& beta, const View& c, const Options& options = {}) {
  detail::call(temper_gemm, options, queue.handle(), alpha.handle(), &a, &b, beta.handle(), &c);
}

/// The same for only the triangle that the view c keeps.
inline void gemmt(Queue& queue, const Scalar& alpha, const View& a, const View& b,
                  const Scalar& beta, const View& c, const Options& options = {}) {
  detail::call(temper_gemmt, options, queue.handle(), alpha.handle(), &a, &b, beta.handle(), &c);
}

/// The same where a or b is symmetric or Hermitian.
inline void symm(Queue& queue, const Scalar& alpha, const View& a, const View& b,
                 const Scalar& beta, const View& c, const Options& options = {}) {
  detail::call(temper_symm, options, queue.handle(), alpha.handle(), &a, &b, beta.handle(), &c);
}

/// c = alpha * a * a' + beta * c, where ' conjugates too if c is Hermitian.
inline void syrk(Queue& queue, const Scalar& alpha, const View& a, const Scalar& beta,
                 const View& c, const Options& options = {}) {
  detail::call(temper_syrk, options, queue.handle(), alpha.handle(), &a, beta.handle(), &c);
}

/// c = alpha * a * b' + (alpha * a * b')' + beta * c.
inline void syr2k(Queue& queue, const Scalar& alpha, const View& a, const View& b,
                  const Scalar& beta, const View& c, const Options& options = {}) {
  detail::call(temper_syr2k, options, queue.handle(), alpha.handle(), &a, &b, beta.handle(), &c);
}

/// b = alpha * a * b, for a triangular a. Transpose both to have it on the right.
inline void trmm(Queue& queue, const Scalar& alpha, const View& a, const View& b,
                 const Options& options = {}) {
  detail::call(temper_trmm, options, queue.handle(), alpha.handle(), &a, &b);
}

/// b = alpha * inverse(a) * b.
inline void trsm(Queue& queue, const Scalar& alpha, const View& a, const View& b,
                 const Options& options = {}) {
  detail::call(temper_trsm, options, queue.handle(), alpha.handle(), &a, &b);
}

// Extensions

/// b = alpha * a. Transpose a to transpose it.
inline void omatcopy(Queue& queue, const Scalar& alpha, const View& a, const View& b,
                     const Options& options = {}) {
  detail::call(temper_omatcopy, options, queue.handle(), alpha.handle(), &a, &b);
}

/// z = alpha * x * y + beta * z, element by element.
inline void hadamard(Queue& queue, const Scalar& alpha, const View& x, const View& y,
                     const Scalar& beta, const View& z, const Options& options = {}) {
  detail::call(temper_hadamard, options, queue.handle(), alpha.handle(), &x, &y, beta.handle(), &z);
}

inline void im2col(Queue& queue, const Window& window, const View& image, const View& patches,
                   const Options& options = {}) {
  detail::call(temper_im2col, options, queue.handle(), detail::PlainWindow(window).handle(), &image,
               &patches);
}

/// Adds each element of the patches to the pixel that im2col takes it from.
inline void col2im(Queue& queue, const Window& window, const View& patches, const View& image,
                   const Options& options = {}) {
  detail::call(temper_col2im, options, queue.handle(), detail::PlainWindow(window).handle(),
               &patches, &image);
}

/// result = patches * kernels, for the patches of each image of the batch.
inline void convgemm(Queue& queue, const Window& window, const View& images, const View& kernels,
                     const View& result, const Options& options = {}) {
  detail::call(temper_convgemm, options, queue.handle(), detail::PlainWindow(window).handle(),
               &images, &kernels, &result);
}

}  // namespace temper
