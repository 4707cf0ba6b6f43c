#include "blas/gemm.hpp"

#include "blas/run.hpp"
#include "blas/validate.hpp"
#include "core/error.hpp"
#include "families/matmul_launch.hpp"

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
  if (a.type != b.type) {
    reject("A is {} but B is {}; they must have one type", name_of(a.type), name_of(b.type));
  }
  if (const auto refusal = check_matmul_types(a.type, c.type)) reject("{}", refusal->reason);
  if (c.conjugated && is_complex(c.type)) reject("C is conjugated; only inputs can be");
}

}  // namespace

void gemm(Queue& queue, const Scalar& alpha, const View& a, const View& b, const Scalar& beta,
          const View& c, const CallOptions& options) try {
  require_in_bounds(a, "A");
  require_in_bounds(b, "B");
  require_in_bounds(c, "C");
  require_product(a, b, c);
  require_batch(a, "A", c.batch);
  require_batch(b, "B", c.batch);
  require_distinct_elements(c, "C");
  require_apart(a, "A", c, "C");
  require_apart(b, "B", c, "C");
  require_scalar(alpha, "alpha", accumulator_of(a.type), c.batch);
  require_scalar(beta, "beta", accumulator_of(a.type), c.batch);
  if (alpha.device != nullptr) require_apart(*alpha.device, "alpha", c, "C");
  if (beta.device != nullptr) require_apart(*beta.device, "beta", c, "C");
  run(queue, MatMul{.alpha = alpha, .a = a, .b = b, .beta = beta, .c = c}, options);
} catch (const Error& error) {
  fail(error.kind(), "gemm: {}", error.what());
}

}  // namespace temper::impl
