#include "routines/arguments.hpp"
#include "routines/routines.hpp"

namespace temper::impl {
namespace {

void multiply_vector(Queue& queue, Operation operation, const Scalar& alpha, const View& a,
                     const View& x, const Scalar& beta, const View& y, const CallOptions& options) {
  check_and_run(queue,
                {operation, alpha, a, column_of(a.cols, x, "x"), beta, column_of(a.rows, y, "y")},
                {"A", "x", "y"}, options);
}

/// a += alpha * x * y, for a column x and a row y.
void update(Queue& queue, Operation operation, const Scalar& alpha, const View& x, const View& y,
            const View& a, const CallOptions& options) {
  if (a.storage() == Storage::banded) reject("A is banded; it must be dense or packed");
  check_and_run(queue, {operation, alpha, x, y, {.value = 1}, a}, {"x", "y", "A"}, options);
}

}  // namespace

void gemv(Queue& queue, const Scalar& alpha, const View& a, const View& x, const Scalar& beta,
          const View& y, const CallOptions& options) {
  as_routine("gemv", [&] {
    multiply_vector(queue, Operation::gemv, alpha, general_or_banded(a, "A"), x, beta, y, options);
  });
}

void symv(Queue& queue, const Scalar& alpha, const View& a, const View& x, const Scalar& beta,
          const View& y, const CallOptions& options) {
  as_routine("symv", [&] {
    multiply_vector(queue, Operation::symv, alpha, symmetric_or_hermitian(a, "A"), x, beta, y,
                    options);
  });
}

void trmv(Queue& queue, const View& a, const View& x, const CallOptions& options) {
  as_routine("trmv", [&] {
    const View vector = column_of(triangular(a, "A").rows, x, "x");
    check_and_run(queue, {.operation = Operation::trmv, .a = a, .b = vector, .c = vector},
                  {"A", "", "x"}, options);
  });
}

void trsv(Queue& queue, const View& a, const View& x, const CallOptions& options) {
  as_routine("trsv", [&] {
    const View vector = column_of(triangular(a, "A").rows, x, "x");
    check_and_run(queue, {.operation = Operation::trsv, .a = a, .c = vector}, {"A", "", "x"},
                  options);
  });
}

void ger(Queue& queue, const Scalar& alpha, const View& x, const View& y, const View& a,
         const CallOptions& options) {
  as_routine("ger", [&] {
    general(a, "A");
    update(queue, Operation::ger, alpha, column_of(a.rows, x, "x"),
           transposed(column_of(a.cols, y, "y")), a, options);
  });
}

void syr(Queue& queue, const Scalar& alpha, const View& x, const View& a,
         const CallOptions& options) {
  as_routine("syr", [&] {
    const View vector = column_of(symmetric_or_hermitian(a, "A").rows, x, "x");
    if (a.structure == Structure::hermitian) require_real(alpha, "alpha");
    update(queue, Operation::syr, alpha, vector, mirrored(vector, a.structure), a, options);
  });
}

void syr2(Queue& queue, const Scalar& alpha, const View& x, const View& y, const View& a,
          const CallOptions& options) {
  as_routine("syr2", [&] {
    symmetric_or_hermitian(a, "A");
    update(queue, Operation::syr2, alpha, column_of(a.rows, x, "x"),
           mirrored(column_of(a.rows, y, "y"), a.structure), a, options);
  });
}

}  // namespace temper::impl
