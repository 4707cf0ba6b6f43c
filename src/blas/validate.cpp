#include "blas/validate.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <vector>

#include "core/error.hpp"
#include "core/per_thread.hpp"
#include "core/problem.hpp"

namespace temper::impl {
namespace {

// Three products of 63-bit numbers cannot overflow this once each is checked to fit 64 bits.
__extension__ using Wide = __int128;

/// A matrix as lines of evenly spaced elements, with both strides made positive.
struct Lattice {
  int64_t length, step;  ///< Along a line.
  int64_t lines, line_step;

  explicit Lattice(Layout layout) {
    normalize_strides(layout);
    if (transpose_of(layout) != Transpose::none) layout = transposed(layout);
    length = layout.rows;
    step = std::abs(layout.row_stride);
    lines = layout.cols;
    line_step = std::abs(layout.col_stride);
  }

  int64_t reach() const { return (length - 1) * step + (lines - 1) * line_step; }

  bool repeats_an_element() const {
    if ((length > 1 && step == 0) || (lines > 1 && line_step == 0)) return true;
    if (length == 1 || lines == 1) return false;
    const int64_t common = std::gcd(step, line_step);
    return line_step / common < length && step / common < lines;
  }

  /// Whether it shares an element with itself moved by `distance`, which is not negative.
  bool meets_itself_at(int64_t distance) const {
    if (distance > reach()) return false;
    if (lines == 1) return step == 0 || distance % step == 0;
    // Only lines that start within a line's reach of the distance can meet.
    const int64_t line_reach = (length - 1) * step;
    const int64_t last = std::min((distance + line_reach) / line_step, lines - 1);
    for (int64_t line = last; line > -lines; --line) {
      const int64_t along = distance - line * line_step;
      if (along > line_reach) break;
      if (std::abs(along) <= line_reach && along % step == 0) return true;
    }
    return false;
  }
};

[[noreturn]] void reject_overlap(std::string_view name, int64_t distance) {
  reject(
      "two matrices of {}'s batch overlap, starting {} elements apart; each output needs memory of "
      "its own",
      name, distance);
}

void require_distinct_offsets(const View& output, const Lattice& matrix, std::string_view name) {
  static const PerThread<std::vector<int64_t>> kept;  // So that a warm call need not allocate.
  std::vector<int64_t>& sorted = kept.get();
  sorted.assign(output.batch_offsets.begin(), output.batch_offsets.end());
  std::ranges::sort(sorted);
  for (auto first = sorted.begin(); first != sorted.end(); ++first) {
    for (auto next = first + 1; next != sorted.end() && *next - *first <= matrix.reach(); ++next) {
      if (matrix.meets_itself_at(*next - *first)) reject_overlap(name, *next - *first);
    }
  }
}

/// Where the first matrix starts, in bytes from the start of what its memory is part of.
int64_t first_byte(const View& view) {
  const int64_t offset = view.offset + (view.batch_offsets.empty() ? 0 : view.batch_offsets[0]);
  return view.memory.start + offset * size_of(view.type);
}

/// A matrix as runs of adjacent bytes, evenly spaced.
struct Block {
  int64_t start, run_bytes;
  int64_t runs, pitch;

  /// Nothing if neither dimension is contiguous.
  static std::optional<Block> of(const View& view) {
    const Lattice lattice(view);
    const int64_t element = size_of(view.type);
    const int64_t lowest = std::min<int64_t>((view.rows - 1) * view.row_stride, 0) +
                           std::min<int64_t>((view.cols - 1) * view.col_stride, 0);
    const int64_t start = first_byte(view) + lowest * element;
    if (lattice.step <= 1) {
      const int64_t run = (lattice.length - 1) * lattice.step + 1;
      return Block{start, run * element, lattice.lines, lattice.line_step * element};
    }
    if (lattice.lines == 1) return Block{start, element, lattice.length, lattice.step * element};
    return std::nullopt;
  }

  int64_t end() const { return start + (runs - 1) * pitch + run_bytes; }

  bool meets_run(int64_t first, int64_t bytes) const {
    if (first >= end() || first + bytes <= start) return false;
    if (pitch == 0 || first < start + run_bytes) return true;
    // The first run that ends after `first`.
    return start + ((first - start - run_bytes) / pitch + 1) * pitch < first + bytes;
  }

  bool meets(const Block& other) const {
    if (other.start >= end() || other.end() <= start) return false;
    // With one pitch, all runs lie alike against the other block's: the later start decides.
    if (pitch == other.pitch) {
      return other.start >= start ? meets_run(other.start, other.run_bytes)
                                  : other.meets_run(start, run_bytes);
    }
    if (other.runs > runs) return other.meets(*this);
    for (int64_t run = 0; run < other.runs; ++run) {
      if (meets_run(other.start + run * other.pitch, other.run_bytes)) return true;
    }
    return false;
  }
};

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

/// Elements that the view surely keeps. What lies in its other triangle is the caller's to use.
View core_of(View view) {
  if (view.is_plain()) return view;
  const int64_t diagonal = std::min(view.rows, view.cols);
  const bool is_packed = view.storage() == Storage::packed;
  view.rows = is_packed ? diagonal * (diagonal + 1) / 2 : diagonal;
  view.row_stride = is_packed || diagonal == 1 ? 1 : view.row_stride + view.col_stride;
  view.cols = 1;
  view.row_bend = view.col_bend = 0;
  return view;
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

void require_shape(const View& view, std::string_view name, int64_t rows, int64_t cols) {
  if (view.rows != rows || view.cols != cols) {
    reject("{} is {}x{}; it must be {}x{}", name, view.rows, view.cols, rows, cols);
  }
}

void require_distinct_elements(const View& output, std::string_view name) {
  if (output.empty() || output.storage() == Storage::packed) return;
  const Lattice matrix(output);
  if (matrix.repeats_an_element()) {
    reject(
        "{} is {}x{} with strides {} and {}, so its elements overlap; the leading dimension must "
        "cover a whole column or row",
        name, output.rows, output.cols, output.row_stride, output.col_stride);
  }
  if (output.batch == 1) return;
  if (!output.batch_offsets.empty()) return require_distinct_offsets(output, matrix, name);

  const int64_t stride = std::abs(output.batch_stride);
  // The usual interleaving needs no search: matrices side by side within a leading dimension.
  const int64_t side_by_side = (matrix.length - 1) * matrix.step + (output.batch - 1) * stride;
  if (stride > (matrix.length - 1) * matrix.step && side_by_side < matrix.line_step) return;
  for (int64_t apart = 1; apart < output.batch && apart * stride <= matrix.reach(); ++apart) {
    if (matrix.meets_itself_at(apart * stride)) reject_overlap(name, apart * stride);
  }
}

void require_apart(const View& input, std::string_view input_name, const View& output,
                   std::string_view output_name) {
  if (input.memory.whole() != output.memory.whole() || input.empty() || output.empty()) return;
  const std::optional<Block> from = Block::of(core_of(input));
  const std::optional<Block> to = Block::of(core_of(output));
  const bool overlap = from && to ? from->meets(*to) : first_byte(input) == first_byte(output);
  if (overlap) {
    reject("{} overlaps {}; the output needs memory of its own", output_name, input_name);
  }
}

void require_batch(const View& view, std::string_view name, int64_t batch) {
  if (view.batch != batch && view.batch != 1) {
    reject("{} has a batch of {} but the output's is {}; it must be the same, or 1", name,
           view.batch, batch);
  }
}

void require_scalar(const Scalar& scalar, std::string_view name, DType type, int64_t batch) {
  if (const View* view = scalar.device) {
    if ((view->type != type && view->type != real_of(type)) || view->rows != 1 || view->cols != 1 ||
        !view->is_plain() || !view->batch_offsets.empty()) {
      reject("{} on the device must be a plain 1x1 view of {}, or a strided batch of them", name,
             name_of(type));
    }
    require_in_bounds(*view, name);
    require_batch(*view, name, batch);
  } else if (scalar.is_host_value()) {
    require_value(scalar.value, name, type);
  } else if (std::ssize(scalar.per_matrix) != batch) {
    reject("{} has {} values for a batch of {}; give one, or one for each matrix", name,
           scalar.per_matrix.size(), batch);
  }
  for (const Number value : scalar.per_matrix) require_value(value, name, type);
}

}  // namespace temper::impl
