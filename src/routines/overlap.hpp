#pragma once

#include <cstdint>
#include <span>

#include "core/inline_vector.hpp"
#include "core/view.hpp"

// Exact tests for shared bytes. Separate ranges, and blocks of one array, take constant time.
// Anything else takes n log n in the number of rows or columns.
namespace temper::impl {

struct Axis {
  int64_t size;
  int64_t stride;  ///< In bytes.
};

inline constexpr size_t kMostAxes = 64;

/// The bytes of a strided array that is not empty. No byte's address is negative or overflows.
struct Region {
  int64_t start = 0;  ///< The address of the element whose indices are all 0.
  int64_t element_bytes = 1;
  InlineVector<Axis, kMostAxes + 1> axes;  ///< The search adds one, for the bytes of an element.
  std::span<const int64_t> offsets;        ///< In elements: the array repeats at each.
  /// Only these diagonals count, of the matrix that the first two axes span.
  int64_t below = kAllDiagonals;
  int64_t above = kAllDiagonals;
};

/// The elements that the view stores. Addresses count from the start of `view.memory.whole()`.
Region region_of(const View& view);

bool overlap(const Region& x, const Region& y);

/// Whether two of its own elements share a byte. All of its diagonals count.
bool overlaps_itself(const Region& region);

}  // namespace temper::impl
