#pragma once

#include "errors.hpp"

namespace temper::python {

/// The tuner and the database. Their arguments are the package's dataclasses.
void bind_tuning(nb::module_& module);

}  // namespace temper::python
