#include <vector>

#include "compat/clblast/opencl.hpp"
#include "compat/clblast/queues.hpp"
#include "compat/clblast/refusal.hpp"

using namespace temper;
using namespace temper::clblast_face;

namespace {

/// In a context of its own, which goes with it.
Queue private_queue(cl_device_id device) {
  cl_int status = CL_SUCCESS;
  const std::unique_ptr<_cl_context, decltype(&clReleaseContext)> context(
      opencl().clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status),
      opencl().clReleaseContext);
  check(status);
  const std::unique_ptr<_cl_command_queue, decltype(&clReleaseCommandQueue)> queue(
      opencl().clCreateCommandQueue(context.get(), device, 0, &status),
      opencl().clReleaseCommandQueue);
  check(status);
  return Queue::from_opencl(queue.get());
}

}  // namespace

namespace clblast {

StatusCode ClearCache() { return guarded(forget_all_queues); }

// Temper chooses kernels by size, so there is no whole set to compile. These are the likeliest.
StatusCode FillCache(cl_device_id device) {
  return guarded([&] {
    constexpr int64_t kOrder = 512;
    require_device(device);
    Queue queue = private_queue(device);
    const std::vector<float> zeros(kOrder * kOrder);
    const Buffer input(queue, zeros);
    const Buffer output(queue, zeros);
    const View a = column_major(input, kOrder, kOrder);
    const View x = vector_of(input, kOrder);
    const View y = vector_of(output, kOrder);
    axpy(queue, 1, x, y);
    dot(queue, x, x, element_of(output));
    gemv(queue, 1, a, x, 0, y);
    gemm(queue, 1, a, a, 0, column_major(output, kOrder, kOrder));
    queue.finish();
  });
}

}  // namespace clblast
