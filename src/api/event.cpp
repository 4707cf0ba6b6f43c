#include "api/boundary.hpp"
#include "api/handles.hpp"
#include "device/cuda/backend.hpp"
#include "device/opencl/backend.hpp"

using namespace temper::impl;
using namespace temper::impl::api;

namespace {

Event& event_to_query(const temper_event* handle) {
  Event& event = *required(handle, "the event").event;
  begin_driver_use();
  return event;
}

}  // namespace

temper_status temper_event_from_opencl(_cl_event* native, temper_event** event) {
  return create(event, "event", [&] { return opencl::borrow_event(native); });
}

temper_status temper_event_from_cuda(CUevent_st* native, temper_event** event) {
  return create(event, "event", [&] { return cuda::borrow_event(native); });
}

void temper_event_release(temper_event* event) { release(event); }

temper_status temper_event_wait(const temper_event* event) {
  return guarded([&] { event_to_query(event).wait(); });
}

temper_status temper_event_is_complete(const temper_event* event, int* complete) {
  return guarded(
      [&] { required(complete, "complete") = event_to_query(event).is_complete() ? 1 : 0; });
}

temper_status temper_event_native(const temper_event* event, void** native) {
  return guarded(
      [&] { required(native, "native") = required(event, "the event").event->native(); });
}
