#include "api/arguments.hpp"
#include "api/boundary.hpp"
#include "blas/gemm.hpp"

using namespace temper::impl;
using namespace temper::impl::api;

temper_status temper_gemm(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                          const temper_view* b, const temper_scalar* beta, const temper_view* c,
                          const temper_options* options) {
  return guarded([&] {
    Queue& on = required(queue, "the queue").queue;
    OptionsArgument call(options, *queue);
    gemm(on, ScalarArgument(alpha, on, "alpha").get(), view_of(a, on, "A"), view_of(b, on, "B"),
         ScalarArgument(beta, on, "beta").get(), view_of(c, on, "C"), call.get());
    call.deliver_completion();
  });
}
