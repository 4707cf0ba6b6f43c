// Runs a routine on a program's own OpenCL queue and memory.

#include <CL/cl.h>

#include <array>
#include <cstdio>
#include <temper/temper.hpp>

int main() try {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue own_queue = clCreateCommandQueue(context, device, 0, nullptr);
  std::array<float, 8> numbers = {1, 2, 3, 4};
  cl_mem own_memory =
      clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers.data(), nullptr);

  temper::Queue queue = temper::Queue::from_opencl(own_queue);
  const auto memory = temper::Memory::from_opencl(own_memory, temper::Type::f32);
  const temper::View a = row_major(memory, 2, 2);
  temper::gemm(queue, 1.0f, a, a, 0.0f, row_major(memory, 2, 2, 2, /*offset=*/4));

  // The product is in order with the queue's other work.
  clEnqueueReadBuffer(own_queue, own_memory, CL_TRUE, 0, sizeof numbers, numbers.data(), 0, nullptr,
                      nullptr);
  std::printf("%g %g %g %g\n", numbers[4], numbers[5], numbers[6],
              numbers[7]);  // Prints 7 10 15 22
  clReleaseMemObject(own_memory);
  clReleaseCommandQueue(own_queue);
  clReleaseContext(context);
} catch (const temper::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
