#include <temper/lapack.h>

#include "api/arguments.hpp"
#include "api/boundary.hpp"
#include "workload/recorder.hpp"

using namespace temper::impl;
using namespace temper::impl::api;

namespace {

/// `given` follows the routine's signature. `adjust` may edit the arguments before their checks.
template <typename Adjust>
void call(const Routine& routine, temper_queue* queue, const temper_options* options,
          std::initializer_list<const temper_view*> given, const Adjust& adjust) {
  Queue& on = required(queue, "the queue").queue;
  OptionsArgument own(options, *queue);
  Call call;
  for (const temper_view* view : given)
    call.arguments.push_back(view_of(view, on, routine.signature[call.arguments.size()].name));
  adjust(call.arguments);
  call_routine(on, routine, call, own.get());
  record(call);
  own.deliver_completion();
}

template <RoutineName name>
temper_status call(temper_queue* queue, const temper_options* options,
                   std::initializer_list<const temper_view*> given) {
  return guarded([&] { call(routine<name>(), queue, options, given, [](Arguments&) {}); });
}

void require_transpose(int transpose) {
  if (transpose < TEMPER_NO_TRANSPOSE || transpose > TEMPER_CONJUGATE_TRANSPOSE)
    reject("{} is not a temper_transpose", transpose);
}

}  // namespace

temper_status temper_getrf(temper_queue* queue, const temper_view* a, const temper_view* pivots,
                           const temper_view* info, const temper_options* options) {
  return call<"getrf">(queue, options, {a, pivots, info});
}

temper_status temper_getrs(temper_queue* queue, temper_transpose transpose, const temper_view* a,
                           const temper_view* pivots, const temper_view* b,
                           const temper_options* options) {
  return guarded([&] {
    require_transpose(transpose);
    // A transpose is the conjugate's adjoint.
    call(transpose == TEMPER_NO_TRANSPOSE ? routine<"getrs">() : routine<"getrs_h">(), queue,
         options, {a, pivots, b},
         [&](Arguments& arguments) { arguments[0].conjugated ^= transpose == TEMPER_TRANSPOSE; });
  });
}

temper_status temper_gesv(temper_queue* queue, const temper_view* a, const temper_view* pivots,
                          const temper_view* b, const temper_view* info,
                          const temper_options* options) {
  return call<"gesv">(queue, options, {a, pivots, b, info});
}

temper_status temper_potrf(temper_queue* queue, const temper_view* a, const temper_view* info,
                           const temper_options* options) {
  return call<"potrf">(queue, options, {a, info});
}

temper_status temper_potrs(temper_queue* queue, const temper_view* a, const temper_view* b,
                           const temper_options* options) {
  return guarded([&] {
    call(routine<"potrs">(), queue, options, {a, b}, [](Arguments& arguments) {
      // The factor is triangular, and a caller may well say so.
      View& factor = arguments[0];
      if (factor.structure == Structure::triangular && !factor.unit_diagonal)
        factor.structure = is_complex(factor.type) ? Structure::hermitian : Structure::symmetric;
    });
  });
}

temper_status temper_posv(temper_queue* queue, const temper_view* a, const temper_view* b,
                          const temper_view* info, const temper_options* options) {
  return call<"posv">(queue, options, {a, b, info});
}

temper_status temper_geqrf(temper_queue* queue, const temper_view* a, const temper_view* tau,
                           const temper_options* options) {
  return call<"geqrf">(queue, options, {a, tau});
}

temper_status temper_orgqr(temper_queue* queue, const temper_view* a, const temper_view* tau,
                           const temper_options* options) {
  return call<"orgqr">(queue, options, {a, tau});
}

temper_status temper_ormqr(temper_queue* queue, temper_side side, temper_transpose transpose,
                           const temper_view* a, const temper_view* tau, const temper_view* c,
                           const temper_options* options) {
  return guarded([&] {
    require_transpose(transpose);
    if (side != TEMPER_LEFT && side != TEMPER_RIGHT)
      reject("{} is not a temper_side", static_cast<int>(side));
    // C * Q is the transpose of Q's transpose times C's, and that is the conjugate's adjoint.
    const bool transposes = (transpose != TEMPER_NO_TRANSPOSE) != (side == TEMPER_RIGHT);
    const bool conjugates = (transpose == TEMPER_CONJUGATE_TRANSPOSE) != transposes;
    call(transposes ? routine<"ormqr_h">() : routine<"ormqr">(), queue, options, {a, tau, c},
         [&](Arguments& arguments) {
           View &reflectors = arguments[0], &factors = arguments[1], &product = arguments[2];
           reflectors.cols =
               std::min(reflectors.cols, factors.cols == 1 ? factors.rows : factors.cols);
           reflectors.conjugated ^= conjugates;
           factors.conjugated ^= conjugates;
           if (side == TEMPER_RIGHT) product = transposed(product);
         });
  });
}
