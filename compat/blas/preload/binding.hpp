#pragma once

#include <optional>
#include <string_view>

#include "compat/blas/entry.hpp"

namespace temper::system_blas {

/// The parts of a name such as scipy_cblas_dgemm64_.
struct FunctionName {
  explicit FunctionName(std::string_view name);

  std::string_view prefix;   ///< That its library puts before every name.
  std::string_view routine;  ///< Without the letter of its type.
  Type type;
  bool is_fortran;
  bool says_wide;  ///< That its integers have 64 bits.
};

/// One for each host function, which lasts as long as the process. Null if the conventions of its
/// library, a handle of dlopen's, are not known.
Entry* entry_for(const char* name, void* function, void* library);

}  // namespace temper::system_blas
