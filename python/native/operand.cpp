#include "operand.hpp"

#include <cmath>

namespace temper::python {
namespace {

constexpr Axis kSingle = {.size = 1, .stride = 0};

[[noreturn]] void reject_shape(const Operand& operand, std::string_view wanted) {
  reject_value("{} has the shape {}; {}", operand.name, to_string(operand.array.shape()), wanted);
}

View dense_view(const Operand& operand, Role role) {
  const std::vector<Axis>& axes = operand.axes();
  if (role == Role::vector_or_matrix) role = axes.size() < 2 ? Role::vector : Role::matrix;
  const size_t rank = role == Role::matrix ? 2 : role == Role::vector ? 1 : 0;
  if (axes.size() != rank && axes.size() != rank + 1) {
    constexpr std::array kWanted = {"it must be one number", "it must be a vector, with one axis",
                                    "it must be a matrix, with two axes"};
    reject_shape(operand, kWanted.at(rank));
  }
  const std::span<const Axis> own = std::span(axes).last(rank);
  const View first = operand.matrix(rank > 0 ? own[0] : kSingle, rank > 1 ? own[1] : kSingle);
  return axes.size() == rank ? first : batched(first, axes[0].size, operand.step_of(axes[0]));
}

/// Element (i, j) is the array's (super_diagonals + i - j, j).
View banded_view(const Operand& operand) {
  const std::vector<Axis>& axes = operand.array.axes;
  const Form& form = operand.form;
  if (axes.size() != 2 || axes[0].size - 1 - form.sub_diagonals != form.super_diagonals) {
    reject_shape(operand,
                 fmt::format("it must be a matrix with a row for each of the {} + 1 + {} diagonals",
                             form.sub_diagonals, form.super_diagonals));
  }
  View view = operand.matrix(axes[0], axes[1]);
  view.storage = TEMPER_BANDED;
  view.rows = form.banded_rows;
  view.sub_diagonals = form.sub_diagonals;
  view.super_diagonals = form.super_diagonals;
  view.offset += form.super_diagonals * view.row_stride;
  view.col_stride -= view.row_stride;
  return view;
}

View packed_view(const Operand& operand) {
  const std::vector<Axis>& axes = operand.array.axes;
  const int64_t size = axes.size() == 1 ? axes[0].size : 0;
  const auto order = static_cast<int64_t>(std::sqrt(2 * static_cast<double>(size)));
  if (axes.size() != 1 || order * (order + 1) / 2 != size) {
    reject_shape(operand, "a packed triangle of order n is a vector of n (n + 1) / 2 elements");
  }
  if (size > 1 && operand.step_of(axes[0]) != 1) {
    reject_value("{} is packed, so its elements must be adjacent", operand.name);
  }
  View view = operand.matrix({order, 0}, {order, 0});
  view.storage = operand.form.storage;
  return view;
}

}  // namespace

Shape Operand::shape() const {
  Shape sizes(axes().size());
  std::ranges::transform(axes(), sizes.begin(), &Axis::size);
  return sizes;
}

void Operand::count_values() {
  if (array.type != kBytes || array.axes.empty())
    reject_type("{} is quantised, so it must be an array of uint8 with at least one axis", name);
  value_axes = array.axes;
  Axis& along = value_axes[value_axes.size() - (form.transposed && value_axes.size() > 1 ? 2 : 1)];
  const int64_t values = type() == Type::q4_k ? 256 : 32, bytes = bytes_of_blocks(type(), values);
  if (along.size % bytes != 0) {
    reject_value("{} has rows of {} bytes, which is no whole number of {}'s blocks of {}", name,
                 along.size, facts_of(type()).name, bytes);
  }
  if (along.stride != 1 && !array.empty())
    reject_value("{} is quantised, so the bytes of each row must be adjacent", name);
  along.size = along.size / bytes * values;
}

View Operand::view_as(Role role) const {
  View view = {};
  if (form.storage == TEMPER_DENSE) {
    view = dense_view(*this, role);
  } else {
    view = form.storage == TEMPER_BANDED ? banded_view(*this) : packed_view(*this);
    if (form.transposed) view = transposed(view);
  }
  view.structure = form.structure;
  view.triangle = form.triangle;
  return form.unit_diagonal ? unit_diagonal(view) : view;
}

View Operand::matrix(const Axis& rows, const Axis& cols) const {
  View view = {{.struct_size = sizeof(temper_view),
                .type = static_cast<temper_type>(type()),
                .rows = rows.size,
                .cols = cols.size,
                .row_stride = step_of(rows),
                .col_stride = step_of(cols),
                .conjugated = array.conjugated ? 1 : 0}};
  if (array.empty()) return view;

  const int64_t element = array.element_bytes();
  if (array.start % element != 0) {
    reject_value("{} does not start at a multiple of {} bytes, its elements' size", name, element);
  }
  if (array.place == Place::cuda) {
    const auto [lowest, highest] = reach_of(array);
    view.memory_kind = TEMPER_MEMORY_CUDA;
    view.memory = reinterpret_cast<void*>(array.start + lowest);
    view.memory_bytes = highest - lowest + element;
    view.offset = -lowest / element;
  } else {
    view.memory_kind = array.place == Place::opencl ? TEMPER_MEMORY_OPENCL : TEMPER_MEMORY_BUFFER;
    view.memory = array.buffer;
    view.offset = array.start / element;
  }
  return view;
}

int64_t Operand::step_of(const Axis& axis) const {
  if (axis.size <= 1 || array.empty()) return 0;
  if (axis.stride % array.element_bytes() != 0) {
    reject_value("{} has a stride of {} bytes; on a device it must be a multiple of {}", name,
                 axis.stride, array.element_bytes());
  }
  return axis.stride / array.element_bytes();
}

}  // namespace temper::python
