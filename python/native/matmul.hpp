#pragma once

#include "errors.hpp"

namespace temper::python {

/// NumPy's matmul. `out` may be None.
nb::object matmul(nb::handle a, nb::handle b, nb::handle out, nb::handle math_mode,
                  nb::handle device);

}  // namespace temper::python
