#pragma once

#include <nanobind/nanobind.h>

#include <complex>

namespace temper::python {

/// As PyComplex_AsCComplex, which the stable ABI lacks: a failure leaves Python's error set.
inline std::complex<double> complex_of(nanobind::handle number) {
  PyObject* const given = number.ptr();
  const bool is_real = PyFloat_Check(given) || PyLong_Check(given) ||
                       !(PyComplex_Check(given) || nanobind::hasattr(number.type(), "__complex__"));
  if (is_real) return PyFloat_AsDouble(given);
  const auto value = nanobind::steal(
      PyObject_CallFunctionObjArgs(reinterpret_cast<PyObject*>(&PyComplex_Type), given, nullptr));
  if (!value.is_valid()) return {};
  return {PyComplex_RealAsDouble(value.ptr()), PyComplex_ImagAsDouble(value.ptr())};
}

}  // namespace temper::python
