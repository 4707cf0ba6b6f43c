#include "expressions/keys.hpp"

#include "routines/example.hpp"

namespace temper::impl::fused {
namespace {

Problem kin_of_product(const Product& product) {
  const Routine& kin = is_matvec(product) ? routine<"gemv">() : routine<"gemm">();
  const Operand scalar = {
      {.rows = 1, .cols = 1, .row_stride = 0, .batch = product.batch(), .type = product.value_type},
      kMaxAlignment,
      Source::host};
  Problem problem = product;
  problem.kind = kin.kind;
  problem.keys = &kin;
  problem.operands = {scalar, product.a(), product.b(), scalar, product.c()};
  problem.shares_scratch = false;
  return problem;
}

class Keys final : public RecordKeys {
 public:
  explicit constexpr Keys(bool on_vectors) : on_vectors_(on_vectors) {}

  Task task_of(const Problem& problem) const override { return impl::task_of(kin_of(problem)); }
  std::optional<Problem> problem_of(const Task& task) const override {
    return impl::problem_of(task);
  }
  bool is_on_vectors() const override { return on_vectors_; }

 private:
  bool on_vectors_;
};

}  // namespace

Problem kin_of(const Problem& problem) {
  if (problem.as<MatMul>() != nullptr) return kin_of_product(problem);
  const Operand& largest =
      *std::ranges::max_element(problem.operands, {}, [](const Operand& operand) {
        return std::pair(operand.rows * operand.cols,
                         operand.is_array() ? size_of(operand.type) : 0);
      });
  const auto* lines = problem.as<LineFolds>();
  DType type = is_integer(largest.type) || is_fp8(largest.type) ? DType::f32 : largest.type;
  if (lines != nullptr && is_complex(type)) type = DType::f64;
  Shape shape = {.m = lines != nullptr ? lines->length : problem.m(),
                 .n = problem.n() * problem.batch(),
                 .type = type,
                 .out_type = type};
  if (lines == nullptr && problem.n() == 1) {
    // With one array to read, an item needs more of it in flight.
    if (std::ranges::count_if(problem.operands, &Operand::is_array) <= 2) {
      return problem_of(routine<"scal">(),
                        {.n = shape.m * problem.batch(), .type = type, .out_type = type});
    }
    return problem_of(routine<"axpy">(),
                      {.n = shape.m, .batch = problem.batch(), .type = type, .out_type = type});
  }
  if (lines != nullptr ? largest.rows > 1 && !is_by_columns(largest)
                       : find_family("transpose")->solves(problem)) {
    std::swap(shape.m, shape.n);
    shape.trans_a = Transpose::transpose;
  }
  return problem_of(lines != nullptr ? routine<"softmax">() : routine<"omatcopy">(), shape);
}

const RecordKeys& expression_keys(bool on_vectors) {
  static constinit const Keys kOnVectors(true), kOnMatrices(false);
  return on_vectors ? kOnVectors : kOnMatrices;
}

}  // namespace temper::impl::fused
