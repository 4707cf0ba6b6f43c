#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "core/device_info.hpp"
#include "core/error.hpp"
#include "core/inline_vector.hpp"
#include "core/kernel.hpp"
#include "core/view.hpp"

namespace temper::impl {

/// A compiled kernel, loaded on one Device.
class Kernel {
 public:
  virtual ~Kernel() = default;

  // As the driver compiled it, where it says.
  int64_t largest_group = INT64_MAX;
  int64_t spilled_bytes = 0;  ///< Of each work-item: what does not fit in its registers.
};

/// A kernel takes one struct of 64-bit words, then its buffers, then any tensor maps.
struct KernelArguments {
  static constexpr size_t kMostBuffers = 16;

  InlineVector<int64_t, 256> words;
  InlineVector<void*, kMostBuffers> buffers;    ///< Null where unused.
  InlineVector<int64_t, kMostBuffers> offsets;  ///< Of each operand in its buffer, in elements.
  std::span<const TensorMap> tensor_maps;
};

/// A point in a Stream, or a caller's event.
class Event {
 public:
  virtual ~Event() = default;
  virtual Backend backend() const = 0;
  virtual void* native() const = 0;
  virtual bool is_complete() const = 0;
  virtual void wait() const = 0;
};

/// An OpenCL command queue or a CUDA stream. What is enqueued here runs in order, even on an
/// out-of-order queue. Only `read`, `write` and `finish` wait for the device, and only they may be
/// called without the Queue's lock, so that no other thread's call waits with them.
class Stream {
 public:
  virtual ~Stream() = default;
  virtual void* native() const = 0;

  virtual void launch(const Kernel& kernel, int64_t groups, const KernelArguments& arguments) = 0;

  /// Makes this stand for another of the caller's streams, in the same context.
  virtual void redirect(void* /*native*/) { reject("only a queue of CUDA can change its stream"); }

  /// Tells apart the streams that this has stood for.
  virtual uintptr_t identity() const { return 0; }

  /// Not 0 while the stream's work goes into a graph, and then different for each graph.
  virtual uint64_t capture() const { return 0; }

  /// Holds on to the object for as long as the graph that is being captured, or a copy, can run.
  virtual void keep_with_graph(const std::shared_ptr<void>& /*object*/) {}

  /// Hands what was enqueued to the driver, so that it does not join later launches in one job.
  virtual void submit() {}

  /// Enqueues a copy to the start of `memory`. The caller may reuse `bytes` at once.
  virtual void upload(const Memory& memory, std::span<const std::byte> bytes) = 0;

  /// Rejects an event of this back end that the stream cannot wait for.
  virtual void require_reachable(const Event& /*event*/) const {}

  /// Holds back what is enqueued next until the event completes.
  virtual void wait_for(const Event& event) = 0;

  /// Begins a call. If it will end with `record`, that may give the event of the call's last
  /// kernel, whose profiling times are those of real work.
  virtual void begin_call(bool /*will_record*/) {}

  /// An event that completes after all that was enqueued or waited for so far.
  virtual std::unique_ptr<Event> record() = 0;

  virtual void write(const Memory& memory, int64_t byte_offset,
                     std::span<const std::byte> bytes) = 0;
  virtual void read(const Memory& memory, int64_t byte_offset, std::span<std::byte> bytes) = 0;
  virtual void finish() = 0;

  /// The seconds that the device takes for what `enqueue` enqueues. The work starts once all of it
  /// is queued, so that the host's pace does not count, or else after kLongestHold, since
  /// `enqueue` may itself wait for the device. The stream must be idle.
  virtual double time_on_device(const std::function<void()>& enqueue) = 0;

 protected:
  static constexpr std::chrono::milliseconds kLongestHold{100};
};

}  // namespace temper::impl
