#pragma once

#include "families/family.hpp"

namespace temper::impl {

/// The matrix product for CPUs: kernels/matmul/cpu/gemm_cpu.cl.
const Family& gemm_cpu_family();

}  // namespace temper::impl
