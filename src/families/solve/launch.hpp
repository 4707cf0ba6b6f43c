#pragma once

#include "families/family.hpp"

namespace temper::impl::triangular {

/// The parameters of the trisolve family; trisolve.cpp says what each means.
struct Blocking {
  int64_t threads, block, cols, step_rows, item_rows, item_cols, one_pass;
};

inline constexpr int64_t kByPanels = 2;  ///< As `one_pass`.

/// With the buffers `a` and `c`, and the size `m`. Kernels know only lower triangles, so an upper
/// one and its c come reversed.
Launch solve_launch(std::string_view kernel, const TriangularSystem& problem,
                    const Blocking& blocking);

/// Solves for one column without a launch for each block: by panels, by one item if `threads` is
/// 1, or else by a relay of groups.
Planned plan_one_pass(const TriangularSystem& problem, const Blocking& blocking,
                      const Target& target);

}  // namespace temper::impl::triangular
