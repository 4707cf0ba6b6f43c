#include "verify/inputs.hpp"

#include <algorithm>

namespace temper::impl {

void Inputs::draw(Slot slot, int64_t row_period, int64_t col_period) {
  const Operand& operand = problem_.operands[slot];
  if (operand.mirror_of != kNoSlot) return draw(operand.mirror_of, col_period, row_period);
  Pattern& pattern = contents_[slot].pattern;
  if (!pattern.values.empty()) return;
  const bool is_shared = operand.batch_stride == 0 && !problem_.batch_by_offsets;
  pattern = {.rows = std::clamp<int64_t>(operand.rows, 1, row_period),
             .cols = std::clamp<int64_t>(operand.cols, 1, col_period),
             .batch = is_shared ? 1 : std::min(operand.batch, kBatchPeriod)};
  // The bound on a product's error is for factors of either sign.
  const auto* product = problem_.as<MatMul>();
  const bool is_factor = product != nullptr && (slot == product->a || slot == product->b);
  const double range =
      !is_integer(operand.type) ? 1 : (is_factor || problem_.value_type == DType::i32 ? 127 : 2);
  std::uniform_real_distribution<double> part(are_positive_ && !is_factor ? 0 : -range, range);
  pattern.values.resize(pattern.rows * pattern.cols * pattern.batch);
  for (Number& value : pattern.values)
    value = rounded_to(operand.type, {part(random_), part(random_)});
}

void Inputs::scale(Slot slot, double factor) {
  for (Number& value : contents_[slot].pattern.values) {
    value = rounded_to(problem_.operands[slot].type, factor * value);
  }
}

Number Inputs::at(Slot slot, int64_t row, int64_t col, int64_t matrix) const {
  const Operand& operand = problem_.operands[slot];
  const bool is_alias = operand.mirror_of != kNoSlot;
  const Contents& contents = contents_[is_alias ? operand.mirror_of : slot];
  if (row == col && contents.diagonal) return *contents.diagonal;
  if (contents.outlier && row == contents.outlier->first) return contents.outlier->second;
  const bool is_stored = row - col <= operand.below && col - row <= operand.above;
  if (is_alias || !is_stored) std::swap(row, col);
  const Number x = contents.pattern.at(row, col, matrix);
  const bool is_hermitian = operand.structure == Structure::hermitian;
  if (is_hermitian && row == col) return x.real();
  return operand.conjugated != (is_hermitian && !is_stored) ? std::conj(x) : x;
}

Repeating<Bounded> Inputs::table(int64_t row_period, int64_t col_period) const {
  return {std::min(row_period, problem_.m()), std::min(col_period, problem_.n()),
          std::min(kBatchPeriod, problem_.batch())};
}

}  // namespace temper::impl
