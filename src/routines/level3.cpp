#include "routines/arguments.hpp"
#include "routines/routines.hpp"
#include "routines/validate.hpp"

namespace temper::impl {
namespace {

void require_product(const View& a, const View& b, const View& c) {
  if (a.cols != b.rows) {
    reject("A is {}x{} but B is {}x{}; A's columns must equal B's rows", a.rows, a.cols, b.rows,
           b.cols);
  }
  if (c.rows != a.rows || c.cols != b.cols) {
    reject("C is {}x{} but A times B is {}x{}; they must be the same", c.rows, c.cols, a.rows,
           b.cols);
  }
}

void require_rows(const View& view, std::string_view name, const View& square,
                  std::string_view square_name) {
  require_dense(square, square_name);
  if (view.rows != square.rows) {
    reject("{} is {}x{} but {} is of order {}; that must equal {}'s rows", name, view.rows,
           view.cols, square_name, square.rows, name);
  }
}

void apply_triangle(Queue& queue, Operation operation, const Scalar& alpha, const View& a,
                    const View& b, const CallOptions& options) {
  require_rows(general(b, "B"), "B", triangular(a, "A"), "A");
  check_and_run(queue, {.operation = operation, .alpha = alpha, .a = a, .c = b}, {"A", "", "B"},
                options);
}

}  // namespace

void gemm(Queue& queue, const Scalar& alpha, const View& a, const View& b, const Scalar& beta,
          const View& c, const CallOptions& options) {
  as_routine("gemm", [&] {
    const Work work = {Operation::gemm, alpha, general(a, "A"),
                       general(b, "B"), beta,  general(c, "C")};
    require_product(a, b, c);
    check_and_run(queue, work, {"A", "B", "C"}, options);
  });
}

void gemmt(Queue& queue, const Scalar& alpha, const View& a, const View& b, const Scalar& beta,
           const View& c, const CallOptions& options) {
  as_routine("gemmt", [&] {
    const Work work = {Operation::gemmt, alpha, general(a, "A"),
                       general(b, "B"),  beta,  triangular(c, "C")};
    require_dense(c, "C");
    if (c.unit_diagonal) reject("C has a unit diagonal; only an input can");
    require_product(a, b, c);
    check_and_run(queue, work, {"A", "B", "C"}, options);
  });
}

void symm(Queue& queue, const Scalar& alpha, const View& a, const View& b, const Scalar& beta,
          const View& c, const CallOptions& options) {
  as_routine("symm", [&] {
    const bool on_right = b.is_mirrored();
    const Names names = {on_right ? "B" : "A", on_right ? "A" : "B", "C"};
    Work work = {Operation::symm,
                 alpha,
                 symmetric_or_hermitian(on_right ? b : a, names.a),
                 general(on_right ? a : b, names.b),
                 beta,
                 general(c, "C")};
    require_dense(work.a, names.a);
    require_product(a, b, c);
    if (on_right) {
      for (View* view : {&work.a, &work.b, &work.c}) *view = transposed(*view);
    }
    check_and_run(queue, work, names, options);
  });
}

void syrk(Queue& queue, const Scalar& alpha, const View& a, const Scalar& beta, const View& c,
          const CallOptions& options) {
  as_routine("syrk", [&] {
    require_rows(general(a, "A"), "A", symmetric_or_hermitian(c, "C"), "C");
    if (c.structure == Structure::hermitian) {
      require_real(alpha, "alpha");
      require_real(beta, "beta");
    }
    check_and_run(queue, {Operation::syrk, alpha, a, mirrored(a, c.structure), beta, c},
                  {"A", "", "C"}, options);
  });
}

void syr2k(Queue& queue, const Scalar& alpha, const View& a, const View& b, const Scalar& beta,
           const View& c, const CallOptions& options) {
  as_routine("syr2k", [&] {
    require_rows(general(a, "A"), "A", symmetric_or_hermitian(c, "C"), "C");
    require_shape(general(b, "B"), "B", a.rows, a.cols);
    if (c.structure == Structure::hermitian) require_real(beta, "beta");
    check_and_run(queue, {Operation::syr2k, alpha, a, mirrored(b, c.structure), beta, c},
                  {"A", "B", "C"}, options);
  });
}

void trmm(Queue& queue, const Scalar& alpha, const View& a, const View& b,
          const CallOptions& options) {
  as_routine("trmm", [&] { apply_triangle(queue, Operation::trmm, alpha, a, b, options); });
}

void trsm(Queue& queue, const Scalar& alpha, const View& a, const View& b,
          const CallOptions& options) {
  as_routine("trsm", [&] { apply_triangle(queue, Operation::trsm, alpha, a, b, options); });
}

}  // namespace temper::impl
