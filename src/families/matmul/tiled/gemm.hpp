#pragma once

#include "families/family.hpp"

namespace temper::impl {

/// The portable matrix product for GPUs: kernels/matmul/tiled/gemm.cl.
const Family& gemm_family();

}  // namespace temper::impl
