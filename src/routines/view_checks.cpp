#include "routines/view_checks.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "routines/overlap.hpp"

namespace temper::impl {
namespace {

/// How far a view's elements reach, in arithmetic that rejects what overflows.
class Reach {
 public:
  Reach(const View& view, std::string_view name)
      : name_(name), element_(size_of(view.type)), first_(view.offset), last_(view.offset) {
    if (view.is_plain()) {
      extend(product(view.rows - 1, view.row_stride));
      extend(product(view.cols - 1, view.col_stride));
    } else if (view.storage() == Storage::packed) {
      extend(product(view.rows - view.rows / 2, view.rows | 1) - 1);  // n (n + 1) / 2 elements.
    } else {
      extend_by_band(view);
    }
    if (view.batch_offsets.empty()) {
      extend(product(view.batch - 1, view.batch_stride));
    } else {
      const auto [lowest, highest] = std::ranges::minmax(view.batch_offsets);
      first_ = with_offset(exact_sum(first_, lowest));
      last_ = with_offset(exact_sum(last_, highest));
    }
  }

  int64_t first() const { return first_; }

  /// From the start of the memory to the end of the last element.
  int64_t bytes() const {
    return with_offset(
        exact_product(with_offset(exact_sum(std::max<int64_t>(last_, 0), 1)), element_));
  }

 private:
  int64_t fitting(std::optional<int64_t> value) const {
    if (!value) reject("{}'s sizes and strides overflow 64 bits", name_);
    return *value;
  }

  int64_t with_offset(std::optional<int64_t> value) const {
    if (!value) reject("{}'s offset, sizes and strides overflow 64 bits", name_);
    return *value;
  }

  int64_t product(int64_t a, int64_t b) const { return fitting(exact_product(a, b)); }

  void extend(int64_t distance) {
    fitting(exact_product(distance, element_));
    int64_t& end = distance < 0 ? first_ : last_;
    end = with_offset(exact_sum(end, distance));
  }

  /// The lowest and highest places of the stored elements both lie at corners of the band.
  void extend_by_band(const Layout& band) {
    const auto sum_up_to = [](int64_t a, int64_t b, int64_t most) {
      return std::min(exact_sum(a, b).value_or(most), most);
    };
    const int64_t last_row = band.rows - 1;
    const int64_t last_col = sum_up_to(last_row, band.above, band.cols - 1);
    int64_t lowest = 0, highest = 0;
    for (const int64_t corner : {int64_t{0}, last_col, band.above, last_row - band.below}) {
      const int64_t col = std::clamp<int64_t>(corner, 0, last_col);
      for (const int64_t row :
           {std::max<int64_t>(col - band.above, 0), sum_up_to(col, band.below, last_row)}) {
        const int64_t place =
            fitting(exact_sum(product(row, band.row_stride), product(col, band.col_stride)));
        lowest = std::min(lowest, place);
        highest = std::max(highest, place);
      }
    }
    extend(lowest);
    extend(highest);
  }

  std::string_view name_;
  int64_t element_, first_, last_;
};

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

  const Reach reach(view, name);
  const int64_t bytes = reach.bytes();
  if (view.by_pointers) {
    if (view.batch <= view.memory.bytes / int64_t{sizeof(uint64_t)}) return;
    reject("{} needs {} pointers but its memory has {} bytes", name, view.batch, view.memory.bytes);
  }
  if (reach.first() < 0) {
    reject("{} reaches element {}, before the start of its memory", name, reach.first());
  }
  if (bytes > view.memory.bytes) {
    reject("{} needs {} bytes but its memory has {}", name, bytes, view.memory.bytes);
  }
}

void require_distinct_elements(const View& output, std::string_view name) {
  const bool is_usual =
      output.batch == 1 && output.row_stride == 1 && output.col_stride >= output.rows;
  if (is_usual || output.empty()) return;
  View whole = output.by_pointers ? matrix_of(output, 0) : output;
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
  if (input.by_pointers || output.by_pointers) return;  // Only the device knows where they lie.
  if (overlap(region_of(input), region_of(output))) {
    reject("{} overlaps {}; the output needs memory of its own", output_name, input_name);
  }
}

void require_batch(const View& view, std::string_view name, int64_t batch) {
  if (view.by_pointers && view.batch != batch) {
    reject("{} has {} pointers but the output's batch is {}; it needs one for each matrix", name,
           view.batch, batch);
  }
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
      scalar.cols != 1 || !scalar.is_plain() || scalar.is_batch_by_table()) {
    reject("{} on the device must be a plain 1x1 view of {}, or a strided batch of them", name,
           name_of(type));
  }
  require_in_bounds(scalar, name);
  require_batch(scalar, name, batch);
}

}  // namespace temper::impl
