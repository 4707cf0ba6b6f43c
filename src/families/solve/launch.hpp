#pragma once

#include "families/family.hpp"

namespace temper::impl::triangular {

/// The parameters of the trisolve family; trisolve.cpp says what each means.
struct Blocking {
  int64_t threads, block, cols, step_rows, item_rows, item_cols, one_pass;
};

/// With the buffers `a` and `c`, and the size `m`. Kernels know only lower triangles, so an upper
/// one and its c come reversed.
Launch solve_launch(std::string_view kernel, const TriangularSystem& problem,
                    const Blocking& blocking);

}  // namespace temper::impl::triangular
