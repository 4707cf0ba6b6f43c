// Runs a routine on a program's own CUDA stream and memory.

#include <cuda_runtime_api.h>

#include <array>
#include <cstdio>
#include <stdexcept>
#include <temper/temper.hpp>

static void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

int main() try {
  std::array<float, 8> numbers = {1, 2, 3, 4};
  cudaStream_t stream = nullptr;
  void* pointer = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaMalloc(&pointer, sizeof numbers));
  {
    temper::Queue queue = temper::Queue::from_cuda(stream);  // It must not outlive the stream.
    const auto memory = temper::Memory::from_cuda(pointer, temper::Type::f32, numbers.size());
    const temper::View a = row_major(memory, 2, 2);

    // The product is in order with the stream's other work.
    check(cudaMemcpyAsync(pointer, numbers.data(), sizeof numbers, cudaMemcpyDefault, stream));
    temper::gemm(queue, 1.0f, a, a, 0.0f, row_major(memory, 2, 2, 2, /*offset=*/4));
    check(cudaMemcpyAsync(numbers.data(), pointer, sizeof numbers, cudaMemcpyDefault, stream));
    check(cudaStreamSynchronize(stream));
  }
  const float* c = &numbers[4];
  std::printf("%g %g %g %g\n", c[0], c[1], c[2], c[3]);  // Prints 7 10 15 22
  check(cudaFree(pointer));
  check(cudaStreamDestroy(stream));
} catch (const std::runtime_error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
