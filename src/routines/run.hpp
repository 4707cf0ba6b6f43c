#pragma once

#include <memory>
#include <span>

#include "dispatch/queue.hpp"
#include "routines/steps.hpp"

namespace temper::impl {

struct CallOptions {
  MathMode mode = MathMode::standard;
  std::span<const Event* const> wait_for;
  std::unique_ptr<Event>* completion = nullptr;  ///< Receives an event that covers all the work.
};

/// Enqueues steps as one call. `for_each` shows them to its first argument twice: to be built, and
/// then, with its second set, to be launched.
void run_steps(Queue& queue, const CallOptions& options,
               const std::function<void(const Steps::Visit&, bool)>& for_each);

/// Enqueues a call that has its problem, after and before the events of the options.
void run(Queue& queue, const Call& call, const CallOptions& options = {});

/// Checks the call's arguments, lowers it and runs it. An error starts with the routine's name.
void call_routine(Queue& queue, const Routine& routine, Call& call, const CallOptions& options = {},
                  const Window& window = {});

}  // namespace temper::impl
