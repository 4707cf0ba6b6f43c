#include "library.hpp"

#include <algorithm>
#include <utility>

namespace temper::python {
namespace {

/// The module, if it is imported and the object is of its class with this name.
nb::object module_of(nb::handle object, const char* module_name, const char* class_name) {
  nb::object module = nb::steal(PyImport_GetModule(nb::str(module_name).ptr()));
  if (!module.is_valid()) return {};
  const nb::object array_class = nb::getattr(module, class_name, nb::none());
  return !array_class.is_none() && nb::isinstance(object, array_class) ? module : nb::object();
}

const Library* identify(nb::handle object) {
  if (module_of(object, "numpy.ma", "MaskedArray")) {
    reject_type("a masked array cannot be used, because its mask would be ignored");
  }
  if (const nb::object numpy = module_of(object, "numpy", "ndarray")) return &numpy_library(numpy);
  // Newer NumPy's scalars have __dlpack__, but they are numbers.
  if (module_of(object, "numpy", "generic")) return nullptr;
  if (const nb::object own = module_of(object, "temper._array", "Array"))
    return &temper_library(own);
  if (const nb::object cupy = module_of(object, "cupy", "ndarray")) return &cupy_library(cupy);
  if (const nb::object torch = module_of(object, "torch", "Tensor")) return &torch_library(torch);
  if (module_of(object, "pyopencl.array", "Array")) {
    return &pyopencl_library(nb::module_::import_("pyopencl"));
  }
  const bool has_dlpack =
      nb::hasattr(object, "__dlpack__") && nb::hasattr(object, "__dlpack_device__");
  return has_dlpack ? &other_dlpack_library() : nullptr;
}

}  // namespace

const Library* library_of(nb::handle object) {
  using Entry = std::pair<PyObject*, const Library*>;
  static auto& by_class = *new std::vector<Entry>;
  const nb::handle array_class = object.type();
  const auto found = std::ranges::find(by_class, array_class.ptr(), &Entry::first);
  if (found != by_class.end()) return found->second;

  const Library* library = identify(object);
  // The reference keeps another class from taking this one's address.
  by_class.emplace_back(array_class.inc_ref().ptr(), library);
  return library;
}

}  // namespace temper::python
