#pragma once

#include "blas/call_options.hpp"
#include "core/view.hpp"
#include "dispatch/queue.hpp"

namespace temper::impl {

/// c = alpha * a * b + beta * c, for each matrix of c's batch. An input with a batch of one serves
/// them all. With alpha 0 the inputs do not affect the result; with beta 0, c is not read.
void gemm(Queue& queue, const Scalar& alpha, const View& a, const View& b, const Scalar& beta,
          const View& c, const CallOptions& options = {});

}  // namespace temper::impl
