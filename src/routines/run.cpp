#include "routines/run.hpp"

#include <unordered_set>

#include "core/error.hpp"
#include "dispatch/race.hpp"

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

/// Whether all steps are ready.
template <typename ForEach>
bool build(Queue& queue, CallMode mode, const ForEach& for_each) {
  bool is_ready = true;
  const auto build_step = [&](const Call& step) {
    try {
      queue.reserve(queue.executable_for(step.problem, mode));
    } catch (const NotReady&) {
      is_ready = false;  // The other steps can be prepared meanwhile.
    }
  };
  for_each(std::cref(build_step), false);
  return is_ready;
}

/// A factorisation has dozens of kernels. If one is missing, all are compiled side by side.
template <typename ForEach>
bool build_many(Queue& queue, const ForEach& for_each) {
  std::unordered_set<KernelSpec, KernelSpecHash> begun;
  bool is_ready = true;
  const auto build_step = [&](const Call& step) {
    try {
      if (is_ready) return queue.reserve(queue.executable_for(step.problem, CallMode::if_ready));
    } catch (const NotReady&) {
      is_ready = false;
    }
    for (const Launch& launch :
         choose(step.problem, queue.target(), queue.database()).plan.launches) {
      const auto [spec, is_new] = begun.insert(spec_of(launch));
      if (is_new) queue.compile_beside(*spec);
    }
  };
  for_each(std::cref(build_step), false);
  return is_ready;
}

template <typename ForEach>
void build_and_launch(Queue& queue, const CallOptions& options, const ForEach& for_each,
                      bool has_many_kernels = false) {
  const bool shares_compiles =
      has_many_kernels && queue.call_mode() == CallMode::waits && !races_are_on();
  const bool is_built = shares_compiles && build_many(queue, for_each);
  if (!is_built && !build(queue, queue.call_mode(), for_each)) throw NotReady();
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
    const auto for_each = [&](const Steps::Visit& visit, bool /*launches*/) {
      for_each_step(
          call, limit, [&] { return queue.scratch(); }, visit);
    };
    build_and_launch(queue, options, for_each, call.problem.as<Factorization>() != nullptr);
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
