// Every form of gemm. They have the same arguments in the same order, with more in between.

#include "compat/cublas/routines.hpp"

namespace temper::cublas_face {
namespace {

struct Stored {
  const void* data;
  Type type;
  int64_t lead;
  int64_t stride;
};

class Product {
 public:
  Product(CublasCall& call, bool states_types)
      : call_(call),
        states_types_(states_types),
        op_a_(call.next_transpose()),
        op_b_(call.next_transpose()),
        m_(call.next_size()),
        n_(call.next_size()),
        k_(call.next_size()),
        alpha_(call.next_pointer()),
        a_(next_stored()),
        b_(next_stored()),
        beta_(call.next_pointer()),
        c_(next_stored()),
        batch_(form() == Form::plain ? 1 : call.next_size()) {
    call.require(a_.type == b_.type);
  }

  Type input() const { return a_.type; }
  Type output() const { return c_.type; }

  /// Without a computation, the handle's math mode holds.
  Status run(Type scalars, const std::optional<Computation>& computation = {}) {
    if (!call_.takes({Routine::gemm, input(), m_, n_, k_, batch_, form() == Form::by_pointers},
                     computation))
      return kLeftToCublas;
    const View a = view_of(a_, op_a_, m_, k_), b = view_of(b_, op_b_, k_, n_);
    const View c = view_of(c_, {}, m_, n_);
    const Scalar alpha = call_.factor(alpha_, scalars), beta = call_.scalar(beta_, scalars);
    return call_.run([&](Queue& queue) { temper::gemm(queue, alpha, a, b, beta, c); });
  }

 private:
  Form form() const { return call_.function().form; }

  Stored next_stored() {
    return {call_.next_pointer(),
            states_types_ ? call_.type_of(call_.next_int()) : call_.function().type,
            call_.next_size(), form() == Form::strided ? call_.next_long() : 0};
  }

  View view_of(const Stored& stored, Transpose op, int64_t rows, int64_t cols) {
    const View first = call_.matrix(op, stored.data, stored.type, rows, cols, stored.lead);
    if (form() == Form::by_pointers) return batched_by_pointers(first, batch_);
    call_.require(stored.stride >= 0);
    return batch_ > 1 ? batched(first, batch_, stored.stride) : first;
  }

  CublasCall& call_;
  bool states_types_;
  // In the order of the arguments.
  Transpose op_a_, op_b_;
  int64_t m_, n_, k_;
  const void* alpha_;
  Stored a_, b_;
  const void* beta_;
  Stored c_;
  int64_t batch_;
};

}  // namespace

Status gemm(CublasCall& call) { return Product(call, false).run(call.function().type); }

Status gemm_with_types(CublasCall& call) {
  Product product(call, true);
  const auto computation = computation_of(kCompute32F, product.input(), product.output());
  if (!computation || computation->scalars != call.function().type) return kLeftToCublas;
  return product.run(computation->scalars);
}

Status gemm_ex(CublasCall& call) {
  constexpr int32_t kDefaultAlgorithm = -1, kDefaultWithMatrixUnits = 99;
  Product product(call, true);
  const auto computation = computation_of(call.next_int(), product.input(), product.output());
  const int32_t algorithm = call.next_int();
  if (!computation || (algorithm != kDefaultAlgorithm && algorithm != kDefaultWithMatrixUnits)) {
    return kLeftToCublas;
  }
  return product.run(computation->scalars, computation);
}

}  // namespace temper::cublas_face
