#include "routines/run.hpp"

#include "core/error.hpp"
#include "routines/steps.hpp"

namespace temper::impl {

void run(Queue& queue, const Call& call, const CallOptions& options) {
  const Backend backend = queue.target().device.backend();
  for (const Event* event : options.wait_for) {
    if (event->backend() != backend) {
      reject("an event to wait for is of {}, but the queue is of {}", name_of(event->backend()),
             name_of(backend));
    }
    queue.stream().require_reachable(*event);
  }
  const auto begin = [&] {
    queue.stream().begin_call(/*will_record=*/options.completion != nullptr);
    for (const Event* event : options.wait_for) queue.stream().wait_for(*event);
  };

  // All is built before anything is enqueued, even a wait, so that a failure changes nothing.
  const auto lock = queue.lock();
  const int64_t limit = queue.target().scratch_limit;
  if (changes_nothing(call)) {
    begin();
  } else if (!has_steps(call.problem, limit)) {
    const Executable& executable = queue.executable_for(call.problem);
    begin();
    queue.launch(executable, call.arguments);
  } else {
    const auto scratch = [&] { return queue.scratch(); };
    for_each_step(call, limit, scratch,
                  [&](const Call& step) { queue.executable_for(step.problem); });
    begin();
    for_each_step(call, limit, scratch, [&](const Call& step) {
      queue.launch(queue.executable_for(step.problem), step.arguments);
    });
  }
  if (options.completion != nullptr) *options.completion = queue.stream().record();
}

void call_routine(Queue& queue, const Routine& routine, Call& call, const CallOptions& options,
                  const Window& window) try {
  check_call(routine, call.arguments, window);
  lower(routine, call, options.mode, window);
  run(queue, call, options);
} catch (const Error& error) {
  fail(error.kind(), "{}: {}", routine.name, error.what());
}

}  // namespace temper::impl
