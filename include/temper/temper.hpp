// Temper's C++ interface: inline code over <temper/temper.h>. docs/api.md is its manual.
#pragma once

#include <temper/temper.h>

#include <array>
#include <complex>
#include <concepts>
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
};

enum class MathMode {
  of_queue = TEMPER_MATH_OF_QUEUE,
  standard = TEMPER_MATH_DEFAULT,
  tf32 = TEMPER_MATH_TF32,
  split = TEMPER_MATH_SPLIT,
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
  void operator()(temper_event* event) const { temper_event_release(event); }
};

constexpr Type type_of(const float*) { return Type::f32; }
constexpr Type type_of(const double*) { return Type::f64; }
constexpr Type type_of(const std::complex<float>*) { return Type::c32; }
constexpr Type type_of(const std::complex<double>*) { return Type::c64; }
constexpr Type type_of(const int8_t*) { return Type::i8; }
constexpr Type type_of(const int32_t*) { return Type::i32; }

inline int64_t bytes_of(Type type, int64_t count) {
  constexpr int64_t kSizes[] = {0, 2, 2, 4, 8, 8, 16, 1, 4};
  int64_t bytes = 0;
  if (__builtin_mul_overflow(count, kSizes[static_cast<int>(type)], &bytes)) {
    throw Error(TEMPER_INVALID_ARGUMENT, std::to_string(count) + " elements overflow 64 bits");
  }
  return bytes;
}

}  // namespace detail

using DeviceInfo = temper_device_info;

inline std::vector<DeviceInfo> devices() {
  std::vector all(detail::get<size_t>(temper_device_count), detail::blank<DeviceInfo>());
  for (size_t i = 0; i < all.size(); ++i) detail::check(temper_device_at(i, &all[i]));
  return all;
}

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

/// A matrix, or a batch of them, in memory that it does not own. Its members are temper_view's.
struct View : temper_view {};

/// Typed device memory to make views of: a Buffer, a cl_mem or a CUDA pointer.
class Memory {
 public:
  Memory(const Buffer& buffer) : Memory(TEMPER_MEMORY_BUFFER, buffer.handle(), buffer.type(), 0) {}
  Memory(Buffer&&) = delete;  // Its views would dangle.

  static Memory from_opencl(_cl_mem* memory, Type type) {
    return {TEMPER_MEMORY_OPENCL, memory, type, 0};
  }
  /// `size` elements follow the pointer.
  static Memory from_cuda(const void* pointer, Type type, int64_t size) {
    return {TEMPER_MEMORY_CUDA, const_cast<void*>(pointer), type, detail::bytes_of(type, size)};
  }

 private:
  friend View strided(Memory memory, int64_t rows, int64_t cols, int64_t row_stride,
                      int64_t col_stride, int64_t offset);

  Memory(temper_memory_kind kind, void* handle, Type type, int64_t bytes) {
    view_.memory_kind = kind;
    view_.memory = handle;
    view_.type = static_cast<temper_type>(type);
    view_.memory_bytes = bytes;
  }

  View view_ = detail::blank<View>();
};

/// Element (i, j) is at offset + i * row_stride + j * col_stride.
inline View strided(Memory memory, int64_t rows, int64_t cols, int64_t row_stride,
                    int64_t col_stride, int64_t offset = 0) {
  View view = memory.view_;
  view.rows = rows;
  view.cols = cols;
  view.row_stride = row_stride;
  view.col_stride = col_stride;
  view.offset = offset;
  return view;
}

namespace detail {

inline int64_t leading_dimension(int64_t given, int64_t least) {
  if (given >= least) return given;
  throw Error(TEMPER_INVALID_ARGUMENT, "the leading dimension is " + std::to_string(given) +
                                           "; it must be at least " + std::to_string(least));
}

}  // namespace detail

inline View column_major(Memory memory, int64_t rows, int64_t cols, int64_t leading_dimension,
                         int64_t offset = 0) {
  return strided(memory, rows, cols, 1, detail::leading_dimension(leading_dimension, rows), offset);
}
inline View column_major(Memory memory, int64_t rows, int64_t cols) {
  return strided(memory, rows, cols, 1, rows);
}

inline View row_major(Memory memory, int64_t rows, int64_t cols, int64_t leading_dimension,
                      int64_t offset = 0) {
  return strided(memory, rows, cols, detail::leading_dimension(leading_dimension, cols), 1, offset);
}
inline View row_major(Memory memory, int64_t rows, int64_t cols) {
  return strided(memory, rows, cols, cols, 1);
}

inline View transposed(View view) {
  std::swap(view.rows, view.cols);
  std::swap(view.row_stride, view.col_stride);
  return view;
}

inline View conjugated(View view) {
  view.conjugated = view.conjugated == 0 ? 1 : 0;
  return view;
}

inline View conjugate_transposed(const View& view) { return conjugated(transposed(view)); }

/// `count` matrices like this one, each `stride` elements after the one before.
inline View batched(View view, int64_t count, int64_t stride) {
  view.batch_kind = TEMPER_BATCH_STRIDED;
  view.batch = count;
  view.batch_stride = stride;
  return view;
}

/// A matrix like this one at each of the offsets from it. The view does not copy them.
inline View batched(View view, std::span<const int64_t> offsets) {
  view.batch_kind = TEMPER_BATCH_OFFSETS;
  view.batch = std::ssize(offsets);
  view.batch_offsets = offsets.data();
  return view;
}

/// Alpha or beta. It refers to a view or an array that it is given, and does not copy it.
class Scalar {
 public:
  Scalar(double value) { scalar_.real = value; }

  template <std::floating_point Real>
  Scalar(std::complex<Real> value) {
    scalar_.real = value.real();
    scalar_.imag = value.imag();
  }

  /// A 1x1 view, or a strided batch of them, read when the call runs.
  static Scalar on_device(const View& view) {
    Scalar scalar = 0;
    scalar.scalar_.on_device = &view;
    return scalar;
  }

  /// One value for each matrix of the batch.
  static Scalar per_matrix(std::span<const std::complex<double>> values) {
    Scalar scalar = 0;
    static constexpr double kNone = 0;  // An empty array is still an array, and not the value 0.
    scalar.scalar_.per_matrix =
        values.empty() ? &kNone : reinterpret_cast<const double*>(values.data());
    scalar.scalar_.per_matrix_count = std::ssize(values);
    return scalar;
  }

  const temper_scalar* handle() const { return &scalar_; }

 private:
  temper_scalar scalar_ = detail::blank<temper_scalar>();
};

struct Options {
  MathMode math_mode = MathMode::of_queue;
  std::span<const Event> wait_for = {};  ///< The work starts after these.
  Event* completion = nullptr;           ///< Receives an event that covers all the work.
};

namespace detail {

/// Calls a routine of the C interface, whose last argument is its options.
template <typename Function, typename... Args>
void call(Function* routine, const Options& options, Args... args) {
  // Room for the usual few events, so that a call need not allocate.
  std::array<const temper_event*, 8> few = {};
  const size_t count = options.wait_for.size();
  std::vector<const temper_event*> many(count > few.size() ? count : 0);
  const temper_event** wait_for = many.empty() ? few.data() : many.data();
  for (size_t i = 0; i < count; ++i) wait_for[i] = options.wait_for[i].handle();
  temper_event* completion = nullptr;

  auto plain = blank<temper_options>();
  plain.math_mode = static_cast<int64_t>(options.math_mode);
  plain.wait_for = wait_for;
  plain.wait_count = count;
  plain.completion = options.completion != nullptr ? &completion : nullptr;
  check(routine(args..., &plain));
  if (options.completion != nullptr) *options.completion = Event(completion);
}

}  // namespace detail

/// c = alpha * a * b + beta * c, for each matrix of c. An input without a batch serves them all.
inline void gemm(Queue& queue, const Scalar& alpha, const View& a, const View& b,
                 const Scalar& beta, const View& c, const Options& options = {}) {
  detail::call(temper_gemm, options, queue.handle(), alpha.handle(), &a, &b, beta.handle(), &c);
}

}  // namespace temper
