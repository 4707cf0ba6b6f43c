#pragma once

#include <CL/cl_icd.h>

namespace temper::testing {

/// Makes a driver compile each source only once, for the one device of its contexts. A sweep asks
/// for the same kernel hundreds of times, and PoCL takes 40 ms even to find it in its own cache.
void remember_binaries(cl_icd_dispatch& driver);

}  // namespace temper::testing
