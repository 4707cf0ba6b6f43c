#include <nanobind/stl/string_view.h>

#include "form.hpp"
#include "matmul.hpp"
#include "queues.hpp"
#include "routines.hpp"
#include "tuning.hpp"

namespace temper::python {
namespace {

nb::list list_devices() {
  require_usable_drivers();
  std::vector<DeviceInfo> all;
  {
    const nb::gil_scoped_release unlocked;
    all = devices();
  }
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

/// Unlike PyErr_SetString, this copes with a message that is not UTF-8.
void set_error(PyObject* kind, const char* message) { PyErr_Format(kind, "%s", message); }

void translate(const std::exception_ptr& thrown, void* library_error) try {
  std::rethrow_exception(thrown);
} catch (const Misuse& misuse) {
  set_error(misuse.kind, misuse.what());
} catch (const Error& error) {
  const bool is_misuse = error.status() == TEMPER_INVALID_ARGUMENT;
  set_error(is_misuse ? PyExc_ValueError : static_cast<PyObject*>(library_error), error.what());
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
  module.def("devices", list_devices);
  module.def("matmul", matmul, any, any, any, any, any);
  module.def("run", run_routine, nb::arg(), nb::arg(), any, any);
  bind_forms(module);
  bind_tuning(module);
}

}  // namespace
}  // namespace temper::python

NB_MODULE(_native, module) { temper::python::bind(module); }
