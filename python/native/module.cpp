#include <nanobind/stl/string_view.h>

#include "elements.hpp"
#include "form.hpp"
#include "fused.hpp"
#include "gil.hpp"
#include "library.hpp"
#include "matmul.hpp"
#include "routines.hpp"
#include "tuning.hpp"

namespace temper::python {
namespace {

nb::list list_devices() {
  const std::vector<DeviceInfo> all = without_gil(devices);
  constexpr std::array kTypes = {"GPU", "CPU", "accelerator"};
  nb::list rows;
  for (const DeviceInfo& device : all) {
    rows.append(nb::make_tuple(device.id, device.name,
                               device.backend == TEMPER_CUDA ? "cuda" : "opencl",
                               kTypes.at(device.type - TEMPER_GPU), device.memory_bytes,
                               device.max_buffer_bytes, device.has_fp64 != 0));
  }
  return rows;
}

/// None where the arrays' library must see the operation.
nb::object matmul_unless_watched(nb::handle a, nb::handle b, nb::handle math_mode,
                                 nb::handle device) {
  return library_of(a)->watches(a, b) ? nb::none() : matmul(a, b, nb::none(), math_mode, device);
}

/// Unlike PyErr_SetString, this copes with a message that is not UTF-8.
void set_error(PyObject* kind, const char* message) { PyErr_Format(kind, "%s", message); }

void translate(const std::exception_ptr& thrown, void* library_error) try {
  std::rethrow_exception(thrown);
} catch (const Misuse& misuse) {
  set_error(misuse.kind, misuse.what());
} catch (const Error& error) {
  const bool is_misuse = error.status() == TEMPER_INVALID_ARGUMENT;
  set_error(is_misuse ? PyExc_ValueError : static_cast<PyObject*>(library_error), error.what());
} catch (const std::bad_alloc&) {
  set_error(static_cast<PyObject*>(library_error), "the host is out of memory");
}

void bind(nb::module_& module) {
  // Caches keep a few objects until the process ends.
  nb::set_leak_warnings(false);
  PyObject* error = PyErr_NewExceptionWithDoc(
      "temper.Error", "A valid call failed: for want of a device or memory, or in the driver.",
      PyExc_RuntimeError, nullptr);
  module.attr("Error") = nb::handle(error);
  nb::register_exception_translator(translate, error);

  const auto any = nb::arg().none();
  module.attr("version") = temper_version();
  module.def("devices", list_devices, kInCallScope);
  module.def("matmul", matmul, any, any, any, any, any, kInCallScope);
  module.def("run", run_routine, nb::arg(), nb::arg(), any, any, kInCallScope);
  module.def("matmul_unless_watched", matmul_unless_watched, any, any, any, any, kInCallScope);
  module.def(
      "may_have_tangents",
      [](nb::handle tensor) { return library_of(tensor)->may_have_tangents(); }, kInCallScope);
  bind_elements(module);
  bind_fused(module);
  bind_exit(module);
  bind_forms(module);
  bind_tuning(module);
}

}  // namespace
}  // namespace temper::python

NB_MODULE(_native, module) { temper::python::bind(module); }
