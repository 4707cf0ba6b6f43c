// The factorisations of <temper/lapack.h>, which says what each means.
#pragma once

#include <temper/lapack.h>

#include <temper/temper.hpp>

namespace temper {

/// What is done to a factored matrix, or to Q, before it is used.
enum class Trans {
  none = TEMPER_NO_TRANSPOSE,
  transpose = TEMPER_TRANSPOSE,
  conjugate_transpose = TEMPER_CONJUGATE_TRANSPOSE
};

enum class Side { left = TEMPER_LEFT, right = TEMPER_RIGHT };

/// A = P * L * U, in place.
inline void getrf(Queue& queue, const View& a, const View& pivots, const View& info,
                  const Options& options = {}) {
  detail::call(temper_getrf, options, queue.handle(), &a, &pivots, &info);
}

/// B = inverse(A) * B, from the factors of getrf.
inline void getrs(Queue& queue, Trans trans, const View& a, const View& pivots, const View& b,
                  const Options& options = {}) {
  detail::call(temper_getrs, options, queue.handle(), static_cast<temper_transpose>(trans), &a,
               &pivots, &b);
}

inline void gesv(Queue& queue, const View& a, const View& pivots, const View& b, const View& info,
                 const Options& options = {}) {
  detail::call(temper_gesv, options, queue.handle(), &a, &pivots, &b, &info);
}

/// A = L * L' or U' * U, in the triangle that A keeps.
inline void potrf(Queue& queue, const View& a, const View& info, const Options& options = {}) {
  detail::call(temper_potrf, options, queue.handle(), &a, &info);
}

/// B = inverse(A) * B, from the view that potrf has factored.
inline void potrs(Queue& queue, const View& a, const View& b, const Options& options = {}) {
  detail::call(temper_potrs, options, queue.handle(), &a, &b);
}

inline void posv(Queue& queue, const View& a, const View& b, const View& info,
                 const Options& options = {}) {
  detail::call(temper_posv, options, queue.handle(), &a, &b, &info);
}

/// A = Q * R, in place, with Q as reflectors.
inline void geqrf(Queue& queue, const View& a, const View& tau, const Options& options = {}) {
  detail::call(temper_geqrf, options, queue.handle(), &a, &tau);
}

/// Replaces A with as many of Q's first columns.
inline void orgqr(Queue& queue, const View& a, const View& tau, const Options& options = {}) {
  detail::call(temper_orgqr, options, queue.handle(), &a, &tau);
}

/// C = Q * C or C * Q.
inline void ormqr(Queue& queue, Side side, Trans trans, const View& a, const View& tau,
                  const View& c, const Options& options = {}) {
  detail::call(temper_ormqr, options, queue.handle(), static_cast<temper_side>(side),
               static_cast<temper_transpose>(trans), &a, &tau, &c);
}

/// LAPACK's names for the complex types. Either takes any type.
inline void ungqr(Queue& queue, const View& a, const View& tau, const Options& options = {}) {
  orgqr(queue, a, tau, options);
}
inline void unmqr(Queue& queue, Side side, Trans trans, const View& a, const View& tau,
                  const View& c, const Options& options = {}) {
  ormqr(queue, side, trans, a, tau, c, options);
}

}  // namespace temper
