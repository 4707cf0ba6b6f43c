#include "compat/clblast/queues.hpp"

#include <cstdlib>

#include "compat/clblast/log.hpp"
#include "compat/clblast/opencl.hpp"
#include "compat/clblast/refusal.hpp"
#include "compat/common/queue_registry.hpp"

namespace temper::clblast_face {
namespace {

/// An entry retains its queue, so the driver cannot give that address to another.
using Registry = compat::QueueRegistry<cl_command_queue, SharedQueue>;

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
bool keep(cl_command_queue native, Registry::Entry& entry) try {
  constexpr int64_t kArrivalsUntilIdle = 2;
  const cl_uint own_references = entry.shared->queue_without_scratch ? 2 : 1;
  if (reference_count(native) == own_references) return false;
  if (entry.arrivals_while_idle == kArrivalsUntilIdle) {
    entry.shared = std::make_shared<SharedQueue>(native);
  }
  return true;
} catch (...) {
  return false;  // One lost device must not fail the calls on all others.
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
  const auto open = [&] {
    require(native != nullptr && reference_count(native) > 0, StatusCode::kInvalidCommandQueue);
    if (std::getenv("CLBLAST_BUILD_OPTIONS") != nullptr) {
      log_debug("CLBLAST_BUILD_OPTIONS is ignored: it is meant for CLBlast's kernels");
    }
    return std::make_shared<SharedQueue>(native);
  };
  return Registry::instance().find_or_open(native, open, keep);
}

void forget_all_queues() { Registry::instance().clear(); }

}  // namespace temper::clblast_face
