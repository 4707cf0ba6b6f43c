// Solves a x = b by conjugate gradients. The step lengths stay on the device, so no iteration
// waits.

#include <cstdio>
#include <temper/expression.hpp>

int main() {
  constexpr int64_t kOrder = 500;
  temper::Queue queue;
  const temper::Buffer matrix(queue, temper::Type::f32, kOrder * kOrder);
  const temper::Buffer vectors(queue, temper::Type::f32, 4 * kOrder);
  const temper::Buffer numbers(queue, temper::Type::f32, 2);
  const temper::View a = temper::column_major(matrix, kOrder, kOrder);
  const temper::View all = temper::column_major(vectors, kOrder, 4);
  const temper::View x = column_of(all, 0), r = column_of(all, 1);
  const temper::View p = column_of(all, 2), q = column_of(all, 3);
  temper::View old_square = temper::element_of(numbers, 0), square = temper::element_of(numbers, 1);

  // A band of (-1, 2.5, -1), and a b of ones.
  assign(queue, a, 0);
  assign(queue, diagonal_of(a), 2.5);
  assign(queue, {{diagonal_of(a, 1), -1}, {diagonal_of(a, -1), -1}});
  assign(queue, {{x, 0}, {r, 1}, {p, 1}, {square, kOrder}});

  for (int iteration = 0; iteration < 20; ++iteration) {
    std::swap(old_square, square);
    assign(queue, q, matmul(a, p));
    const temper::Expression alpha = old_square / sum(p * q);
    const temper::Expression new_r = r - alpha * q;
    assign(queue, {{x, x + alpha * p}, {r, new_r}, {square, sum(new_r * new_r)}});
    assign(queue, p, r + square / old_square * p);
  }

  float residual = 0;
  assign(queue, square, max(abs(matmul(a, x) - 1)));
  read(queue, square, temper::HostMatrix<float>{&residual, 1, 1});
  std::printf("The largest residual is %.1e\n", static_cast<double>(residual));
  return residual < 1e-4F ? 0 : 1;
}
