#pragma once

#include "dispatch/queue.hpp"
#include "routines/call_options.hpp"
#include "routines/work.hpp"

namespace temper::impl {

/// Lowers the work to problems and enqueues them, after and before the events of the options.
void run(Queue& queue, Work work, const CallOptions& options);

}  // namespace temper::impl
