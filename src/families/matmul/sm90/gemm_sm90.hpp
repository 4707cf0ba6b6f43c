#pragma once

#include "families/family.hpp"

namespace temper::impl {

/// The matrix product on Hopper's TMA and warpgroup instructions: kernels/matmul/sm90/gemm_sm90.cl.
const Family& gemm_sm90_family();

}  // namespace temper::impl
