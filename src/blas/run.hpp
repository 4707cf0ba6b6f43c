#pragma once

#include "blas/call_options.hpp"
#include "blas/work.hpp"
#include "dispatch/queue.hpp"

namespace temper::impl {

/// Lowers the work to problems and enqueues them, after and before the events of the options.
void run(Queue& queue, Work work, const CallOptions& options);

}  // namespace temper::impl
