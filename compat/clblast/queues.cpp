#include "compat/clblast/queues.hpp"

#include <cstdlib>
#include <unordered_map>
#include <vector>

#include "compat/clblast/log.hpp"
#include "compat/clblast/opencl.hpp"
#include "compat/clblast/refusal.hpp"

namespace temper::clblast_face {
namespace {

struct Entry {
  std::shared_ptr<SharedQueue> shared;
  int64_t arrivals_while_idle = 0;
};

/// An entry retains its queue, so the driver cannot give that address to another.
struct Registry {
  std::mutex mutex;
  std::unordered_map<cl_command_queue, Entry> entries;
};

/// Never destroyed, because at exit the driver may be gone first.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

cl_uint reference_count(cl_command_queue native) {
  cl_uint count = 0;
  check(opencl().clGetCommandQueueInfo(native, CL_QUEUE_REFERENCE_COUNT, sizeof count, &count,
                                       nullptr));
  return count;
}

/// False once the entry alone keeps its queue alive, or the queue's driver fails.
///
/// Some drivers count a queue's events among its references, and Temper holds on to a few events.
/// So an entry that lies idle starts afresh, without them, and a later sweep sees the true count.
/// Removing it instead would make a program that takes turns among many queues miss on every call.
bool keep(cl_command_queue native, Entry& entry) try {
  constexpr int64_t kArrivalsUntilIdle = 2;
  const cl_uint own_references = entry.shared->queue_without_scratch ? 2 : 1;
  if (reference_count(native) == own_references) return false;
  if (++entry.arrivals_while_idle == kArrivalsUntilIdle) {
    entry.shared = std::make_shared<SharedQueue>(native);
  }
  return true;
} catch (...) {
  return false;  // One lost device must not fail the calls on all others.
}

void sweep(Registry& all, std::vector<std::shared_ptr<SharedQueue>>& discarded) {
  for (auto position = all.entries.begin(); position != all.entries.end();) {
    discarded.push_back(position->second.shared);
    position =
        keep(position->first, position->second) ? std::next(position) : all.entries.erase(position);
  }
}

}  // namespace

SharedQueue::SharedQueue(cl_command_queue native)
    : queue(Queue::from_opencl(native)),
      has_fp64(queue.device().has_fp64 != 0),
      device_id(queue.device().id) {
  cl_command_queue_properties properties = 0;
  check(opencl().clGetCommandQueueInfo(native, CL_QUEUE_PROPERTIES, sizeof properties, &properties,
                                       nullptr));
  if ((properties & CL_QUEUE_PROFILING_ENABLE) == 0) return;
  queue_without_scratch.emplace(Queue::from_opencl(native)).set_scratch_limit(0);
}

std::shared_ptr<SharedQueue> shared_queue(cl_command_queue native) {
  // Released after the lock, because a driver may then wait for the queue's work.
  std::vector<std::shared_ptr<SharedQueue>> discarded;
  Registry& all = registry();
  const std::lock_guard lock(all.mutex);
  if (const auto found = all.entries.find(native); found != all.entries.end()) {
    found->second.arrivals_while_idle = 0;
    return found->second.shared;
  }

  require(native != nullptr && reference_count(native) > 0, StatusCode::kInvalidCommandQueue);
  if (std::getenv("CLBLAST_BUILD_OPTIONS") != nullptr) {
    log_debug("CLBLAST_BUILD_OPTIONS is ignored: it is meant for CLBlast's kernels");
  }
  auto shared = std::make_shared<SharedQueue>(native);
  sweep(all, discarded);
  all.entries.emplace(native, Entry{shared});
  return shared;
}

void forget_all_queues() {
  std::unordered_map<cl_command_queue, Entry> discarded;
  const std::lock_guard lock(registry().mutex);
  discarded.swap(registry().entries);
}

}  // namespace temper::clblast_face
