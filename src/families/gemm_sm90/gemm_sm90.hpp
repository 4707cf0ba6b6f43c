#pragma once

#include "families/family.hpp"

namespace temper::impl {

/// The matrix product on Hopper's copy engine and warpgroup instructions: kernels/gemm_sm90.cl.
const Family& gemm_sm90_family();

}  // namespace temper::impl
