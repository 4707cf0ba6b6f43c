#pragma once

#include "families/family.hpp"

namespace temper::impl {

/// The last resort, for a driver that cannot compile the tiled kernels, or gets them wrong.
const Family& gemm_direct_family();

}  // namespace temper::impl
