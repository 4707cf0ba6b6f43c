// Where Temper has been measured to be faster than cuBLAS. docs/cublas.md has the figures.
#pragma once

#include <cstdint>
#include <string_view>
#include <temper/temper.hpp>

namespace temper::cublas_face {

enum class Routine { axpy, copy, scal, swap, dot, nrm2, asum, iamax, gemv, syrk, trsm, gemm };

/// What decides who serves a call. A vector's length is m.
struct Work {
  Routine routine;
  Type type;
  int64_t m, n = 1, k = 1, batch = 1;
  bool is_scattered = false;  ///< A vector has gaps, or a batch is by pointers.

  double multiply_adds() const {
    return static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k) *
           static_cast<double>(batch);
  }
};

bool is_measured_gpu(std::string_view name);

/// On such a GPU, if cuBLAS may not round the inputs.
bool temper_wins(const Work& work);

}  // namespace temper::cublas_face
