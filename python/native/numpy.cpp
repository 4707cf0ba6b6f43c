#include "library.hpp"

namespace temper::python {
namespace {

class NumPy final : public Library {
 public:
  explicit NumPy(nb::handle numpy) : numpy_(nb::borrow(numpy)) {}

  std::string_view title() const override { return "NumPy"; }

  Array describe(nb::handle array, std::string_view name, Access /*access*/) const override {
    Array described = layout_from_attributes(array, name);
    const nb::object data = array.attr("__array_interface__")["data"];
    described.start = nb::cast<intptr_t>(data[0]);
    described.read_only = nb::cast<bool>(data[1]);
    return described;
  }

  nb::object allocate(const Operand& /*like*/, const Shape& shape, Type type) const override {
    return numpy_.attr("empty")(to_tuple(shape), facts_of(type).name);
  }

  /// NumPy's own functions give a scalar where the result has no axes.
  nb::object present(const Operand& result) const override {
    if (result.array.axes.empty()) return result.object[nb::tuple()];
    return result.object;
  }

 private:
  nb::object numpy_;
};

}  // namespace

const Library& numpy_library(nb::handle numpy) {
  static const auto& library = *new NumPy(numpy);
  return library;
}

}  // namespace temper::python
