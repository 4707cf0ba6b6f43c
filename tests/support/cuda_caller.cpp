#include <array>

#include "device/cuda/api.hpp"
#include "support/caller.hpp"

namespace temper::testing {
namespace {

using namespace impl::cuda;

void check(Status status) { impl::cuda::check(status, "act as the caller"); }

constexpr const char* kEmptyKernel = R"(
  .version 6.0
  .target sm_50
  .address_size 64
  .visible .entry empty(.param .align 8 .b8 sizes[336], .param .u64 a, .param .u64 b,
                        .param .u64 c, .param .u64 scratch) { ret; })";

/// Works as a program of the CUDA runtime does: in the primary context, which it makes current.
class CudaCaller final : public Caller {
 public:
  CudaCaller(int device, CudaStream stream) : device_(device) {
    ContextHandle context = nullptr;
    check(cu_.cuDevicePrimaryCtxRetain(&context, device));
    check(cu_.cuCtxPushCurrent(context));
    if (stream == CudaStream::own) check(cu_.cuStreamCreate(&stream_, kStreamNonBlocking));
    check(cu_.cuStreamCreate(&work_stream_, kStreamNonBlocking));
    check(cu_.cuStreamCreate(&copy_stream_, kStreamNonBlocking));
  }

  ~CudaCaller() override {
    cu_.cuCtxSynchronize();
    for (void* pointer : allocations_) cu_.cuMemFree(pointer);
    for (EventHandle event : events_) cu_.cuEventDestroy(event);
    for (StreamHandle stream : {stream_, work_stream_, copy_stream_}) {
      if (stream != nullptr) cu_.cuStreamDestroy(stream);
    }
    if (module_ != nullptr) cu_.cuModuleUnload(module_);
    ContextHandle popped = nullptr;
    cu_.cuCtxPopCurrent(&popped);
    cu_.cuDevicePrimaryCtxRelease(device_);
  }

  Queue borrowed_queue() override {
    return Queue::from_cuda(reinterpret_cast<CUstream_st*>(stream_));
  }
  void* native_queue() const override { return stream_; }

  Memory upload(const std::vector<float>& values) override {
    void*& pointer = allocations_.emplace_back();
    const size_t bytes = values.size() * sizeof(float);
    check(cu_.cuMemAlloc(&pointer, bytes));
    check(cu_.cuMemcpyHtoDAsync(pointer, values.data(), bytes, copy_stream_));
    check(cu_.cuStreamSynchronize(copy_stream_));
    return Memory::from_cuda(pointer, Type::f32, std::ssize(values));
  }

  Memory tail(const View& whole, int64_t offset, int64_t size) override {
    return Memory::from_cuda(static_cast<float*>(whole.memory) + offset, Type::f32, size);
  }

  std::vector<float> peek(const View& view, size_t size) override {
    std::vector<float> values(size);
    check(cu_.cuMemcpyDtoHAsync(values.data(), view.memory, size * sizeof(float), copy_stream_));
    check(cu_.cuStreamSynchronize(copy_stream_));
    return values;
  }

  Pending start_work() override {
    const auto finished = std::make_shared<std::promise<void>>();
    using Work = void (*)(void*);
    const Work await = [](void* signal) {
      std::unique_ptr<std::future<void>>(static_cast<std::future<void>*>(signal))->wait();
    };
    check(cu_.library.function<Status(StreamHandle, Work, void*)>("cuLaunchHostFunc")(
        work_stream_, await, new std::future<void>(finished->get_future())));
    EventHandle& event = events_.emplace_back();
    check(cu_.cuEventCreate(&event, kEventWithoutTiming));
    check(cu_.cuEventRecord(event, work_stream_));
    return {Event::from_cuda(reinterpret_cast<CUevent_st*>(event)),
            [finished] { finished->set_value(); }};
  }

  void block_queue_until(const Event& event) override {
    check(cu_.cuStreamWaitEvent(stream_, static_cast<EventHandle>(event.native()), 0));
  }

  void launch_empty_kernel() override {
    if (module_ == nullptr) {
      check(cu_.cuModuleLoadData(&module_, kEmptyKernel));
      check(cu_.cuModuleGetFunction(&kernel_, module_, "empty"));
    }
    const std::array<int64_t, 42> zeros = {};
    std::array<const void*, 5> parameters = {};
    parameters.fill(&zeros);
    const LaunchConfig config = {.grid = {1, 1, 1}, .block = {1, 1, 1}, .stream = stream_};
    check(cu_.cuLaunchKernelEx(&config, kernel_, parameters.data(), nullptr));
  }

  void finish() override { check(cu_.cuStreamSynchronize(stream_)); }

 private:
  const Api& cu_ = api();
  Ordinal device_;
  StreamHandle stream_ = nullptr;
  StreamHandle work_stream_ = nullptr;
  StreamHandle copy_stream_ = nullptr;
  ModuleHandle module_ = nullptr;
  FunctionHandle kernel_ = nullptr;
  std::vector<void*> allocations_;
  std::vector<EventHandle> events_;
};

}  // namespace

std::unique_ptr<Caller> cuda_caller(int device, CudaStream stream) {
  return std::make_unique<CudaCaller>(device, stream);
}

}  // namespace temper::testing
