#include "queues.hpp"

#include <algorithm>
#include <atomic>
#include <list>
#include <map>

#include "cuda_driver.hpp"
#include "gil.hpp"

namespace temper::python {
namespace {

// The GIL guards the collections here. They are never destroyed, because at exit the drivers may be
// gone first.

constexpr size_t kMostBorrowedQueues = 32;

template <typename Open>
SharedQueue open_without_gil(const Open& open) {
  auto queue = std::make_unique<Queue>(without_gil(open));
  // CUDA waits for the device before it frees scratch memory.
  return {queue.release(), [](Queue* unused) {
            const GilRelease unlocked;
            delete unused;
          }};
}

struct Key {
  intptr_t handle;
  int cuda_device = -1;
  uint64_t thread = 0;
  bool operator==(const Key&) const = default;
};

struct Borrowed {
  Key key;
  nb::object owner;
  SharedQueue queue;
};

template <typename Open>
SharedQueue borrowed_queue(const Key& key, nb::handle owner, const Open& open) {
  static auto& latest_first = *new std::list<Borrowed>;
  if (const auto found = std::ranges::find(latest_first, key, &Borrowed::key);
      found != latest_first.end()) {
    latest_first.splice(latest_first.begin(), latest_first, found);
    return found->queue;
  }

  SharedQueue queue = open_without_gil(open);
  latest_first.push_front({key, nb::borrow(owner), queue});
  // Other threads run while a queue is released, so it leaves the list first.
  std::list<Borrowed> dropped;
  if (latest_first.size() > kMostBorrowedQueues) {
    dropped.splice(dropped.end(), latest_first, std::prev(latest_first.end()));
  }
  return queue;
}

/// Unlike the system's, it is never given to a later thread.
uint64_t thread_number() {
  static std::atomic<uint64_t> count = 0;
  thread_local const uint64_t number = ++count;
  return number;
}

}  // namespace

SharedQueue own_queue(const std::string& device) {
  static auto& by_name = *new std::map<std::string, SharedQueue>;
  if (const auto found = by_name.find(device); found != by_name.end()) return found->second;
  const SharedQueue queue = open_without_gil([&] { return Queue(device); });
  return by_name.try_emplace(device, queue).first->second;
}

SharedQueue opencl_queue(intptr_t command_queue) {
  return borrowed_queue({command_queue}, {}, [&] {
    return Queue::from_opencl(reinterpret_cast<_cl_command_queue*>(command_queue));
  });
}

SharedQueue cuda_queue(int device, intptr_t stream, nb::handle owner) {
  const Key key = {stream, device, stream == kPerThreadStream ? thread_number() : 0};
  return borrowed_queue(key, owner, [&] {
    // A default stream is that of the current context, which need not be the arrays' device's.
    const PrimaryContext current(device);
    return Queue::from_cuda(reinterpret_cast<CUstream_st*>(stream));
  });
}

}  // namespace temper::python
