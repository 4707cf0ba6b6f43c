// Solves a triangular system and takes the solution's norm, with no wait between the two.

#include <cstdio>
#include <temper/temper.hpp>
#include <vector>

int main() try {
  temper::Queue queue;
  const temper::Buffer a(queue, std::vector<float>{2, 0, 1, 2});
  const temper::Buffer x(queue, std::vector<float>{6, 11});
  const temper::Buffer norm(queue, temper::Type::f32, 1);

  temper::trsv(queue, lower_triangular(temper::row_major(a, 2, 2)), temper::vector_of(x, 2));
  temper::nrm2(queue, temper::vector_of(x, 2), temper::element_of(norm));

  std::vector<float> result(1);
  norm.read(queue, result);
  std::printf("%g\n", result[0]);  // Prints 5
} catch (const temper::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
