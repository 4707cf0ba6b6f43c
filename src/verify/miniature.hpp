#pragma once

#include "problems/problem.hpp"

namespace temper::impl {

/// How a miniature's extents end.
enum class Edges : uint8_t {
  same,        ///< With the remainders that the problem's have.
  just_past,   ///< A few elements past a whole number of blocks.
  just_short,  ///< A few elements short of where the problem's end.
};

/// A problem of a few megabytes at most, which a Trial can take. It keeps what decides how kernels
/// are compiled: types, structure and alignment. Unless `keeps_widths`, edges that are not the same
/// are odd, which may narrow the accesses.
Problem miniature_of(const Problem& problem, Edges edges = Edges::same, bool keeps_widths = true);

}  // namespace temper::impl
