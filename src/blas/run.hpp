#pragma once

#include "blas/call_options.hpp"
#include "core/view.hpp"
#include "dispatch/queue.hpp"

namespace temper::impl {

/// c = alpha * a * b + beta * c, on views that a routine has validated.
struct MatMul {
  Scalar alpha;
  View a;
  View b;
  Scalar beta;
  View c;
};

/// The problem that the call becomes.
Problem problem_of(MatMul call, MathMode mode);

/// Lowers the call to a Problem and enqueues it, after and before the events of the options.
void run(Queue& queue, MatMul call, const CallOptions& options);

}  // namespace temper::impl
