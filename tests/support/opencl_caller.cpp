#include <CL/cl.h>

#include <array>

#include "device/opencl/api.hpp"
#include "support/caller.hpp"

namespace temper::testing {
namespace {

using impl::opencl::Owned;

void check(cl_int status) { impl::opencl::check(status, "act as the caller"); }

/// Calls a clCreate function.
template <typename Function, typename... Args>
auto create(Function* function, Args... args) {
  cl_int status = CL_SUCCESS;
  auto* const object = function(args..., &status);
  check(status);
  return object;
}

/// In the order of Temper's ids.
std::vector<cl_device_id> all_devices() {
  constexpr cl_uint kRoom = 32;
  std::array<cl_platform_id, kRoom> platforms = {};
  cl_uint platform_count = 0;
  check(clGetPlatformIDs(kRoom, platforms.data(), &platform_count));
  std::vector<cl_device_id> all;
  for (cl_platform_id platform : std::span(platforms).first(platform_count)) {
    std::array<cl_device_id, kRoom> devices = {};
    cl_uint count = 0;
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, kRoom, devices.data(), &count);
    all.insert(all.end(), devices.begin(), devices.begin() + count);
  }
  return all;
}

class OpenClCaller final : public Caller {
 public:
  OpenClCaller(const std::vector<int>& numbers, bool out_of_order) {
    std::vector<cl_device_id> devices;
    devices.reserve(numbers.size());
    for (const int number : numbers) devices.push_back(all_devices().at(number));
    context_.reset(
        create(clCreateContext, nullptr, devices.size(), devices.data(), nullptr, nullptr));
    queue_.reset(create(clCreateCommandQueue, context_.get(), devices.back(),
                        out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0));
    side_queue_.reset(create(clCreateCommandQueue, context_.get(), devices.back(), 0));
  }

  ~OpenClCaller() override {
    clFinish(queue_.get());
    for (cl_mem buffer : buffers_) clReleaseMemObject(buffer);
  }

  Queue borrowed_queue() override { return Queue::from_opencl(queue_.get()); }
  void* native_queue() const override { return queue_.get(); }

  Memory upload(const std::vector<float>& values) override {
    return keep(create(clCreateBuffer, context_.get(), CL_MEM_COPY_HOST_PTR,
                       values.size() * sizeof(float), const_cast<float*>(values.data())));
  }

  Memory tail(const View& whole, int64_t offset, int64_t size) override {
    const cl_buffer_region region = {offset * sizeof(float), size * sizeof(float)};
    return keep(create(clCreateSubBuffer, static_cast<cl_mem>(whole.memory), CL_MEM_READ_WRITE,
                       CL_BUFFER_CREATE_TYPE_REGION, &region));
  }

  std::vector<float> peek(const View& view, size_t size) override {
    std::vector<float> values(size);
    check(clEnqueueReadBuffer(side_queue_.get(), static_cast<cl_mem>(view.memory), CL_TRUE, 0,
                              size * sizeof(float), values.data(), 0, nullptr, nullptr));
    return values;
  }

  Pending start_work() override {
    const Owned<cl_event> event(create(clCreateUserEvent, context_.get()));
    return {Event::from_opencl(event.get()),
            [native = event.get()] { check(clSetUserEventStatus(native, CL_COMPLETE)); }};
  }

  void block_queue_until(const Event& event) override {
    auto* const native = static_cast<cl_event>(event.native());
    check(clEnqueueBarrierWithWaitList(queue_.get(), 1, &native, nullptr));
  }

  void launch_empty_kernel() override {
    if (!kernel_) build_empty_kernel();
    const std::array<int64_t, 42> sizes = {};
    check(clSetKernelArg(kernel_.get(), 0, sizeof sizes, &sizes));
    for (cl_uint i = 0; i < 4; ++i) {
      cl_mem buffer = i < 3 ? buffers_.at(i) : nullptr;
      check(clSetKernelArg(kernel_.get(), 1 + i, sizeof(cl_mem), &buffer));
    }
    const size_t items = 1;
    check(clEnqueueNDRangeKernel(queue_.get(), kernel_.get(), 1, nullptr, &items, &items, 0,
                                 nullptr, nullptr));
  }

  void finish() override { check(clFinish(queue_.get())); }

 private:
  Memory keep(cl_mem buffer) {
    buffers_.push_back(buffer);
    return Memory::from_opencl(buffer, Type::f32);
  }

  void build_empty_kernel() {
    const char* source = R"(
      typedef struct { long values[42]; } Sizes;
      kernel void empty(Sizes sizes, global float* a, global float* b, global float* c,
                        global float* scratch) {})";
    const Owned<cl_program> program(
        create(clCreateProgramWithSource, context_.get(), 1, &source, nullptr));
    check(clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr));
    kernel_.reset(create(clCreateKernel, program.get(), "empty"));
  }

  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
  Owned<cl_command_queue> side_queue_;
  Owned<cl_kernel> kernel_;
  std::vector<cl_mem> buffers_;
};

}  // namespace

std::unique_ptr<Caller> opencl_caller(const std::vector<int>& devices, bool out_of_order) {
  return std::make_unique<OpenClCaller>(devices, out_of_order);
}

}  // namespace temper::testing
