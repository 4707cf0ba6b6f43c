#include "array.hpp"

#include <algorithm>

namespace temper::python {
namespace {

Type type_of_dtype(nb::handle dtype, std::string_view name) {
  // NumPy takes microseconds to work out a dtype's name.
  static const nb::handle known = nb::dict().release();
  if (PyObject* found = PyDict_GetItem(known.ptr(), dtype.ptr())) {
    return static_cast<Type>(nb::cast<int>(nb::handle(found)));
  }
  const nb::str spelling(dtype);  // Not the plain name if the byte order is foreign.
  const Type type = type_named(spelling.c_str(), name);
  known[dtype] = static_cast<int>(type);
  return type;
}

}  // namespace

Type type_named(std::string_view type, std::string_view name) {
  const auto* facts = std::ranges::find(kElementTypes, type, &ElementType::name);
  if (facts == kElementTypes.end()) reject_element_type(name, type);
  return facts->type;
}

void reject_element_type(std::string_view name, std::string_view type) {
  std::string known;
  for (const ElementType& facts : kElementTypes) {
    // Only expressions take truths, and only `quantized` takes bytes.
    if (facts.type == Type::boolean || facts.type >= Type::q8_0) continue;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", facts.name);
  }
  reject_type("{} has the element type {}; it must be one of {}", name, type, known);
}

bool Array::empty() const { return std::ranges::count(axes, 0, &Axis::size) > 0; }

Shape Array::shape() const {
  Shape sizes(axes.size());
  std::ranges::transform(axes, sizes.begin(), &Axis::size);
  return sizes;
}

std::string to_string(const Shape& shape) {
  std::string sizes;
  for (const int64_t size : shape) sizes += fmt::format("{}{}", sizes.empty() ? "" : ", ", size);
  return fmt::format("({}{})", sizes, shape.size() == 1 ? "," : "");
}

std::pair<int64_t, int64_t> reach_of(const Array& array) {
  std::pair<int64_t, int64_t> reach = {0, 0};
  for (const Axis& axis : array.axes) {
    (axis.stride < 0 ? reach.first : reach.second) += (axis.size - 1) * axis.stride;
  }
  return reach;
}

Array layout_from_attributes(nb::handle array, std::string_view name) {
  const auto shape = nb::cast<nb::tuple>(array.attr("shape"));
  const auto strides = nb::cast<nb::tuple>(array.attr("strides"));
  if (strides.size() != shape.size()) {
    reject_value("{} has {} axes but {} strides", name, shape.size(), strides.size());
  }
  Array layout = {.type = type_of_dtype(array.attr("dtype"), name),
                  .axes = std::vector<Axis>(shape.size())};
  for (size_t i = 0; i < shape.size(); ++i) {
    layout.axes[i] = {nb::cast<int64_t>(shape[i]), nb::cast<int64_t>(strides[i])};
  }
  return layout;
}

nb::object to_tuple(const Shape& shape) {
  nb::object tuple = nb::steal(PyTuple_New(std::ssize(shape)));
  if (!tuple.is_valid()) throw nb::python_error();
  for (ssize_t i = 0; i < std::ssize(shape); ++i) {
    PyTuple_SetItem(tuple.ptr(), i, nb::int_(shape[i]).release().ptr());
  }
  return tuple;
}

}  // namespace temper::python
