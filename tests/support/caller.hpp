#pragma once

#include <temper/temper.hpp>

#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <vector>

namespace temper::testing {

/// A program that uses a driver directly: it has a context, a queue, memory and events of its own.
class Caller {
 public:
  /// Work that is under way until `finish` is called.
  struct Pending {
    Event event;
    std::function<void()> finish;
  };

  virtual ~Caller() = default;

  virtual Queue borrowed_queue() = 0;
  virtual void* native_queue() const = 0;

  /// Memory that holds the values and lasts as long as the caller.
  virtual Memory upload(const std::vector<float>& values) = 0;
  /// The memory from an element on, as a sub-buffer or a pointer. The offset is a multiple of 1024.
  virtual Memory tail(const View& whole, int64_t offset, int64_t size) = 0;
  /// The first values of the view's memory. Waits for nothing else, and not for the queue.
  virtual std::vector<float> peek(const View& view, size_t size) = 0;

  /// Runs outside the queue.
  virtual Pending start_work() = 0;
  /// Holds back all that is enqueued from now on.
  virtual void block_queue_until(const Event& event) = 0;
  /// Enqueues a kernel that does nothing, with arguments like those of Temper's kernels.
  virtual void launch_empty_kernel() = 0;
  virtual void finish() = 0;
};

/// In a context of all the devices with these numbers, with its queue on the last.
std::unique_ptr<Caller> opencl_caller(const std::vector<int>& devices, bool out_of_order = false);

enum class CudaStream { own, legacy_default };
std::unique_ptr<Caller> cuda_caller(int device, CudaStream stream = CudaStream::own);

/// N of "opencl:N" or "cuda:N".
int number_of(const std::string& device_id);

std::unique_ptr<Caller> caller_on(const std::string& device_id);

/// A caller's event that stays incomplete until opened. It opens by itself after a time, so that a
/// call that wrongly waits for it makes a test fail, not hang.
class Gate {
 public:
  Gate(Caller& caller, std::chrono::seconds patience);
  ~Gate() { open(); }

  const Event& event() const { return pending_.event; }

  /// False if it had to open by itself.
  bool open();

 private:
  Caller::Pending pending_;
  std::promise<void> request_;
  std::future<bool> opened_on_request_;
};

}  // namespace temper::testing
