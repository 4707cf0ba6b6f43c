// The memory and the layout of a temper.Array.
#pragma once

#include "errors.hpp"

namespace temper::python {

void bind_elements(nb::module_& module);

}  // namespace temper::python
