// Stands in for libcuda.so.1, with one GPU whose memory is the host's and whose kernels do nothing.
// It is strict about contexts and handles.

#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>

#include "device/cuda/api.hpp"
#include "faults/drivers/graph.hpp"
#include "faults/drivers/injector.hpp"
#include "faults/drivers/ledger.hpp"
#include "faults/drivers/nvrtc.hpp"

using namespace temper::impl::cuda;
using namespace temper::testing;

namespace {

constexpr Status kBadHandle = 400;
constexpr Status kIllegalAddress = 700;
constexpr Status kUnknown = 999;

char primary_context;
thread_local int contexts_pushed = 0;
thread_local int capture_mode = 0;

ContextHandle context() { return reinterpret_cast<ContextHandle>(&primary_context); }

const char* name_of(Status status) {
  switch (status) {
    case kOutOfMemory: return "CUDA_ERROR_OUT_OF_MEMORY";
    case kIllegalAddress: return "CUDA_ERROR_ILLEGAL_ADDRESS";
    case kUnknown: return "CUDA_ERROR_UNKNOWN";
    default: return nullptr;
  }
}

Status injected(std::string_view function) {
  const Fault fault = fault_for(function);
  if (fault == Fault::none) return kSuccess;
  Status status = fault == Fault::out_of_memory ? kOutOfMemory : kUnknown;
  if (fault == Fault::lost_device) status = kIllegalAddress;
  state_cause(name_of(status));
  return status;
}

/// For a call on objects, which must be alive. Null is the default stream.
Status on(std::string_view function, std::initializer_list<const void*> objects) {
  for (const void* object : objects) {
    if (object != nullptr && !ledger::use(object, function)) return kBadHandle;
  }
  return injected(function);
}

Status in_context(std::string_view function, std::initializer_list<const void*> objects = {}) {
  const Status status = on(function, objects);
  return status == kSuccess && contexts_pushed == 0 ? kInvalidContext : status;
}

/// For a call that may allocate or wait.
void note_unsafe_call(std::string_view function, const void* stream = nullptr) {
  if (StandInGraph::of(stream) != nullptr) ledger::note_misuse(function, "its stream is captured");
  if (StandInGraph::is_any_capturing() && capture_mode != kCaptureModeRelaxed) {
    ledger::note_misuse(function, "it spoils a capture");
  }
}

template <typename Value>
Status answer(Status status, Value* result, std::type_identity_t<Value> value) {
  if (status == kSuccess) *result = value;
  return status;
}

template <typename Handle>
Status create(std::string_view function, Handle* handle, size_t bytes = 1) {
  if (const Status status = in_context(function, {context()})) return status;
  // As the driver's, it is aligned to 256 bytes. The word before it says where its block starts.
  auto* block = static_cast<char*>(std::calloc(bytes + 256, 1));
  void* aligned = block + (256 - reinterpret_cast<uintptr_t>(block) % 256);
  static_cast<void**>(aligned)[-1] = block;
  *handle = static_cast<Handle>(aligned);
  ledger::acquire(*handle, function);
  return kSuccess;
}

/// It takes effect even if it fails, since nobody could mend that.
Status destroy(std::string_view function, void* object) {
  const Status status = on(function, {context()});
  if (ledger::release(object, function)) std::free(static_cast<void**>(object)[-1]);
  return status;
}

Status copy(std::string_view function, void* to, const void* from, size_t bytes, void* stream) {
  note_unsafe_call(function, stream);  // A graph would copy from the same host memory again.
  const Status status = in_context(function, {stream});
  if (status == kSuccess && bytes > 0) std::memcpy(to, from, bytes);
  return status;
}

/// An A100's, or in part an H100's.
int value_of(DeviceAttribute attribute) {
  switch (attribute) {
    case DeviceAttribute::max_threads_per_block: return 1024;
    case DeviceAttribute::clock_khz: return 1'410'000;
    case DeviceAttribute::multiprocessors: return kStandInArchitecture.value() == 90 ? 132 : 108;
    case DeviceAttribute::has_watchdog: return 0;
    case DeviceAttribute::l2_bytes: return 40 << 20;
    case DeviceAttribute::capability_major: return kStandInArchitecture.value() / 10;
    case DeviceAttribute::capability_minor: return kStandInArchitecture.value() % 10;
    case DeviceAttribute::max_shared_bytes_opt_in:
      return (kStandInArchitecture.value() == 90 ? 227 : 163) << 10;
  }
  return 0;
}

}  // namespace

extern "C" {

Status cuInit(unsigned /*flags*/) { return injected(__func__); }
Status cuDriverGetVersion(int* version) {
  return answer(injected(__func__), version, 1000 * kStandInCudaMajor.value());
}
Status cuGetErrorName(Status status, const char** name) {
  return answer(kSuccess, name, name_of(status));
}

// Devices and contexts

Status cuDeviceGetCount(int* count) { return answer(injected(__func__), count, 1); }
Status cuDeviceGetAttribute(int* value, DeviceAttribute attribute, Ordinal /*device*/) {
  return answer(injected(__func__), value, value_of(attribute));
}
Status cuDeviceGetName(char* name, int room, Ordinal /*device*/) {
  const char* chosen = std::getenv("STAND_IN_GPU_NAME");
  std::strncpy(name, chosen != nullptr ? chosen : "NVIDIA Stand-in", room);
  return injected(__func__);
}
Status cuDeviceTotalMem_v2(size_t* bytes, Ordinal /*device*/) {
  return answer(injected(__func__), bytes, size_t{1} << 30);
}
Status cuDevicePrimaryCtxRetain(ContextHandle* result, Ordinal /*device*/) {
  if (const Status status = injected(__func__)) return status;
  ledger::acquire(context(), __func__);
  return answer(kSuccess, result, context());
}
Status cuDevicePrimaryCtxRelease_v2(Ordinal /*device*/) {
  ledger::release(context(), __func__);
  if (contexts_pushed > 1) ledger::note_misuse(__func__, "a context was pushed and not popped");
  return injected(__func__);
}
Status cuCtxGetCurrent(ContextHandle* current) {
  return answer(injected(__func__), current, contexts_pushed > 0 ? context() : nullptr);
}
Status cuCtxPushCurrent_v2(ContextHandle pushed) {
  const Status status = on(__func__, {pushed});
  if (status == kSuccess) ++contexts_pushed;
  return status;
}
Status cuCtxPopCurrent_v2(ContextHandle* popped) {
  if (--contexts_pushed < 0) ledger::note_misuse(__func__, "no context is current");
  return answer(injected(__func__), popped, context());
}
Status cuCtxGetDevice(Ordinal* device) { return answer(in_context(__func__), device, 0); }
Status cuCtxGetId(ContextHandle /*context*/, uint64_t* id) { return answer(kSuccess, id, 1); }
Status cuCtxSynchronize() { return in_context(__func__); }

// Memory

Status cuMemAlloc_v2(void** pointer, size_t bytes) {
  note_unsafe_call(__func__);
  return create(__func__, pointer, bytes);
}
Status cuMemAllocHost_v2(void** pointer, size_t bytes) {
  note_unsafe_call(__func__);
  return create(__func__, pointer, bytes);
}
Status cuMemFree_v2(void* pointer) {
  note_unsafe_call(__func__);
  return destroy(__func__, pointer);
}
Status cuMemFreeHost(void* pointer) {
  note_unsafe_call(__func__);
  return destroy(__func__, pointer);
}
Status cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t bytes, StreamHandle stream) {
  return copy(__func__, to, from, bytes, stream);
}
Status cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t bytes, StreamHandle stream) {
  return copy(__func__, to, from, bytes, stream);
}
Status cuPointerGetAttribute(void** on_device, int /*attribute*/, void* pointer) {
  return answer(in_context(__func__), on_device, pointer);
}

// Streams and events

Status cuStreamCreate(StreamHandle* stream, unsigned /*flags*/) { return create(__func__, stream); }
Status cuStreamDestroy_v2(StreamHandle stream) { return destroy(__func__, stream); }
Status cuStreamGetCtx(StreamHandle stream, ContextHandle* result) {
  return answer(stream == nullptr ? in_context(__func__) : on(__func__, {stream}), result,
                context());
}
Status cuStreamSynchronize(StreamHandle stream) {
  note_unsafe_call(__func__, stream);
  return in_context(__func__, {stream});
}
Status cuStreamWaitEvent(StreamHandle stream, EventHandle event, unsigned /*flags*/) {
  return in_context(__func__, {stream, event});
}
Status cuEventCreate(EventHandle* event, unsigned /*flags*/) { return create(__func__, event); }
Status cuEventDestroy_v2(EventHandle event) { return destroy(__func__, event); }
Status cuEventQuery(EventHandle event) {
  note_unsafe_call(__func__);
  return on(__func__, {event});
}
Status cuEventSynchronize(EventHandle event) {
  note_unsafe_call(__func__);
  return on(__func__, {event});
}
Status cuEventRecord(EventHandle event, StreamHandle stream) {
  return in_context(__func__, {event, stream});
}
Status cuEventElapsedTime(float* milliseconds, EventHandle start, EventHandle end) {
  return answer(on(__func__, {start, end}), milliseconds, 1.0F);
}
Status cuLaunchHostFunc(StreamHandle stream, void (*function)(void*), void* argument) {
  const Status status = in_context(__func__, {stream});
  if (status == kSuccess) function(argument);
  return status;
}

// Graphs

Status cuThreadExchangeStreamCaptureMode(int* mode) {
  std::swap(*mode, capture_mode);
  return kSuccess;
}
Status cuStreamIsCapturing(StreamHandle stream, int* state) {
  return answer(kSuccess, state, StandInGraph::of(stream) != nullptr ? kCaptureIsActive : 0);
}
Status cuStreamGetCaptureInfo_v2(StreamHandle stream, int* state, uint64_t* id, GraphHandle* graph,
                                 void* /*nodes*/, size_t* /*node_count*/) {
  StandInGraph* capturing = StandInGraph::of(stream);
  *id = capturing != nullptr ? capturing->id : 0;
  *graph = reinterpret_cast<GraphHandle>(capturing);
  return answer(in_context(__func__, {stream}), state, capturing != nullptr ? kCaptureIsActive : 0);
}
Status cuUserObjectCreate(UserObjectHandle* object, void* data, void (*destroy)(void*),
                          unsigned /*references*/, unsigned /*flags*/) {
  if (const Status status = injected(__func__)) return status;
  *object = reinterpret_cast<UserObjectHandle>(new std::shared_ptr<void>(data, destroy));
  return kSuccess;
}
Status cuUserObjectRelease(UserObjectHandle object, unsigned /*references*/) {
  delete reinterpret_cast<std::shared_ptr<void>*>(object);
  return kSuccess;
}
Status cuGraphRetainUserObject(GraphHandle graph, UserObjectHandle object, unsigned references,
                               unsigned /*flags*/) {
  if (const Status status = injected(__func__)) return status;
  reinterpret_cast<StandInGraph*>(graph)->objects.push_back(
      *reinterpret_cast<std::shared_ptr<void>*>(object));
  return cuUserObjectRelease(object, references);
}

// Kernels

Status cuModuleLoadData(ModuleHandle* module, const char* image) {
  note_unsafe_call(__func__);
  if (image == kStandInCubin) return create(__func__, module);
  ledger::note_misuse(__func__, "the image is not one that NVRTC made");
  return kInvalidImage;
}
Status cuModuleUnload(ModuleHandle module) { return destroy(__func__, module); }
Status cuModuleGetFunction(FunctionHandle* function, ModuleHandle module, const char* /*name*/) {
  return answer(in_context(__func__, {module}), function, reinterpret_cast<FunctionHandle>(module));
}
Status cuFuncSetAttribute(FunctionHandle function, int /*attribute*/, int /*value*/) {
  return in_context(__func__, {function});
}
Status cuTensorMapEncodeTiled(/* It ignores its arguments. */) { return in_context(__func__); }
Status cuLaunchKernelEx(const LaunchConfig* config, FunctionHandle function,
                        const void** /*parameters*/, void** /*extra*/) {
  ledger::note_stream(config->stream);
  const Status status = in_context(__func__, {function, config->stream});
  if (status == kSuccess) ledger::note_launch(config->grid[0], config->block[0]);
  return status;
}

}  // extern "C"
