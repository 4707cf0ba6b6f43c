// Devices, queues, events and buffers. Include <temper/temper.hpp>.
#pragma once

#include <temper/temper.h>

#include <array>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

struct _cl_mem;

namespace temper {

class Error : public std::runtime_error {
 public:
  Error(temper_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  temper_status status() const noexcept { return status_; }

 private:
  temper_status status_;
};

enum class Type {
  f16 = TEMPER_F16,
  bf16 = TEMPER_BF16,
  f32 = TEMPER_F32,
  f64 = TEMPER_F64,
  c32 = TEMPER_C32,
  c64 = TEMPER_C64,
  i8 = TEMPER_I8,
  i32 = TEMPER_I32,
  i64 = TEMPER_I64,
  boolean = TEMPER_BOOL,
  e4m3 = TEMPER_E4M3,
  e5m2 = TEMPER_E5M2,
  q8_0 = TEMPER_Q8_0,
  q4_0 = TEMPER_Q4_0,
  q4_k = TEMPER_Q4_K,
  mxfp4 = TEMPER_MXFP4,
};

enum class MathMode {
  of_queue = TEMPER_MATH_OF_QUEUE,
  standard = TEMPER_MATH_DEFAULT,
  tf32 = TEMPER_MATH_TF32,
  split = TEMPER_MATH_SPLIT,
};

enum class CallMode {
  waits = TEMPER_CALL_WAITS,
  if_ready = TEMPER_CALL_IF_READY,
  prepares = TEMPER_CALL_PREPARES,
};

// Nothing in here is public.
namespace detail {

inline void check(temper_status status) {
  if (status != TEMPER_SUCCESS) throw Error(status, temper_last_error());
}

/// Calls a C function whose last argument receives its result.
template <typename Result, typename Function, typename... Args>
Result get(Function* function, Args... args) {
  Result result{};
  check(function(args..., &result));
  return result;
}

template <typename Struct>
Struct blank() {
  Struct value{};
  value.struct_size = sizeof value;
  return value;
}

struct Release {
  void operator()(temper_queue* queue) const { temper_queue_release(queue); }
  void operator()(temper_buffer* buffer) const { temper_buffer_release(buffer); }
  void operator()(temper_host_buffer* buffer) const { temper_host_buffer_release(buffer); }
  void operator()(temper_event* event) const { temper_event_release(event); }
};

constexpr Type type_of(const float*) { return Type::f32; }
constexpr Type type_of(const double*) { return Type::f64; }
constexpr Type type_of(const std::complex<float>*) { return Type::c32; }
constexpr Type type_of(const std::complex<double>*) { return Type::c64; }
constexpr Type type_of(const int8_t*) { return Type::i8; }
constexpr Type type_of(const int32_t*) { return Type::i32; }
constexpr Type type_of(const int64_t*) { return Type::i64; }

inline int64_t bytes_of(Type type, int64_t count) {
  constexpr int64_t kSizes[] = {0, 2, 2, 4, 8, 8, 16, 1, 4, 8, 1, 1, 1, 1, 1, 1, 1};
  const int64_t size = kSizes[static_cast<int>(type)];
  if (size > 0 && (count > INT64_MAX / size || count < INT64_MIN / size)) {
    throw Error(TEMPER_INVALID_ARGUMENT, std::to_string(count) + " elements overflow 64 bits");
  }
  return count * size;
}

}  // namespace detail

using DeviceInfo = temper_device_info;

inline std::vector<DeviceInfo> devices() {
  std::vector all(detail::get<size_t>(temper_device_count), detail::blank<DeviceInfo>());
  for (size_t i = 0; i < all.size(); ++i) detail::check(temper_device_at(i, &all[i]));
  return all;
}

/// The device that Queue(device) would take, without opening it.
inline DeviceInfo find_device(const std::string& device = {}) {
  auto info = detail::blank<DeviceInfo>();
  detail::check(temper_device_find(device.c_str(), &info));
  return info;
}

class Buffer;

class Queue {
 public:
  /// `device` is an id or part of a name. Empty means TEMPER_DEVICE, or else the best device.
  explicit Queue(const std::string& device = {})
      : handle_(detail::get<temper_queue*>(temper_queue_create, device.c_str())) {}

  static Queue from_opencl(_cl_command_queue* queue) {
    return Queue(detail::get<temper_queue*>(temper_queue_from_opencl, queue));
  }
  static Queue from_cuda(CUstream_st* stream) {
    return Queue(detail::get<temper_queue*>(temper_queue_from_cuda, stream));
  }

  void finish() { detail::check(temper_queue_finish(handle())); }

  void set_math_mode(MathMode mode) {
    detail::check(temper_queue_set_math_mode(handle(), static_cast<temper_math_mode>(mode)));
  }
  void set_scratch_limit(int64_t bytes) {
    detail::check(temper_queue_set_scratch_limit(handle(), bytes));
  }
  void set_call_mode(CallMode mode) {
    detail::check(temper_queue_set_call_mode(handle(), static_cast<temper_call_mode>(mode)));
  }
  void set_cuda_stream(CUstream_st* stream) {
    detail::check(temper_queue_set_cuda_stream(handle(), stream));
  }

  void set_workspace(const Buffer& buffer);
  void set_opencl_workspace(_cl_mem* memory) {
    detail::check(temper_queue_set_workspace(handle(), memory, 0, TEMPER_MEMORY_OPENCL));
  }
  void set_cuda_workspace(void* pointer, int64_t bytes) {
    detail::check(temper_queue_set_workspace(handle(), pointer, bytes, TEMPER_MEMORY_CUDA));
  }
  void clear_workspace() { set_cuda_workspace(nullptr, 0); }

  int64_t launch_count() const { return detail::get<int64_t>(temper_queue_launch_count, handle()); }

  DeviceInfo device() const {
    auto info = detail::blank<DeviceInfo>();
    detail::check(temper_queue_device(handle(), &info));
    return info;
  }

  void* native() const { return detail::get<void*>(temper_queue_native, handle()); }
  temper_queue* handle() const { return handle_.get(); }

 private:
  explicit Queue(temper_queue* handle) : handle_(handle) {}
  std::unique_ptr<temper_queue, detail::Release> handle_;
};

class Event {
 public:
  /// Empty until a call's completion fills it.
  Event() = default;
  /// Takes ownership.
  explicit Event(temper_event* handle) : handle_(handle) {}

  static Event from_opencl(_cl_event* event) {
    return Event(detail::get<temper_event*>(temper_event_from_opencl, event));
  }
  static Event from_cuda(CUevent_st* event) {
    return Event(detail::get<temper_event*>(temper_event_from_cuda, event));
  }

  void wait() const { detail::check(temper_event_wait(handle())); }
  bool is_complete() const { return detail::get<int>(temper_event_is_complete, handle()) != 0; }

  void* native() const { return detail::get<void*>(temper_event_native, handle()); }
  temper_event* handle() const { return handle_.get(); }

 private:
  std::unique_ptr<temper_event, detail::Release> handle_;
};

/// An array on a device. `host` is any contiguous range, such as a std::vector or a std::span.
class Buffer {
 public:
  Buffer(const Queue& queue, Type type, int64_t size)
      : handle_(detail::get<temper_buffer*>(temper_buffer_create, queue.handle(),
                                            detail::bytes_of(type, size))),
        type_(type),
        size_(size) {}

  /// Over the host's memory; see temper_buffer_create_over.
  Buffer(const Queue& queue, Type type, int64_t size, void* host)
      : handle_(detail::get<temper_buffer*>(temper_buffer_create_over, queue.handle(), host,
                                            detail::bytes_of(type, size))),
        type_(type),
        size_(size) {}

  /// A copy of `host`, with its element type.
  template <typename Range>
  Buffer(Queue& queue, const Range& host)
      : Buffer(queue, detail::type_of(std::data(host)), std::ssize(host)) {
    write(queue, host);
  }

  /// Copies all of `host` to the elements from `offset` on, and waits until that is done.
  template <typename Range>
  void write(Queue& queue, const Range& host, int64_t offset = 0) {
    detail::check(temper_buffer_write(queue.handle(), handle(), detail::bytes_of(type_, offset),
                                      bytes_in(host), std::data(host)));
  }

  /// Fills `host` from the elements from `offset` on, after the queue's earlier work.
  template <typename Range>
  void read(Queue& queue, Range&& host, int64_t offset = 0) const {
    detail::check(temper_buffer_read(queue.handle(), handle(), detail::bytes_of(type_, offset),
                                     bytes_in(host), std::data(host)));
  }

  Type type() const { return type_; }
  int64_t size() const { return size_; }
  void* native() const { return detail::get<void*>(temper_buffer_native, handle()); }
  temper_buffer* handle() const { return handle_.get(); }

 private:
  /// A range of a type that Temper knows must be of the buffer's. Any other is raw data.
  template <typename Range>
  int64_t bytes_in(const Range& host) const {
    if constexpr (requires { detail::type_of(std::data(host)); }) {
      if (detail::type_of(std::data(host)) != type_) {
        throw Error(TEMPER_INVALID_ARGUMENT, "the host's element type must be the buffer's");
      }
    }
    return static_cast<int64_t>(std::size(host) * sizeof(*std::data(host)));
  }

  std::unique_ptr<temper_buffer, detail::Release> handle_;
  Type type_;
  int64_t size_;
};

inline void Queue::set_workspace(const Buffer& buffer) {
  detail::check(temper_queue_set_workspace(handle(), buffer.handle(), 0, TEMPER_MEMORY_BUFFER));
}

/// Page-locked host memory. Copies between it and the queue's device run at the bus's full speed.
class HostBuffer {
 public:
  HostBuffer(const Queue& queue, int64_t bytes)
      : handle_(detail::get<temper_host_buffer*>(temper_host_buffer_create, queue.handle(), bytes)),
        size_(bytes) {}

  std::span<std::byte> bytes() const {
    return {static_cast<std::byte*>(detail::get<void*>(temper_host_buffer_data, handle())),
            static_cast<size_t>(size_)};
  }
  temper_host_buffer* handle() const { return handle_.get(); }

 private:
  std::unique_ptr<temper_host_buffer, detail::Release> handle_;
  int64_t size_;
};

}  // namespace temper
