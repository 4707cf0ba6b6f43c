#include "matmul.hpp"

#include <algorithm>

#include "call.hpp"

namespace temper::python {
namespace {

constexpr Axis kAbsent = {.size = 1, .stride = 0};

/// Counts from the last axis, which is 0.
Axis axis_from_end(const Operand& operand, size_t index) {
  const std::vector<Axis>& axes = operand.axes();
  return index < axes.size() ? axes[axes.size() - 1 - index] : kAbsent;
}

size_t batch_rank_of(const Operand& a, const Operand& b) {
  return std::max({a.axes().size(), b.axes().size(), size_t{2}}) - 2;
}

Shape shape_of_product(const Operand& a, const Operand& b) {
  const auto refuse = [&](std::string_view reason) {
    reject_value("a has the shape {} and b has {}; {}", to_string(a.shape()), to_string(b.shape()),
                 reason);
  };
  if (a.axes().empty() || b.axes().empty()) refuse("each needs at least one axis");
  if (a.axes().back().size != axis_from_end(b, b.axes().size() > 1 ? 1 : 0).size) {
    refuse("a's columns must equal b's rows");
  }
  Shape shape;
  shape.reserve(batch_rank_of(a, b) + 2);
  for (size_t index = batch_rank_of(a, b) + 1; index >= 2; --index) {
    const int64_t of_a = axis_from_end(a, index).size;
    const int64_t of_b = axis_from_end(b, index).size;
    if (of_a != of_b && of_a != 1 && of_b != 1) refuse("their batches do not broadcast");
    shape.push_back(of_a == 1 ? of_b : of_a);
  }
  if (a.axes().size() > 1) shape.push_back(axis_from_end(a, 1).size);
  if (b.axes().size() > 1) shape.push_back(b.axes().back().size);
  return shape;
}

Type type_of_product(Type a, Type b) {
  const auto is_quantized = [](Type type) { return is_fp8(type) || has_blocks(type); };
  if (is_fp8(a) && is_fp8(b)) return Type::bf16;
  // The library refuses a pair that does not go together.
  if (is_quantized(a) || is_quantized(b))
    return std::min(a, b) <= Type::f32 ? std::min(a, b) : Type::f32;
  if (a != b)
    reject_value("a is {} but b is {}; they must have one type", facts_of(a).name,
                 facts_of(b).name);
  if (a == Type::i32 || a == Type::i64)
    reject_type("a and b are {}; of integers, only int8 can be multiplied", facts_of(a).name);
  return a == Type::i8 ? Type::i32 : a;
}

/// The product as the library takes it: three batches of matrices, a, b and c, of one count.
class Product {
 public:
  Product(const Operand& a, const Operand& b, const Operand& c) {
    const bool has_rows = a.array.axes.size() > 1;
    const bool has_cols = b.array.axes.size() > 1;
    const auto last = axis_from_end;
    views_ = {
        a.matrix(last(a, 1), last(a, 0)),
        b.matrix(last(b, has_cols ? 1 : 0), has_cols ? last(b, 0) : kAbsent),
        c.matrix(has_rows ? last(c, has_cols ? 1 : 0) : kAbsent, has_cols ? last(c, 0) : kAbsent)};

    const size_t rank = batch_rank_of(a, b);
    for (size_t i = 0; i < rank; ++i) {
      const Axis& of_c = c.array.axes[i];
      const size_t index = rank + 1 - i;
      add_loop(
          {of_c.size, {a.step_of(last(a, index)), b.step_of(last(b, index)), c.step_of(of_c)}});
    }
    if (c.array.empty()) {
      loops_ = {{.count = 0}};  // The library still checks the types.
    } else {
      fold_loop_into_rows();
    }
    if (!loops_.empty()) make_batches();
  }
  Product(const Product&) = delete;
  Product& operator=(const Product&) = delete;

  void run(Queue& queue, const Options& options) const {
    const auto& [a, b, c] = views_;
    // gemv has only one type, and does not clear its output if the sums are empty.
    if (a.type != c.type || b.type != c.type || a.type >= TEMPER_I8 || a.cols == 0 ||
        (c.rows != 1 && c.cols != 1)) {
      gemm(queue, 1, a, b, 0, c, options);
    } else if (c.rows == c.cols && loops_.empty()) {
      dot(queue, a, b, c, options);
    } else if (c.cols == 1) {
      gemv(queue, 1, a, b, 0, c, options);
    } else {
      gemv(queue, 1, transposed(b), a, 0, c, options);
    }
  }

 private:
  /// An axis of the batch, with the step that each of the three takes along it.
  struct Loop {
    int64_t count;
    std::array<int64_t, 3> steps;
  };

  /// Joins it to the loop around it, if that just goes on where this one ends.
  void add_loop(Loop loop) {
    if (loop.count == 1) return;
    const auto goes_on = [&](int64_t outer, int64_t inner) { return outer == inner * loop.count; };
    if (!loops_.empty() && std::ranges::equal(loops_.back().steps, loop.steps, goes_on)) {
      loop.count *= loops_.back().count;
      loops_.pop_back();
    }
    loops_.push_back(loop);
  }

  /// Stacked matrices times one b are one taller product, which reads b less often.
  void fold_loop_into_rows() {
    if (loops_.empty()) return;
    const auto [count, steps] = loops_.back();
    auto& [a, b, c] = views_;
    const bool are_stacked =
        a.rows == 1 || (steps[0] == a.rows * a.row_stride && steps[2] == c.rows * c.row_stride);
    if (steps[1] != 0 || !are_stacked) return;
    if (a.rows == 1) {
      a.row_stride = steps[0];
      c.row_stride = steps[2];
    }
    a.rows = c.rows = a.rows * count;
    loops_.pop_back();
  }

  void make_batches() {
    for (size_t i = 0; i < views_.size(); ++i) {
      views_[i] = loops_.size() == 1 ? batched(views_[i], loops_[0].count, loops_[0].steps[i])
                                     : batched(views_[i], offsets_[i] = offsets_of(i));
    }
  }

  std::vector<int64_t> offsets_of(size_t operand) const {
    std::vector<int64_t> offsets = {0};
    for (const Loop& loop : loops_) {
      std::vector<int64_t> inner;
      inner.reserve(offsets.size() * loop.count);
      for (const int64_t outer : offsets) {
        for (int64_t i = 0; i < loop.count; ++i) inner.push_back(outer + i * loop.steps[operand]);
      }
      offsets = std::move(inner);
    }
    return offsets;
  }

  std::array<View, 3> views_;
  std::vector<Loop> loops_;
  std::array<std::vector<int64_t>, 3> offsets_;
};

}  // namespace

nb::object matmul(nb::handle a, nb::handle b, nb::handle out, nb::handle math_mode,
                  nb::handle device) {
  return as_routine("matmul", [&] {
    ArrayCall call(math_mode, device);
    const Operand& left = call.add("a", a, Access::read);
    const Operand& right = call.add("b", b, Access::read);
    const Type type = type_of_product(left.type(), right.type());
    const Shape shape = shape_of_product(left, right);
    const Operand& result =
        out.is_none() ? call.add_new("out", shape, type) : call.add("out", out, Access::overwrite);
    if (!std::ranges::equal(result.array.axes, shape, {}, &Axis::size)) {
      reject_value("out has the shape {} but the product has {}; they must be the same",
                   to_string(result.array.shape()), to_string(shape));
    }
    for (const Operand* operand : {&left, &right, &result}) {
      if (operand->form.is_plain()) continue;
      reject_value("{} has a structure; that takes a routine such as symm or trmm", operand->name);
    }
    call.run([&](Queue& queue, const Options& options) {
      Product(left, right, result).run(queue, options);
    });
    return call.present(result, out);
  });
}

}  // namespace temper::python
