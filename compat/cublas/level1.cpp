#include "compat/cublas/routines.hpp"

namespace temper::cublas_face {
namespace {

View next_vector(CublasCall& call, int64_t size) {
  const void* data = call.next_pointer();
  return call.vector(data, size, call.next_size());
}

bool takes(CublasCall& call, Routine routine, const View& x, const View& y) {
  return call.takes({.routine = routine,
                     .type = call.function().type,
                     .m = x.rows,
                     .is_scattered = x.row_stride != 1 || y.row_stride != 1});
}

/// `enqueue` is copy or swap.
Status move(CublasCall& call, Routine routine, decltype(temper::copy)* enqueue) {
  const int64_t n = call.next_size();
  const View x = next_vector(call, n), y = next_vector(call, n);
  if (!takes(call, routine, x, y)) return kLeftToCublas;
  return call.run([&](Queue& queue) { enqueue(queue, x, y, {}); });
}

/// `enqueue` is nrm2 or asum.
Status norm(CublasCall& call, Routine routine, decltype(temper::nrm2)* enqueue) {
  const View x = next_vector(call, call.next_size());
  if (!takes(call, routine, x, x)) return kLeftToCublas;
  return call.run_for_result(call.next_pointer(), compat::real_of(call.function().type),
                             [&](Queue& queue, const View& sum) { enqueue(queue, x, sum, {}); });
}

/// `enqueue` is iamax or iamin. Their index has 64 bits and counts from 0, and cuBLAS's counts from
/// 1. On the device that would take another launch, which is more than Temper gains.
Status search(CublasCall& call, decltype(temper::iamax)* enqueue) {
  const View x = next_vector(call, call.next_size());
  void* result = call.next_pointer();
  if (result == nullptr || !takes(call, Routine::iamax, x, x) ||
      call.settings().scalars_are_on_device) {
    return kLeftToCublas;
  }
  int64_t index = 0;
  const Status status = call.run_for_result(
      &index, Type::i64, [&](Queue& queue, const View& own) { enqueue(queue, x, own, {}); });
  if (status != kSuccess) return status;
  if (call.function().has_64_bit_sizes) {
    *static_cast<int64_t*>(result) = index + 1;
  } else {
    *static_cast<int32_t*>(result) = static_cast<int32_t>(index + 1);
  }
  return status;
}

}  // namespace

Status axpy(CublasCall& call) {
  const int64_t n = call.next_size();
  const void* alpha = call.next_pointer();
  const View x = next_vector(call, n), y = next_vector(call, n);
  if (!takes(call, Routine::axpy, x, y)) return kLeftToCublas;
  const Scalar factor = call.factor(alpha, call.function().type);
  return call.run([&](Queue& queue) { temper::axpy(queue, factor, x, y); });
}

Status scal(CublasCall& call) {
  const int64_t n = call.next_size();
  const void* alpha = call.next_pointer();
  const View x = next_vector(call, n);
  if (!takes(call, Routine::scal, x, x)) return kLeftToCublas;
  const Scalar factor = call.factor(alpha, call.function().type);
  return call.run([&](Queue& queue) { temper::scal(queue, factor, x); });
}

Status copy(CublasCall& call) { return move(call, Routine::copy, temper::copy); }
Status swap(CublasCall& call) { return move(call, Routine::swap, temper::swap); }

Status dot(CublasCall& call) {
  const int64_t n = call.next_size();
  const Transpose op = {.conjugates = call.function().form == Form::hermitian};
  const View x = op(next_vector(call, n)), y = next_vector(call, n);
  if (!takes(call, Routine::dot, x, y)) return kLeftToCublas;
  return call.run_for_result(call.next_pointer(), call.function().type,
                             [&](Queue& queue, const View& sum) { temper::dot(queue, x, y, sum); });
}

Status nrm2(CublasCall& call) { return norm(call, Routine::nrm2, temper::nrm2); }
Status asum(CublasCall& call) { return norm(call, Routine::asum, temper::asum); }
Status iamax(CublasCall& call) { return search(call, temper::iamax); }
Status iamin(CublasCall& call) { return search(call, temper::iamin); }

}  // namespace temper::cublas_face
