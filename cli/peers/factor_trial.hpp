#pragma once

#include <deque>

#include "cli/peers/peer.hpp"

namespace temper::impl::cli {

/// Whether it is a call of getrf, potrf or geqrf.
bool is_factorization(const WorkloadRow& call);

/// A random matrix to factor, of any order. A Trial's is so tame that the host can foresee its
/// factors, and it is timed on its own results. This one is restored before each call, and checked
/// by its residual.
class FactorTrial {
 public:
  /// The problem's operands are tight, and lie by columns.
  FactorTrial(Queue& queue, const Problem& problem);

  const Problem& problem() const { return problem_; }
  const Factorization& slots() const { return *problem_.as<Factorization>(); }
  const Arguments& arguments() const { return arguments_; }

  /// `factor` works in order with the queue. The error is the largest residual, as a share of its
  /// matrix's norm.
  Verdict check(const std::function<void()>& factor);

  /// Checks it, and times each call alone.
  Entrant enter(const std::function<void()>& factor, Timing timing);

 private:
  View allocate(const Layout& layout);
  void restore();
  template <typename Element>
  void draw();
  template <typename Element>
  double largest_residual() const;

  Queue& queue_;
  Problem problem_;
  std::deque<Buffer> buffers_;
  Arguments arguments_;
  View original_;
  std::vector<Number> products_;  ///< Of each matrix with one vector.
  std::vector<double> norms_;
};

}  // namespace temper::impl::cli
