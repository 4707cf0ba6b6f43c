#include "support/problems.hpp"

#include "core/error.hpp"
#include "routines/steps.hpp"

namespace temper::testing {

using namespace impl;

Problem random_problem(const Routine& routine, const DeviceInfo& device, std::mt19937_64& random,
                       int64_t largest) {
  const auto draw = [&](int64_t most) {
    const int64_t size = 2 + static_cast<int64_t>(random() % most);
    return random() % 2 == 0 ? round_up(size, 8) : size;
  };
  const bool is_image = std::holds_alternative<Patches>(routine.kind);
  const bool is_vector = routine.level == 1;
  for (;;) {
    const auto type = static_cast<DType>(random() % 6);
    const Shape shape = {.m = draw(is_image ? 20 : largest),
                         .n = draw(is_image ? 20 : (is_vector ? 2 * largest * largest : largest)),
                         .k = draw(is_image ? 5 : largest / 2),
                         .type = type,
                         .out_type = usual_out_type(routine, type),
                         .trans_a = random() % 2 == 0 ? Transpose::none : Transpose::conjugate,
                         .trans_b = random() % 2 == 0 ? Transpose::none : Transpose::transpose};
    try {
      require_types(routine, shape.type, shape.out_type);
      if (device.limits.fp64 || !needs_fp64(type)) return problem_of(routine, shape);
    } catch (const Error&) {
      continue;
    }
  }
}

Problem random_problem_for(const Family& family, const DeviceInfo& device, std::mt19937_64& random,
                           int64_t largest) {
  for (;;) {
    Problem problem =
        random_problem(all_routines()[random() % all_routines().size()], device, random, largest);
    Operand& a = problem.operands[base_routine_of(problem).a];
    if (a.is_mirrored() && random() % 2 == 0) a = transposed(a);
    if (random() % 3 == 0) a.alignment = size_of(a.type);
    problem = as_step(lowered_again(problem));
    if (family.solves(problem)) return problem;
  }
}

Problem with_bias_and_relu(Problem problem, bool is_column) {
  const auto bias = static_cast<Slot>(problem.operands.size());
  problem.operands.push_back({{.rows = is_column ? problem.m() : 1,
                               .cols = is_column ? 1 : problem.n(),
                               .row_stride = is_column ? 1 : 0,
                               .col_stride = is_column ? 0 : 1,
                               .type = problem.result().type}});
  std::get<MatMul>(problem.kind).epilogue =
      maximum(scaled(scalar(0), the_sum()) + element(bias), constant(0));
  return problem;
}

Problem with_scales(Problem problem, Slot MatMul::*member, int64_t rows, int64_t cols) {
  std::get<MatMul>(problem.kind).*member = static_cast<Slot>(problem.operands.size());
  Operand scales = {{.rows = rows,
                     .cols = cols,
                     .col_stride = rows,
                     .batch = problem.batch(),
                     .batch_stride = rows * cols}};
  normalize_strides(scales);
  problem.operands.push_back(scales);
  return problem;
}

}  // namespace temper::testing
