#include "form.hpp"

#include <nanobind/stl/string.h>

#include "array.hpp"

namespace temper::python {
namespace {

FormedArray transposed(nb::handle argument) {
  FormedArray view = FormedArray::of(argument);
  Form& form = view.form;
  form.transposed = !form.transposed;
  if (form.triangle != TEMPER_NO_TRIANGLE) {
    form.triangle = form.triangle == TEMPER_LOWER ? TEMPER_UPPER : TEMPER_LOWER;
  }
  return view;
}

FormedArray conjugated(nb::handle argument) {
  FormedArray view = FormedArray::of(argument);
  view.form.conjugated = !view.form.conjugated;
  return view;
}

template <temper_structure kStructure>
FormedArray structured(nb::handle argument, bool is_lower) {
  FormedArray view = FormedArray::of(argument);
  if (view.form.structure != TEMPER_GENERAL) {
    reject_value("the view is triangular, symmetric or Hermitian already");
  }
  view.form.structure = kStructure;
  view.form.triangle = is_lower ? TEMPER_LOWER : TEMPER_UPPER;
  return view;
}

FormedArray unit_diagonal(nb::handle argument) {
  FormedArray view = FormedArray::of(argument);
  view.form.unit_diagonal = true;
  return view;
}

FormedArray stored(nb::handle array, const Form& form) {
  if (nb::isinstance<FormedArray>(array)) {
    reject_type("banded, packed and quantised storage is made from an array, and not from a view");
  }
  return {nb::borrow(array), form};
}

FormedArray banded(nb::handle array, int64_t rows, int64_t sub_diagonals, int64_t super_diagonals) {
  if (rows < 0 || sub_diagonals < 0 || super_diagonals < 0) {
    reject_value("banded: the counts of rows and diagonals are {}, {} and {}; none can be negative",
                 rows, sub_diagonals, super_diagonals);
  }
  return stored(array, {TEMPER_BANDED, rows, sub_diagonals, super_diagonals});
}

FormedArray packed(nb::handle array, bool by_columns) {
  return stored(array, {by_columns ? TEMPER_PACKED_BY_COLUMNS : TEMPER_PACKED_BY_ROWS});
}

FormedArray quantized(nb::handle array, const std::string& format) {
  const auto* facts = std::ranges::find(kElementTypes, format, &ElementType::short_name);
  if (facts == kElementTypes.end() || !has_blocks(facts->type))
    reject_value("quantized: the format is '{}'; it must be q8_0, q4_0, q4_k or mxfp4", format);
  return stored(array, {.blocks = facts->type});
}

}  // namespace

FormedArray FormedArray::of(nb::handle argument) {
  if (nb::isinstance<FormedArray>(argument)) return *nb::inst_ptr<FormedArray>(argument);
  return {.array = nb::borrow(argument)};
}

void bind_forms(nb::module_& module) {
  const nb::class_<FormedArray> view(module, "View",
                                     "An array with a way to read it, from a function such as "
                                     "lower_triangular. It copies nothing.");
  module.def("transposed", transposed);
  module.def("conjugated", conjugated);
  module.def("triangular", structured<TEMPER_TRIANGULAR>);
  module.def("symmetric", structured<TEMPER_SYMMETRIC>);
  module.def("hermitian", structured<TEMPER_HERMITIAN>);
  module.def("unit_diagonal", unit_diagonal);
  module.def("banded", banded);
  module.def("packed", packed);
  module.def("quantized", quantized);
}

}  // namespace temper::python
