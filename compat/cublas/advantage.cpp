#include "compat/cublas/advantage.hpp"

#include <algorithm>

namespace temper::cublas_face {

// The lead comes from the f64 matrix units, which other GPUs of the same architecture have fewer
// of.
bool is_measured_gpu(std::string_view name) {
  return name == "NVIDIA H100 80GB HBM3" || name == "NVIDIA H200";
}

bool temper_wins(const Work& work) {
  if (work.type != Type::f32 || work.is_scattered) return false;
  switch (work.routine) {
    case Routine::gemm: return std::min(work.m, work.n) > 1 && work.multiply_adds() >= 0x1p21;
    case Routine::syrk:
    case Routine::trsm: return std::min({work.m, work.n, work.k}) >= 128;
    case Routine::gemv: return false;
    default: return work.m >= int64_t{1} << 20;
  }
}

}  // namespace temper::cublas_face
