#include "core/view.hpp"

#include <cstdlib>

#include "core/error.hpp"
#include "core/text.hpp"

namespace temper::impl {
namespace {

/// How many elements lie more than `diagonals` below the main diagonal.
double elements_beyond(int64_t rows, int64_t cols, int64_t diagonals) {
  const auto side = static_cast<double>(std::max<int64_t>(rows - 1 - diagonals, 0));
  const double width = std::min(side, static_cast<double>(cols));
  return width * (side - (width - 1) / 2);
}

}  // namespace

Transpose parse_transpose(std::string_view letter) {
  const std::string name = lowercase(trimmed(letter));
  if (name == "n") return Transpose::none;
  if (name == "t") return Transpose::transpose;
  if (name == "c") return Transpose::conjugate;
  reject("'{}' is not a transpose; use N, T or C", printable(letter));
}

Transpose transpose_of(const Layout& layout) {
  // The stride of a dimension of one element says nothing.
  bool by_columns = layout.cols == 1 ||
                    (layout.rows > 1 && std::abs(layout.row_stride) <= std::abs(layout.col_stride));
  if (layout.storage() == Storage::packed) by_columns = layout.col_bend != 0;
  if (by_columns) return Transpose::none;
  return layout.conjugated ? Transpose::conjugate : Transpose::transpose;
}

double stored_elements(const Layout& layout) {
  return (static_cast<double>(layout.rows) * static_cast<double>(layout.cols) -
          elements_beyond(layout.rows, layout.cols, layout.below) -
          elements_beyond(layout.cols, layout.rows, layout.above)) *
         static_cast<double>(layout.batch);
}

double stored_bytes(const Layout& layout) {
  return stored_elements(as_bytes(layout)) * static_cast<double>(size_of(layout.type));
}

}  // namespace temper::impl
