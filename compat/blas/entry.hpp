#pragma once

#include <algorithm>
#include <atomic>

#include "compat/blas/operand.hpp"

namespace temper::system_blas {

/// What one exported function remembers.
struct Entry {
  const char* name;
  Type type;  ///< Of its vectors and matrices.
  bool is_fortran;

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
