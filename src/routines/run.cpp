#include "routines/run.hpp"

#include "core/error.hpp"

namespace temper::impl {
namespace {

void require_reachable_events(Queue& queue, const CallOptions& options) {
  const Backend backend = queue.target().device.backend();
  for (const Event* event : options.wait_for) {
    if (event->backend() != backend) {
      reject("an event to wait for is of {}, but the queue is of {}", name_of(event->backend()),
             name_of(backend));
    }
    queue.stream().require_reachable(*event);
  }
}

/// All is built before anything is enqueued, even a wait, so that a failure changes nothing.
void begin(Queue& queue, const CallOptions& options) {
  queue.stream().begin_call(/*will_record=*/options.completion != nullptr);
  for (const Event* event : options.wait_for) queue.stream().wait_for(*event);
}

void end(Queue& queue, const CallOptions& options) {
  if (options.completion != nullptr) *options.completion = queue.stream().record();
}

template <typename ForEach>
void build_and_launch(Queue& queue, const CallOptions& options, const ForEach& for_each) {
  bool is_ready = true;
  for_each(
      [&](const Call& step) {
        try {
          queue.reserve(queue.executable_for(step.problem, queue.call_mode()));
        } catch (const NotReady&) {
          is_ready = false;  // The other steps can be prepared meanwhile.
        }
      },
      false);
  if (!is_ready) throw NotReady();
  begin(queue, options);
  if (queue.call_mode() == CallMode::prepares) return;
  for_each(
      [&](const Call& step) {
        queue.launch(queue.executable_for(step.problem, CallMode::waits), step.arguments);
      },
      true);
}

}  // namespace

void run_steps(Queue& queue, const CallOptions& options,
               const std::function<void(const Steps::Visit&, bool)>& for_each) {
  require_reachable_events(queue, options);
  const auto lock = queue.lock();
  build_and_launch(queue, options, for_each);
  end(queue, options);
}

void run(Queue& queue, const Call& call, const CallOptions& options) {
  require_reachable_events(queue, options);
  const auto lock = queue.lock();
  const int64_t limit = queue.target().scratch_limit;
  if (changes_nothing(call)) {
    begin(queue, options);
  } else if (!has_steps(call.problem, limit)) {
    const Executable& executable = queue.executable_for(call.problem, queue.call_mode());
    if (!options.wait_for.empty()) queue.reserve(executable);
    begin(queue, options);
    if (queue.call_mode() != CallMode::prepares) queue.launch(executable, call.arguments);
  } else {
    build_and_launch(queue, options, [&](const Steps::Visit& visit, bool /*launches*/) {
      for_each_step(
          call, limit, [&] { return queue.scratch(); }, visit);
    });
  }
  end(queue, options);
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
