// The native calls that python_overhead.py sets Python's against, in the same process.

#include <cstdio>
#include <temper/temper.hpp>

/// Enqueues c = a * b `count` times, on square f32 matrices by rows. False after a failure.
extern "C" __attribute__((visibility("default"))) bool enqueue_products(CUstream_st* stream,
                                                                        const float* a,
                                                                        const float* b, float* c,
                                                                        int64_t order,
                                                                        int64_t count) try {
  // It is never released, because at exit the stream may be gone first.
  static temper::Queue* queue = nullptr;
  if (queue == nullptr || queue->native() != stream) {
    queue = new temper::Queue(temper::Queue::from_cuda(stream));
  }
  const auto matrix = [&](const float* pointer) {
    return row_major(temper::Memory::from_cuda(pointer, temper::Type::f32, order * order), order,
                     order);
  };
  for (int64_t i = 0; i < count; ++i) temper::gemm(*queue, 1, matrix(a), matrix(b), 0, matrix(c));
  return true;
} catch (const temper::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return false;
}
