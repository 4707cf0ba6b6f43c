#pragma once

#include "errors.hpp"

#include <optional>
#include <temper/temper.hpp>

namespace temper::python {

/// How an array is to be read: what the functions such as lower_triangular have said of it.
struct Form {
  temper_storage storage = TEMPER_DENSE;
  int64_t banded_rows = 0;
  int64_t sub_diagonals = 0;
  int64_t super_diagonals = 0;
  bool transposed = false;
  bool conjugated = false;
  temper_structure structure = TEMPER_GENERAL;
  temper_triangle triangle = TEMPER_NO_TRIANGLE;  ///< After any transposition.
  bool unit_diagonal = false;
  std::optional<Type> blocks;  ///< That the bytes along the array's last axis are.

  bool is_plain() const {
    return storage == TEMPER_DENSE && structure == TEMPER_GENERAL && !unit_diagonal;
  }
};

/// Python's temper.View.
struct FormedArray {
  nb::object array;
  Form form;

  /// `argument` is one of these, or a bare array.
  static FormedArray of(nb::handle argument);
};

void bind_forms(nb::module_& module);

}  // namespace temper::python
