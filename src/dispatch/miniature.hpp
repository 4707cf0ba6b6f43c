#pragma once

#include "core/problem.hpp"

namespace temper::impl {

/// A problem of a few megabytes at most, which a Trial can take. It keeps what decides how kernels
/// are compiled: types, structure, alignment, and the remainders of extents and strides.
Problem miniature_of(const Problem& problem);

}  // namespace temper::impl
