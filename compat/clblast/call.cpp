#include "compat/clblast/call.hpp"
#include "compat/clblast/opencl.hpp"

namespace temper::clblast_face {

ClblastCall::ClblastCall(Type type, cl_command_queue* queue, cl_event* event)
    : Operands(type),
      shared_(shared_queue(queue != nullptr ? *queue : nullptr)),
      event_(event),
      options_{.completion = event != nullptr ? &completion_ : nullptr} {
  require(shared_->has_fp64 || (type != Type::f64 && type != Type::c64),
          StatusCode::kNoDoublePrecision);
}

ClblastCall::~ClblastCall() = default;

Queue& ClblastCall::queue_for_product() const {
  return may_be_timed() ? *shared_->queue_without_scratch : queue();
}

void ClblastCall::skip() const { scal(queue(), 1, vector(kX, 0, {}), options_); }

void ClblastCall::deliver_event() const {
  if (event_ == nullptr) return;
  const auto native = static_cast<cl_event>(completion_.native());
  check(opencl().clRetainEvent(native));
  *event_ = native;
}

}  // namespace temper::clblast_face
