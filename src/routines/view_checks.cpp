#include "routines/view_checks.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "routines/overlap.hpp"

namespace temper::impl {
namespace {

// Three products of 63-bit numbers cannot overflow this once each is checked to fit 64 bits.
__extension__ using Wide = __int128;

/// The lowest and highest places of the stored elements. Both lie at corners of the band.
std::pair<Wide, Wide> reach_of_band(const Layout& layout) {
  if (layout.storage() == Storage::packed)
    return {0, Wide{layout.rows} * (Wide{layout.rows} + 1) / 2 - 1};
  const Wide last_row = layout.rows - 1;
  const Wide last_col = std::min<Wide>(layout.cols - 1, last_row + layout.above);
  std::pair<Wide, Wide> reach = {0, 0};
  for (const Wide corner : {Wide{0}, last_col, Wide{layout.above}, last_row - layout.below}) {
    const Wide col = std::clamp<Wide>(corner, 0, last_col);
    for (const Wide row :
         {std::max<Wide>(col - layout.above, 0), std::min(col + layout.below, last_row)}) {
      const Wide place = row * layout.row_stride + col * layout.col_stride;
      reach = {std::min(reach.first, place), std::max(reach.second, place)};
    }
  }
  return reach;
}

void require_value(Number value, std::string_view name, DType type) {
  if (!is_complex(type) && value.imag() != 0) {
    reject("{} has the imaginary part {}, but the matrices are real", name, value.imag());
  }
  if (is_integer(type) && rounded_to(type, value) != value) {
    reject("{} is {}, but a product of integers needs a 32-bit integer", name, value.real());
  }
}

}  // namespace

void require_in_bounds(const View& view, std::string_view name) {
  if (view.rows < 0 || view.cols < 0 || view.batch < 0) {
    reject("{} is {}x{} with a batch of {}; sizes cannot be negative", name, view.rows, view.cols,
           view.batch);
  }
  if (view.structure != Structure::general && view.rows != view.cols) {
    reject("{} is {}x{}; a matrix that keeps one triangle must be square", name, view.rows,
           view.cols);
  }
  if (view.empty()) return;
  if (view.memory.handle == nullptr) reject("{} has no memory", name);
  const int64_t element = size_of(view.type);
  if (view.memory.alignment < element) {
    reject("{}'s address is not a multiple of {} bytes, the size of its elements", name, element);
  }

  Wide first = view.offset;
  Wide last = view.offset;
  const auto extend = [&](Wide distance) {
    if (distance < INT64_MIN / element || distance > INT64_MAX / element) {
      reject("{}'s sizes and strides overflow 64 bits", name);
    }
    (distance < 0 ? first : last) += distance;
  };
  if (view.is_plain()) {
    extend(Wide{view.rows - 1} * view.row_stride);
    extend(Wide{view.cols - 1} * view.col_stride);
  } else {
    const auto [lowest, highest] = reach_of_band(view);
    extend(lowest);
    extend(highest);
  }
  if (view.batch_offsets.empty()) {
    extend(Wide{view.batch - 1} * view.batch_stride);
  } else {
    const auto [lowest, highest] = std::ranges::minmax(view.batch_offsets);
    first += lowest;
    last += highest;
  }
  if (first < INT64_MIN || (last + 1) * element > INT64_MAX) {
    reject("{}'s offset, sizes and strides overflow 64 bits", name);
  }
  if (first < 0) {
    reject("{} reaches element {}, before the start of its memory", name,
           static_cast<int64_t>(first));
  }
  if ((last + 1) * element > view.memory.bytes) {
    reject("{} needs {} bytes but its memory has {}", name,
           static_cast<int64_t>((last + 1) * element), view.memory.bytes);
  }
}

void require_distinct_elements(const View& output, std::string_view name) {
  const bool is_usual =
      output.batch == 1 && output.row_stride == 1 && output.col_stride >= output.rows;
  if (is_usual || output.empty()) return;
  View whole = output;
  whole.below = whole.above = kAllDiagonals;
  if (!overlaps_itself(region_of(whole))) return;
  if (overlaps_itself(region_of(matrix_of(whole, 0)))) {
    reject(
        "{} is {}x{} with strides {} and {}, so its elements overlap; the leading dimension must "
        "cover a whole column or row",
        name, output.rows, output.cols, output.row_stride, output.col_stride);
  }
  reject("two matrices of {}'s batch overlap; each output needs memory of its own", name);
}

void require_apart(const View& input, std::string_view input_name, const View& output,
                   std::string_view output_name) {
  if (input.memory.whole() != output.memory.whole() || input.empty() || output.empty()) return;
  if (overlap(region_of(input), region_of(output))) {
    reject("{} overlaps {}; the output needs memory of its own", output_name, input_name);
  }
}

void require_batch(const View& view, std::string_view name, int64_t batch) {
  if (view.batch != batch && view.batch != 1) {
    reject("{} has a batch of {} but the output's is {}; it must be the same, or 1", name,
           view.batch, batch);
  }
}

void require_scalar(const Argument& scalar, std::string_view name, DType type, int64_t batch) {
  if (scalar.source == Source::host) return require_value(scalar.value, name, type);
  if (scalar.source == Source::host_per_matrix) {
    if (std::ssize(scalar.per_matrix) != batch) {
      reject("{} has {} values for a batch of {}; give one, or one for each matrix", name,
             scalar.per_matrix.size(), batch);
    }
    for (const Number value : scalar.per_matrix) require_value(value, name, type);
    return;
  }
  if ((scalar.type != type && scalar.type != real_of(type)) || scalar.rows != 1 ||
      scalar.cols != 1 || !scalar.is_plain() || !scalar.batch_offsets.empty()) {
    reject("{} on the device must be a plain 1x1 view of {}, or a strided batch of them", name,
           name_of(type));
  }
  require_in_bounds(scalar, name);
  require_batch(scalar, name, batch);
}

}  // namespace temper::impl
