// From cublas_api.h and library_types.h, so that building needs no CUDA toolkit.
#pragma once

#include <string_view>

#include "core/error.hpp"
#include "problems/problem.hpp"

namespace temper::impl::cli::cublas {

using Handle = void*;

inline int data_type(DType type) {
  switch (type) {
    case DType::f32: return 0;
    case DType::f64: return 1;
    case DType::f16: return 2;
    case DType::i8: return 3;
    case DType::c32: return 4;
    case DType::c64: return 5;
    case DType::i32: return 10;
    case DType::bf16: return 14;
    case DType::i64: return 24;
    case DType::e4m3: return 28;
    case DType::e5m2: return 29;
    default: return -1;
  }
}

/// The mode `split` stands in for true f32, and so is compared with that.
inline int compute_type(const Problem& problem) {
  constexpr int kCompute32F = 68, kCompute64F = 70, kCompute32I = 72, kComputeTf32 = 77;
  if (is_integer(problem.value_type)) return kCompute32I;
  if (needs_fp64(problem.value_type)) return kCompute64F;
  return problem.mode == MathMode::tf32 && !is_quantized_product(problem) ? kComputeTf32
                                                                          : kCompute32F;
}

inline int operation(Transpose transpose) {
  if (transpose == Transpose::none) return 0;
  return transpose == Transpose::transpose ? 1 : 2;
}

inline void* address_of(const View& view) {
  return static_cast<std::byte*>(view.memory.handle) + view.offset * size_of(view.type);
}

inline void check(int status, std::string_view function) {
  constexpr int kNotSupported = 15;
  if (status == kNotSupported) fail(ErrorKind::unsupported, "{} does not support it", function);
  if (status != 0) fail(ErrorKind::driver, "{} returned {}", function, status);
}

}  // namespace temper::impl::cli::cublas
