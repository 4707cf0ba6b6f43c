// The calls of a function that temper.fuse has wrapped. The tracing is in _trace.py.
#pragma once

#include "errors.hpp"

namespace temper::python {

void bind_fused(nb::module_& module);

}  // namespace temper::python
