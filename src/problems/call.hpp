#pragma once

#include <span>

#include "core/element.hpp"
#include "problems/problem.hpp"

namespace temper::impl {

/// An operand with its address or its value. Of a scalar on the device, the view is a batch of 1x1
/// matrices: one, or one for each matrix.
struct Argument : View {
  Argument(const View& view, Source place = Source::array) : View(view), source(place) {}
  Argument(Number number) : source(Source::host), value(number) {}
  Argument(double number) : Argument(Number(number)) {}
  Argument(std::span<const Number> values) : source(Source::host_per_matrix), per_matrix(values) {}

  /// Whether it is one host value, and this one.
  bool is(double number) const { return source == Source::host && value == number; }

  Source source;
  Slot mirror_of = kNoSlot;  ///< As in Operand.
  Number value;
  std::span<const Number> per_matrix;
};

/// One for each operand of a problem.
using Arguments = InlineVector<Argument, kMostOperands>;

struct Call {
  Problem problem;
  Arguments arguments;
};

/// Makes the problem's operands those of the arguments. Its kind and value type are set already.
void describe_operands(Call& call);

/// Arguments that give these operands, in memory that is only imagined. Host scalars have `value`.
Arguments arguments_like(std::span<const Operand> operands, double value);

/// Whether BLAS would return at once: the result is empty, or its host scalars leave it as it is.
bool changes_nothing(const Call& call);

/// Of a matrix of the batch, from the view's offset. A batch of one stands for any.
int64_t offset_of_matrix(const View& view, int64_t matrix);

View matrix_of(View view, int64_t matrix);

}  // namespace temper::impl
