#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <mutex>
#include <optional>

#include "compat/blas/transfer.hpp"

namespace temper::system_blas {

/// Enqueues a routine on the views of its operands.
using Routine = std::function<void(Queue&, std::span<const View>)>;

/// The process's one device, with what calls reuse. Hold its mutex to use all but `info`.
class Device {
 public:
  /// Opens it at first use. Throws TEMPER_NO_DEVICE if there is none that this process can use.
  static Device& shared();
  static bool is_open();

  /// In a forked child, or while the process ends, a driver's threads may be gone.
  static bool is_risky();

  const DeviceInfo& info() const { return info_; }
  std::mutex& mutex() { return mutex_; }
  Queue& queue() { return queue_; }
  Transfer& transfer() { return transfer_; }

  /// For copies that overlap the work of the first.
  Queue& copy_queue();

  static constexpr size_t kBuffers = 3;

  /// One of the pooled buffers, grown to at least this size. It keeps its content only if it was.
  Buffer& buffer(size_t index, int64_t bytes);

  /// If it does not, `require_ready` and `run` throw TEMPER_NOT_READY while kernels are compiled.
  void set_waits_for_kernels(bool waits) { waits_for_kernels_ = waits; }

  /// Tries the routine on operands that have not been copied, and launches nothing.
  void require_ready(const std::function<void(Queue&)>& routine);

  /// Copies the inputs, runs the routine, and copies the outputs back.
  void run(std::span<const Operand> operands, const Routine& routine);

  /// After a failure, work that is still queued may write to the pooled buffers.
  void drop_buffers() { buffers_ = {}; }

  /// From now on `shared` throws.
  void give_up() { has_failed_ = true; }

 private:
  Device();

  Queue queue_;
  DeviceInfo info_;
  std::optional<Queue> copy_queue_;
  std::array<std::optional<Buffer>, kBuffers> buffers_;
  Transfer transfer_;
  std::mutex mutex_;
  bool waits_for_kernels_ = true;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace temper::system_blas
