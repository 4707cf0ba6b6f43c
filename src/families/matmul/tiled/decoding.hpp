#pragma once

#include "families/family.hpp"

// How the family takes a quantised product; see kernels/matmul/tiled/decoding.h.
namespace temper::impl::tiled {

/// What decoding adds to a plain product. All zeros for one that has none.
struct Decoding {
  double a_instructions = 0, b_instructions = 0;  ///< For each value, on its way to local memory.
  int64_t passes =
      0;  ///< Of the multiply-adds over a run, each then scaled; 0 if values are staged.
  double a_bytes_share = 0;  ///< Of what a plain a would take.

  explicit operator bool() const { return a_instructions > 0; }
};

/// The plain product of what is in local memory, and how it gets there.
struct Staged {
  Product product;
  Decoding decoding;
};

Staged staged_of(const Product& product);

}  // namespace temper::impl::tiled
