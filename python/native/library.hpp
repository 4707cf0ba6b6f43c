#pragma once

#include <memory>
#include <span>

#include "operand.hpp"
#include "queues.hpp"

namespace temper::python {

/// Where a call runs, and how it joins the caller's other work.
struct Ordering {
  SharedQueue queue;
  std::vector<Event> wait_for;
  bool needs_completion = false;
};

/// A Python library of arrays.
class Library {
 public:
  virtual ~Library() = default;

  virtual std::string_view title() const = 0;

  /// Refuses a call that the library would have to record, in order to repeat it later.
  virtual void require_eager_mode() const {}

  /// Whether the library must see an operation on these, to record, cast, batch or differentiate
  /// it.
  virtual bool watches(nb::handle /*a*/, nb::handle /*b*/) const { return false; }

  /// Whether it is computing derivatives in the forward mode, or under a transform.
  virtual bool may_have_tangents() const { return false; }

  virtual Array describe(nb::handle array, std::string_view name, Access access) const = 0;

  /// A new array beside `like`, not initialised.
  virtual nb::object allocate(const Operand& like, const Shape& shape, Type type) const = 0;

  /// What the caller receives for a result from `allocate`.
  virtual nb::object present(const Operand& result) const { return result.object; }

  /// Not called for arrays on the host.
  virtual Ordering ordering_for(std::span<const Operand> /*operands*/) const { return {}; }

  /// Called once the work is enqueued. `completion` is empty unless the ordering asked for it.
  virtual void note_work(std::span<const Operand> /*operands*/, const Event& /*completion*/) const {
  }
};

/// Null if the object is not an array. It imports nothing.
const Library* library_of(nb::handle object);

// Each takes the module, which the caller has imported. A library is never destroyed.
const Library& numpy_library(nb::handle numpy);
const Library& pyopencl_library(nb::handle pyopencl);
const Library& cupy_library(nb::handle cupy);
const Library& torch_library(nb::handle torch);
const Library& temper_library(nb::handle module);
const Library& other_dlpack_library();

}  // namespace temper::python
