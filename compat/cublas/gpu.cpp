#include "compat/cublas/gpu.hpp"

#include <algorithm>
#include <complex>
#include <utility>

#include "compat/common/queue_registry.hpp"
#include "compat/cublas/library.hpp"

namespace temper::cublas_face {

std::shared_ptr<Gpu> Gpu::current() {
  const Driver& cu = driver();
  void* context = nullptr;
  uint64_t id = 0;  // Unlike the handle, it changes when the program resets the device.
  if (!cu.is_complete() || cu.cuCtxGetCurrent(&context) != kSuccess || context == nullptr ||
      cu.cuCtxGetId(context, &id) != kSuccess) {
    return nullptr;
  }
  // A context that has been destroyed took its memory and kernels along, so none is released.
  return compat::QueueRegistry<uint64_t, Gpu>::instance().find_or_open(
      id, [] { return std::make_shared<Gpu>(); }, [](const auto&... /*entry*/) { return true; });
}

Gpu::Gpu() {
  std::array<char, 256> name = {};
  int device = 0;
  is_measured_ = driver().cuCtxGetDevice(&device) == kSuccess &&
                 driver().cuDeviceGetName(name.data(), name.size() - 1, device) == kSuccess &&
                 is_measured_gpu(name.data());
}

Queue& Gpu::queue() {
  if (queue_) return *queue_;
  Queue opened = Queue::from_cuda(nullptr);
  opened.set_scratch_limit(kScratchBytes);
  id_ = opened.device().id;
  return queue_.emplace(std::move(opened));
}

bool Gpu::has_seen(const Work& work) {
  auto hash = static_cast<uint64_t>(work.routine) + 1;
  for (const int64_t size : {work.m, work.n, work.k, work.batch}) {
    hash = (hash ^ static_cast<uint64_t>(size)) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  // Either of two places may hold it, so that two sizes of one program rarely displace each other.
  uint64_t& first = seen_[hash % seen_.size()];
  uint64_t& second = seen_[hash % seen_.size() ^ 1];
  if (first == hash || second == hash) return true;
  second = std::exchange(first, hash);
  return false;
}

void Gpu::note_failure() {
  constexpr int64_t kLongestRest = int64_t{1} << 20;
  calls_to_rest_ = latest_rest_ = std::clamp<int64_t>(4 * latest_rest_, 16, kLongestRest);
}

HostBuffer Gpu::take_result_buffer() {
  if (result_buffers_.empty()) return {queue(), sizeof(std::complex<double>)};
  HostBuffer buffer = std::move(result_buffers_.back());
  result_buffers_.pop_back();
  return buffer;
}

}  // namespace temper::cublas_face
