#pragma once

#include <algorithm>
#include <array>
#include <atomic>

#include "compat/blas/operand.hpp"

namespace temper::system_blas {

/// A host BLAS's sgemm, dgemm, cgemm and zgemm, under Fortran's conventions.
using Gemms = std::array<void*, 4>;

/// What one exported function remembers.
struct Entry {
  const char* name;
  Type type;  ///< Of its vectors and matrices.
  bool is_fortran;
  bool has_wide_integers = false;  ///< Of 64 bits.
  /// Of the library that `host` is in. Null for the host BLAS of libblas.so.3.
  const Gemms* gemms = nullptr;

  /// The host BLAS's function of the same name, once it has been looked for.
  std::atomic<void*> host = nullptr;
  /// Once set, a small call goes there without further thought.
  std::atomic<bool> forwards_small_calls = false;
};

template <size_t kSize>
struct Name {
  constexpr Name(const char (&letters)[kSize]) { std::copy_n(letters, kSize, text); }
  constexpr bool is_fortran() const { return text[kSize - 2] == '_'; }
  char text[kSize];
};

template <Name kName, Type kType>
constinit inline Entry entry = {kName.text, kType, kName.is_fortran()};

}  // namespace temper::system_blas
