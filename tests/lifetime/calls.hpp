#pragma once

#include <temper/temper.hpp>

#include <cstdint>

namespace temper::testing {

/// Operands of its own for routines of several families, whose results are whole numbers.
class Calls {
 public:
  static constexpr int kKinds = 4;

  Calls(Queue& queue, int64_t order);

  /// Enqueues one of the kinds: a batch with tables, a reduction, a matrix by a vector, a product.
  void enqueue(Queue& queue, int kind);

  /// Waits for the latest call.
  bool is_right(Queue& queue) const;

  bool all_are_right(Queue& queue);

 private:
  int64_t order_;
  Buffer ones_;
  Buffer result_;
};

}  // namespace temper::testing
