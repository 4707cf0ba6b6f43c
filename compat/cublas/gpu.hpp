#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "compat/cublas/advantage.hpp"

namespace temper::cublas_face {

/// What all calls in one CUDA context share. Hold the mutex for all but `is_measured`.
class Gpu {
 public:
  /// As large as the workspace that NVIDIA advises for Hopper, so that most programs' can serve.
  static constexpr int64_t kScratchBytes = int64_t{32} << 20;

  /// That of the calling thread's context; null if it has none.
  static std::shared_ptr<Gpu> current();

  Gpu();

  bool is_measured() const { return is_measured_; }
  std::mutex& mutex() { return mutex_; }

  /// Opens it at first use.
  Queue& queue();
  const std::string& id() const { return id_; }

  /// Whether the same work has come lately. Choosing a kernel pays only for work that repeats.
  bool has_seen(const Work& work);

  /// A failure may take long to find each time, so Temper is tried ever more rarely after one.
  bool is_resting() {
    return std::exchange(calls_to_rest_, std::max<int64_t>(calls_to_rest_ - 1, 0)) > 0;
  }
  void note_failure();
  void note_success() { latest_rest_ = 0; }

  /// Memory that the device writes a result to and the host reads. Give it back afterwards.
  HostBuffer take_result_buffer();
  void give_back(HostBuffer buffer) { result_buffers_.push_back(std::move(buffer)); }

 private:
  bool is_measured_ = false;
  std::mutex mutex_;
  std::optional<Queue> queue_;
  std::string id_;
  std::array<uint64_t, 4096> seen_ = {};  ///< Hashes.
  int64_t calls_to_rest_ = 0;
  int64_t latest_rest_ = 0;
  std::vector<HostBuffer> result_buffers_;
};

}  // namespace temper::cublas_face
