#include "cli/support/problem_flags.hpp"

#include "core/error.hpp"

namespace temper::impl::cli {

void ProblemFlags::add_to(Command& command) {
  command.section("Problem")
      .option("-m", m, "Rows")
      .option("-n", n, "Columns, or the order, or a vector's length")
      .option("-k", k, "Length of the sums, or a band's diagonals on one side")
      .option("--batch", batch, "Number of matrices (default 1)")
      .option("--type", type,
              "f16, bf16, f32 (the default), f64, c32, c64, i8, or quantised, such as q4_0")
      .option("--out-type", out_type,
              "The result's type (default: the same; i32 for i8; bf16 if quantised)")
      .option("--mode", mode, "default, tf32 or split")
      .option("--trans-a", trans_a, "N (the default), T or C")
      .option("--trans-b", trans_b, "N (the default), T or C")
      .section("Options");
}

Shape ProblemFlags::shape_for(const Routine& routine) const {
  return applied_to(routine, {.out_type = usual_out_type(routine, DType::f32)});
}

Shape ProblemFlags::applied_to(const Routine& routine, Shape shape) const {
  shape.m = m.value_or(shape.m);
  shape.n = n.value_or(shape.n);
  shape.k = k.value_or(shape.k);
  shape.batch = batch.value_or(shape.batch);
  if (type) {
    shape.type = parse_dtype(*type);
    shape.out_type = usual_out_type(routine, shape.type);
  }
  if (out_type) shape.out_type = parse_dtype(*out_type);
  if (mode) shape.mode = parse_math_mode(*mode);
  if (trans_a) shape.trans_a = parse_transpose(*trans_a);
  if (has_blocks(shape.type)) {
    if (trans_a && shape.trans_a != Transpose::transpose)
      reject("{}'s blocks run along k, so --trans-a must be T", name_of(shape.type));
    shape.trans_a = Transpose::transpose;
  }
  if (trans_b) shape.trans_b = parse_transpose(*trans_b);
  return shape;
}

}  // namespace temper::impl::cli
