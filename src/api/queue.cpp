#include "api/arguments.hpp"
#include "api/boundary.hpp"
#include "device/cuda/backend.hpp"
#include "device/discovery.hpp"
#include "device/opencl/backend.hpp"

using namespace temper::impl;
using namespace temper::impl::api;

namespace {

void describe(const DeviceInfo& device, temper_device_info* info) {
  constexpr size_t kFirstReleasedSize = 56;
  constexpr std::array kTypes = {TEMPER_GPU, TEMPER_CPU, TEMPER_ACCELERATOR};
  write_struct<temper_device_info>(
      {.id = device.id.c_str(),
       .name = device.strings.name.c_str(),
       .backend = device.backend() == Backend::cuda ? TEMPER_CUDA : TEMPER_OPENCL,
       .type = kTypes.at(static_cast<size_t>(device.strings.type)),
       .memory_bytes = device.limits.global_memory_bytes,
       .max_buffer_bytes = device.limits.max_allocation_bytes,
       .has_fp64 = device.limits.fp64 ? 1 : 0},
      info, kFirstReleasedSize, "info");
}

template <typename Open>
temper_status create_queue(temper_queue** queue, const Open& open) {
  const temper_status status = create(queue, "queue", [&] { return Queue(open()); });
  if (status == TEMPER_SUCCESS) (*queue)->queue.compile_ahead();
  return status;
}

template <typename Change>
temper_status change(temper_queue* queue, const Change& apply) {
  return guarded([&] {
    const auto lock = required(queue, "the queue").queue.lock();
    apply(queue->queue);
  });
}

}  // namespace

temper_status temper_device_count(size_t* count) {
  return guarded([&] {
    size_t& result = required(count, "count");
    begin_driver_use();
    result = lasting_devices().size();
  });
}

temper_status temper_device_at(size_t index, temper_device_info* info) {
  return guarded([&] {
    begin_driver_use();
    const std::vector<const DeviceInfo*> devices = lasting_devices();
    if (index >= devices.size()) {
      reject("there is no device {}; this machine has {}", index, devices.size());
    }
    describe(*devices[index], info);
  });
}

temper_status temper_device_find(const char* device, temper_device_info* info) {
  return guarded([&] {
    begin_driver_use();
    describe(find_device(device != nullptr ? device : ""), info);
  });
}

temper_status temper_queue_create(const char* device, temper_queue** queue) {
  return create_queue(queue, [&] { return device != nullptr ? device : ""; });
}

temper_status temper_queue_from_opencl(_cl_command_queue* command_queue, temper_queue** queue) {
  return create_queue(queue, [&] { return opencl::borrow_stream(command_queue); });
}

temper_status temper_queue_from_cuda(CUstream_st* stream, temper_queue** queue) {
  return create_queue(queue, [&] { return cuda::borrow_stream(stream); });
}

void temper_queue_release(temper_queue* queue) { release(queue); }

temper_status temper_queue_finish(temper_queue* queue) {
  // Without the lock, so that other threads' calls do not wait with this one.
  return guarded([&] { required(queue, "the queue").queue.stream().finish(); });
}

temper_status temper_queue_device(const temper_queue* queue, temper_device_info* info) {
  return guarded([&] { describe(required(queue, "the queue").queue.device()->info(), info); });
}

temper_status temper_queue_native(const temper_queue* queue, void** native) {
  return guarded(
      [&] { required(native, "native") = required(queue, "the queue").queue.stream().native(); });
}

temper_status temper_queue_set_math_mode(temper_queue* queue, temper_math_mode mode) {
  return guarded(
      [&] { queue->mode = math_mode_of(mode, required<const temper_queue>(queue, "the queue")); });
}

temper_status temper_queue_set_scratch_limit(temper_queue* queue, int64_t bytes) {
  return change(queue, [&](Queue& own) { own.set_scratch_limit(bytes); });
}

temper_status temper_queue_set_workspace(temper_queue* queue, void* memory, int64_t bytes,
                                         temper_memory_kind kind) {
  return change(queue, [&](Queue& own) {
    own.set_workspace(memory_of(memory, bytes, kind, own, "the workspace"));
  });
}

temper_status temper_queue_set_cuda_stream(temper_queue* queue, CUstream_st* stream) {
  return change(queue, [&](Queue& own) { own.set_stream(stream); });
}

temper_status temper_queue_set_call_mode(temper_queue* queue, temper_call_mode mode) {
  return change(queue, [&](Queue& own) {
    if (mode < TEMPER_CALL_WAITS || mode > TEMPER_CALL_PREPARES) {
      reject("{} is not a temper_call_mode", static_cast<int>(mode));
    }
    own.set_call_mode(static_cast<CallMode>(mode));
  });
}

temper_status temper_queue_launch_count(const temper_queue* queue, int64_t* count) {
  return guarded(
      [&] { required(count, "count") = required(queue, "the queue").queue.launch_count(); });
}
