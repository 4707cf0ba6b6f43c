#include "lifetime/calls.hpp"

#include <array>
#include <vector>

namespace temper::testing {

Calls::Calls(Queue& queue, int64_t order)
    : order_(order),
      ones_(queue, std::vector<float>(order * order, 1)),
      result_(queue, Type::f32, order * order) {}

// Each makes the result's first element the order.
void Calls::enqueue(Queue& queue, int kind) {
  result_.write(queue, std::vector<float>(2 * order_));
  const View a = column_major(ones_, order_, order_);
  const View x = vector_of(ones_, order_);
  const View y = vector_of(result_, order_);
  const std::array<int64_t, 2> offsets = {order_, 0};
  const std::array<std::complex<double>, 2> alphas = {1, static_cast<double>(order_)};
  switch (kind) {
    case 0:
      return axpy(queue, Scalar::per_matrix(alphas), batched(x, offsets), batched(y, offsets));
    case 1: return dot(queue, x, x, element_of(result_));
    case 2: return gemv(queue, 1, a, x, 0, y);
    default: return gemm(queue, 1, a, a, 0, column_major(result_, order_, order_));
  }
}

bool Calls::is_right(Queue& queue) const {
  std::array<float, 1> first = {};
  result_.read(queue, first);
  return first[0] == static_cast<float>(order_);
}

bool Calls::all_are_right(Queue& queue) {
  for (int kind = 0; kind < kKinds; ++kind) {
    enqueue(queue, kind);
    if (!is_right(queue)) return false;
  }
  return true;
}

}  // namespace temper::testing
