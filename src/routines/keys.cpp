// Between a routine's problems and the tasks that their times are stored under.

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "routines/example.hpp"
#include "routines/steps.hpp"

namespace temper::impl {
namespace {

/// Ends the variant of a product that writes one triangle. The same kernels run it, but half of the
/// tiles make other waves, so that gemm's times only guide the cost model.
constexpr char kTriangleMark = 'L';

bool is_like_gemm(const Problem& problem) {
  return is_plain_product(problem) && !is_matvec(problem);
}

/// The problem under whose routine and shape this one's times are stored.
Problem kin_of(const Problem& problem) {
  const Operand& a = problem.operands[base_routine_of(problem).a];
  if (is_like_gemm(problem) && !problem.result().is_plain()) {
    const Product product = problem;
    const Operand scalar = {.source = Source::host};
    Operand c = product.c();
    c.structure = Structure::general;
    c.below = c.above = kAllDiagonals;
    Problem gemm = problem;
    gemm.keys = &routine<"gemm">();
    gemm.kind = routine<"gemm">().kind;
    gemm.operands = {scalar, product.a(), product.b(), scalar, c};
    return gemm;
  }
  // Writing out a symmetric matrix is the work of transposing it.
  if (problem.as<Map>() != nullptr && a.is_mirrored()) {
    return problem_of(routine_of(problem), {.m = std::max<int64_t>(problem.n(), 2),
                                            .n = std::max<int64_t>(problem.m(), 2),
                                            .type = a.type,
                                            .out_type = a.type,
                                            .trans_a = Transpose::transpose});
  }
  return problem;
}

/// Of the operands that are large.
int64_t alignment_of(const Problem& problem) {
  if (is_like_gemm(problem)) {
    const Product product = problem;
    return std::min(
        {access_bytes(product.a()), access_bytes(product.b()), access_bytes(product.c())});
  }
  const Routine& routine = base_routine_of(problem);
  const bool updates_matrix =
      routine.signature[routine.a].form < routine.signature[routine.c].form &&
      problem.as<Map>() != nullptr;
  return access_bytes(problem.operands[updates_matrix ? routine.c : routine.a]);
}

}  // namespace

Task Routine::task_of(const Problem& problem) const {
  const Problem kin = kin_of(problem);
  const Routine& variant = routine_of(kin);
  const Shape shape = shape_of(kin);
  // Conjugation costs nothing.
  const auto letter = [](Transpose transpose) { return transpose == Transpose::none ? 'N' : 'T'; };
  Task task = {.kernel = std::string(variant.name),
               .type = std::string(name_of(shape.type)),
               .out_type = std::string(name_of(shape.out_type)),
               .mode = std::string(name_of(shape.mode)),
               .variant = {letter(shape.trans_a), letter(shape.trans_b)},
               .extents = {{"batch", shape.batch}},
               .alignment = alignment_of(kin)};
  if (kin.keys != problem.keys) task.variant += kTriangleMark;
  for (const auto& [size_name, size] : {std::pair{"m", shape.m}, {"n", shape.n}, {"k", shape.k}}) {
    if (variant.takes(*size_name)) task.extents.emplace(size_name, size);
  }
  return task;
}

std::optional<Problem> Routine::problem_of(const Task& task) const {
  return impl::problem_of(task);
}

Problem Routine::with_vector_as_matrix(const Problem& problem) const {
  const Routine& gemv = routine<"gemv">();
  if (this != &gemv || problem.kind != gemv.kind) return problem;
  Problem product = problem;
  product.keys = &routine<"gemm">();
  product.kind = routine<"gemm">().kind;
  return product;
}

std::optional<Problem> problem_of(const Task& task) try {
  const bool is_triangle = task.kernel == "gemm" && task.variant.ends_with(kTriangleMark);
  const Routine* routine = routine_named(is_triangle ? "gemmt" : task.kernel);
  if (routine == nullptr || task.variant.size() != (is_triangle ? 3 : 2)) return std::nullopt;
  const auto extent = [&](std::string_view name) {
    const auto found = task.extents.find(name);
    return found != task.extents.end() ? found->second : 1;
  };
  Problem problem = problem_of(*routine, {.m = extent("m"),
                                          .n = extent("n"),
                                          .k = extent("k"),
                                          .batch = extent("batch"),
                                          .type = parse_dtype(task.type),
                                          .out_type = parse_dtype(task.out_type),
                                          .mode = parse_math_mode(task.mode),
                                          .trans_a = parse_transpose(task.variant.substr(0, 1)),
                                          .trans_b = parse_transpose(task.variant.substr(1, 1))});
  if (problem.result().empty()) return std::nullopt;
  // What the sizes do not explain came from an offset or a leading dimension.
  if (task.alignment > 0 && task.alignment < task_of(problem).alignment) {
    for (Operand& operand : problem.operands) {
      if (!operand.is_array()) continue;
      operand.alignment =
          std::max(power_of_two_factor(task.alignment, operand.alignment), size_of(operand.type));
    }
  }
  return as_step(problem);
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace temper::impl
