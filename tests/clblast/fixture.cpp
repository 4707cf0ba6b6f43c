#include "clblast/fixture.hpp"

#include <cstdlib>
#include <temper/temper.hpp>

namespace temper::testing {

cl_device_id opencl_device() {
  static cl_device_id device = [] {
    const char* named = std::getenv("TEMPER_DEVICE");
    Queue queue(named != nullptr && *named != '\0' ? named : "opencl");
    if (queue.device().backend != TEMPER_OPENCL) queue = Queue("opencl");
    cl_device_id id = nullptr;
    clGetCommandQueueInfo(static_cast<cl_command_queue>(queue.native()), CL_QUEUE_DEVICE,
                          sizeof(cl_device_id), &id, nullptr);
    return id;
  }();
  return device;
}

Program::Program(cl_command_queue_properties properties) {
  cl_device_id device = opencl_device();
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  queue = clCreateCommandQueue(context, device, properties, nullptr);
  if (queue == nullptr) throw std::runtime_error("the driver made no queue");
}

Program::~Program() {
  clFinish(queue);
  for (cl_mem memory : buffers_) clReleaseMemObject(memory);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}

cl_mem Program::buffer(const void* data, size_t bytes) {
  return buffers_.emplace_back(
      clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, const_cast<void*>(data), nullptr));
}

size_t Program::bytes_in(cl_mem memory) {
  size_t bytes = 0;
  EXPECT_EQ(clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof bytes, &bytes, nullptr), CL_SUCCESS);
  return bytes;
}

void Program::read_into(void* data, cl_mem memory) const {
  EXPECT_EQ(
      clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, bytes_in(memory), data, 0, nullptr, nullptr),
      CL_SUCCESS);
}

}  // namespace temper::testing
