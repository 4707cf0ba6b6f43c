#pragma once

#include <functional>
#include <optional>

#include "library.hpp"

namespace temper::python {

MathMode math_mode_of(nb::handle name);

/// An id or part of a name; empty for None.
std::string device_name_of(nb::handle device);

/// One call's arrays: checks that they go together, and runs work on them where they belong.
class ArrayCall {
 public:
  /// Enqueues on the queue, with views that it takes from the operands. It has no GIL.
  using Work = std::function<void(Queue&, const Options&)>;

  /// An expression also takes booleans, and outputs that overlap its inputs.
  enum class Kind { routine, expression };

  ArrayCall(nb::handle math_mode, nb::handle device, Kind kind = Kind::routine);

  /// `argument` is an array, or a view of one. The result lasts as long as the call.
  const Operand& add(std::string_view name, nb::handle argument, Access access);

  /// Adds a new array from the library of those before it.
  const Operand& add_new(std::string_view name, const Shape& shape, Type type);

  void run(const Work& work);

  /// What the caller receives for an output, which `argument` was unless it is new.
  nb::object present(const Operand& output, nb::handle argument) const;

 private:
  void require_same_home(const Operand& operand, const Library* library) const;
  void require_outputs_apart() const;
  void run_on_copies(const Work& work);
  void run_in_place(const Work& work);

  Kind kind_;
  MathMode math_mode_;
  std::optional<std::string> device_;
  const Library* library_ = nullptr;
  std::vector<Operand> operands_;
};

}  // namespace temper::python
