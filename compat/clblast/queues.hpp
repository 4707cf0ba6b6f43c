#pragma once

#include <CL/cl.h>

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <temper/temper.hpp>

// CLBlast has no handle, so Temper's queues are found by the caller's cl_command_queue.
namespace temper::clblast_face {

/// What all calls on one cl_command_queue share.
struct SharedQueue {
  explicit SharedQueue(cl_command_queue native);

  Queue queue;
  /// Only where the queue profiles. Without scratch memory, a product is one kernel.
  std::optional<Queue> queue_without_scratch;
  bool has_fp64;
  std::string device_id;
  std::mutex index_mutex;
  std::optional<Buffer> wide_index;  ///< Where Temper's 64-bit index waits to be narrowed.
};

/// A queue that is new here also makes this let go of those that the caller has released.
std::shared_ptr<SharedQueue> shared_queue(cl_command_queue native);

/// Calls that are under way keep theirs until they return.
void forget_all_queues();

}  // namespace temper::clblast_face
