#pragma once

#include "compat/clblast/operands.hpp"
#include "compat/clblast/queues.hpp"
#include "compat/clblast/report.hpp"

namespace temper::clblast_face {

/// One call of a routine: its element type, its queue, and the event that it owes.
class ClblastCall : public Operands {
 public:
  ClblastCall(Type type, cl_command_queue* queue, cl_event* event);
  ClblastCall(const ClblastCall&) = delete;
  ClblastCall& operator=(const ClblastCall&) = delete;
  ~ClblastCall();

  SharedQueue& shared() const { return *shared_; }
  Queue& queue() const { return shared_->queue; }

  bool may_be_timed() const { return event_ != nullptr && shared_->queue_without_scratch; }

  /// An event can time only one kernel, and CLBlast's times a whole product. So a product that may
  /// be timed must not end in a kernel that merely adds partial sums.
  Queue& queue_for_product() const;

  /// For the last of Temper's routines that the call uses.
  const Options& options() const { return options_; }

  /// In place of a routine, where there is nothing to compute.
  void skip() const;

  void deliver_event() const;

 private:
  std::shared_ptr<SharedQueue> shared_;
  cl_event* event_;
  Event completion_;
  Options options_;
};

/// The frame of every routine on elements of the type T. `name` is as count_call takes it.
template <typename T, typename Body>
StatusCode run(const char* name, cl_command_queue* queue, cl_event* event,
               const Body& body) noexcept {
  return guarded([&] {
    ClblastCall call(type_of(T{}), queue, event);
    body(call);
    count_call(name, call.type(), call.shared().device_id);
    call.deliver_event();
  });
}

}  // namespace temper::clblast_face
