#pragma once

#include "array.hpp"
#include "form.hpp"

namespace temper::python {

enum class Access { read, update, overwrite };

/// What a routine takes an array for. One more axis in front makes a batch.
enum class Role { number, vector, matrix, vector_or_matrix };

/// An array among a call's arguments.
struct Operand {
  std::string_view name;
  Access access;
  nb::object object;
  Array array;  ///< With the form's conjugation and, if it is dense, its transposition.
  Form form;
  bool is_new = false;  ///< Allocated by this call.
  std::vector<Axis> value_axes;

  bool is_output() const { return access != Access::read; }

  /// Of the values, which for blocks are not the array's elements.
  Type type() const { return form.blocks.value_or(array.type); }
  const std::vector<Axis>& axes() const { return form.blocks ? value_axes : array.axes; }
  Shape shape() const;

  /// Call it for blocks, whenever the array has changed. Rejects one that does not hold any.
  void count_values();

  // These need no GIL, and take a host array only once it describes its copy.

  View view_as(Role role) const;

  /// The matrix with these two axes that starts at the first element.
  View matrix(const Axis& rows, const Axis& cols) const;

  /// The axis's stride in elements.
  int64_t step_of(const Axis& axis) const;
};

}  // namespace temper::python
