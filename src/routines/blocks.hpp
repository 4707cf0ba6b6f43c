#pragma once

#include <algorithm>

#include "core/view.hpp"

// The parts into which composite routines cut their matrices.
namespace temper::impl {

struct Range {
  int64_t first, count;
};

/// Calls `visit` for each part of an extent that is cut into parts of `size`.
template <typename VisitRange>
void for_each_range(int64_t extent, int64_t size, const VisitRange& visit) {
  for (int64_t first = 0; first < extent; first += size) {
    visit(Range{first, std::min(size, extent - first)});
  }
}

/// Of a dense matrix; it keeps the structure only if it lies on the diagonal.
inline View block_of(View view, Range rows, Range cols) {
  view.offset += view.place_of(rows.first, cols.first);
  view.rows = rows.count;
  view.cols = cols.count;
  if (rows.first != cols.first) {
    view.structure = Structure::general;
    view.unit_diagonal = false;
    view.below = view.above = kAllDiagonals;
  }
  return view;
}

inline View rows_of(const View& view, Range rows) { return block_of(view, rows, {0, view.cols}); }

inline View cols_of(const View& view, Range cols) { return block_of(view, {0, view.rows}, cols); }

/// Of a square matrix, as a vector.
inline View diagonal_of(View view) {
  view.row_stride += view.col_stride;
  view.cols = 1;
  return view;
}

}  // namespace temper::impl
