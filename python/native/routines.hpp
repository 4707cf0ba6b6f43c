#pragma once

#include <string_view>

#include "errors.hpp"

namespace temper::python {

/// Calls the routine of this name with its arguments in the C++ interface's order. Returns a
/// reduction's result, and None for the other routines.
nb::object run_routine(std::string_view name, const nb::tuple& arguments, nb::handle math_mode,
                       nb::handle device);

}  // namespace temper::python
