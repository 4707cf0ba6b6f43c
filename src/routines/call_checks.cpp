#include <array>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "routines/quantized.hpp"
#include "routines/routine.hpp"
#include "routines/view_checks.hpp"

namespace temper::impl {
namespace {

using Form = ArgumentSpec::Form;
using enum ArgumentSpec::Flag;

std::string_view kind_of(const View& view) {
  if (view.structure == Structure::symmetric) return "symmetric";
  if (view.structure == Structure::hermitian) return "Hermitian";
  if (view.structure == Structure::triangular) return "triangular";
  return view.is_plain() ? "general" : "banded";
}

void require_form(Argument& view, std::string_view name, Form form) {
  if (form == Form::vector && view.rows != 1 && view.cols != 1) {
    reject("{} is {}x{}; a vector has one column or one row", name, view.rows, view.cols);
  }
  const auto require = [&](bool is_of_form, std::string_view wanted) {
    if (!is_of_form) reject("{} is a {} view; it must be {}", name, kind_of(view), wanted);
  };
  switch (form) {
    case Form::general_or_banded: require(view.structure == Structure::general, "general"); break;
    case Form::mirrored: require(view.is_mirrored(), "symmetric or Hermitian"); break;
    case Form::triangular: require(view.structure == Structure::triangular, "triangular"); break;
    default: require(view.is_plain(), "general and dense");
  }
  require_in_bounds(as_bytes(view), name);
  if (form == Form::vector && view.cols != 1) view = transposed(view);
}

void require_product(const View& a, const View& b, const View& c) {
  if (a.cols != b.rows) {
    reject("A is {}x{} but B is {}x{}; A's columns must equal B's rows", a.rows, a.cols, b.rows,
           b.cols);
  }
  if (c.rows != a.rows || c.cols != b.cols) {
    reject("C is {}x{} but A times B is {}x{}; they must be the same", c.rows, c.cols, a.rows,
           b.cols);
  }
}

/// Returns the number of columns that the image's patches have.
int64_t require_window(const Window& window, int64_t channels) {
  // So that no product of two of them overflows.
  constexpr int64_t kLargest = int64_t{1} << 30;
  for (const Sweep& sweep : {window.down, window.across}) {
    if (std::min(sweep.extent, sweep.padding) < 0 ||
        std::min({sweep.kernel, sweep.stride, sweep.dilation}) < 1 ||
        std::max({sweep.extent, sweep.kernel, sweep.padding, sweep.stride, sweep.dilation}) >=
            kLargest) {
      reject(
          "the window has the extent {}, padding {}, kernel {}, stride {} and dilation {}; the "
          "first two must be at least 0, the others at least 1, and all below 2^30",
          sweep.extent, sweep.padding, sweep.kernel, sweep.stride, sweep.dilation);
    }
  }
  const std::optional<int64_t> depth = exact_product(channels, window.taps());
  if (!depth || static_cast<double>(window.down.positions()) *
                        static_cast<double>(window.across.positions()) >
                    0x1p62) {
    reject("the sizes of the patches overflow 64 bits");
  }
  return *depth;
}

/// Each element is then read before it is written, by the one work-item.
bool are_the_same(const View& x, const View& y) {
  const auto place = [](const View& view) {
    Layout layout = view;
    normalize_strides(layout);
    return std::tuple(view.memory.whole(), view.memory.start + view.offset * size_of(view.type),
                      layout.row_stride, layout.col_stride, layout.batch_stride, view.is_plain());
  };
  return place(x) == place(y) && std::ranges::equal(x.batch_offsets, y.batch_offsets);
}

void require_real(const Argument& scalar, std::string_view name) {
  const auto is_real = [](Number value) { return value.imag() == 0; };
  if (!is_real(scalar.value) || !std::ranges::all_of(scalar.per_matrix, is_real) ||
      (scalar.source == Source::device && is_complex(scalar.type))) {
    reject("{} is complex; it must be real", name);
  }
}

class Checker {
 public:
  Checker(const Routine& routine, Arguments& arguments)
      : routine_(routine),
        arguments_(arguments),
        a_(arguments[routine.a]),
        c_(arguments[routine.c]) {}

  void check(const Window& window) {
    const auto* product = std::get_if<MatMul>(&routine_.kind);
    const bool has_two_factors =
        product != nullptr && !product->by_vector && product->b < arguments_.size();
    // A symmetric factor may stand on either side.
    const bool is_on_right = has_two_factors &&
                             routine_.signature[product->a].form == Form::mirrored &&
                             arguments_[product->b].is_mirrored();
    if (has_two_factors && (routine_.input_types & bit_of(DType::i8)) != 0) {
      const View& b = arguments_[product->b];
      decodes_ = is_decoded(a_.type, b.type) || is_decoded(b.type, a_.type);
      if (decodes_) check_quantized(b);
    }
    for_each_array([&](Argument& view, const ArgumentSpec& spec) {
      const Form turned = spec.letter == 'b' ? Form::mirrored : Form::general;
      require_form(view, spec.name, is_on_right ? turned : spec.form);
      if (routine_.level == 3 && view.storage() != Storage::dense) {
        reject("{} is banded or packed; it must be dense", spec.name);
      }
    });
    if (has_two_factors) {
      require_product(a_, arguments_[product->b], c_);
    } else {
      check_extents(window);
    }
    if (!decodes_) check_types();
    for_each_array([&](const Argument& view, const ArgumentSpec& spec) {
      if (spec.is(kWritten)) check_output(view, spec.name);
      if (!routine_.takes('*') && (view.batch != 1 || view.is_batch_by_table())) {
        reject("{} is a batch; only gemm, gemv, axpy and convgemm take one, and LAPACK's routines",
               spec.name);
      }
      if (view.by_pointers && routine_.steps != nullptr) {
        reject("{} is a batch by pointers; only gemm, gemv and axpy take one", spec.name);
      }
      require_batch(view, spec.name, c_.batch);
      if (spec.is(kWritten) && view.batch != c_.batch) {
        reject("{} has a batch of {} but {} has {}; each matrix needs its own", spec.name,
               view.batch, routine_.signature[routine_.c].name, c_.batch);
      }
    });
    if (std::holds_alternative<Factorization>(routine_.kind)) check_factored();
    check_scalars();
    check_overlaps();
  }

 private:
  template <typename Visit>
  void for_each_array(const Visit& visit) {
    for (size_t slot = 0; slot < arguments_.size(); ++slot) {
      const ArgumentSpec& spec = routine_.signature[slot];
      if (spec.form != Form::scalar) visit(arguments_[slot], spec);
    }
  }

  /// The first matrix with a letter, or else the first vector, says what size the letter is.
  void check_extents(const Window& window) {
    std::array<int64_t, 26> sizes;
    unsigned known = 0;
    const auto size_for = [&](char letter, int64_t own) -> int64_t {
      if (letter <= '9') return letter - '0';
      const unsigned bit = 1U << (letter - 'a');
      if ((std::exchange(known, known | bit) & bit) == 0) sizes[letter - 'a'] = own;
      return sizes[letter - 'a'];
    };
    if (const auto* patches = std::get_if<Patches>(&routine_.kind)) {
      const bool to_image = patches->motion == Patches::Motion::scatter;
      size_for('d', require_window(window, (to_image ? c_ : a_).cols));
      size_for('p', window.pixels());
      size_for('q', window.positions());
      if (a_.conjugated && is_complex(a_.type)) {
        reject("{} cannot be conjugated", routine_.signature[routine_.a].name);
      }
    }
    for_each_array([&](const Argument& view, const ArgumentSpec& spec) {
      if (spec.form == Form::vector) return;
      const int64_t rows = size_for(spec.extents[0], view.rows);
      const int64_t cols = size_for(spec.extents[1], view.cols);
      if (view.rows == rows && view.cols == cols) return;
      const std::string beside =
          fmt::format(" but {} is {}x{}", routine_.signature[routine_.a].name, a_.rows, a_.cols);
      reject("{} is {}x{}{}; it must be {}x{}", spec.name, view.rows, view.cols,
             &view != &a_ ? beside : "", rows, cols);
    });
    size_for('l', std::min(a_.rows, a_.cols));
    for_each_array([&](const Argument& view, const ArgumentSpec& spec) {
      const int64_t size = size_for(spec.extents[0], view.rows);
      if (view.rows != size)
        reject("{} has {} elements; it must have {}", spec.name, view.rows, size);
    });
    for (const std::string_view pair : routine_.at_most) {
      if (size_for(pair[0], 0) <= size_for(pair[1], 0)) continue;
      reject("there are {} {}, but {} has only {} {}", size_for(pair[0], 0),
             pair[0] == 'n' ? "columns" : "reflectors or pivots",
             routine_.signature[routine_.a].name, size_for(pair[1], 0),
             pair[1] == 'm' ? "rows" : "columns");
    }
  }

  void check_factored() const {
    constexpr int64_t kLargestSide = int64_t{1} << 30;  // Kernels count rows in 32 bits.
    if (a_.structure == Structure::symmetric && is_complex(a_.type))
      reject("A is complex and symmetric; it must be Hermitian");
    if (!a_.empty() && std::max(a_.rows, a_.cols) > kLargestSide)
      fail(ErrorKind::unsupported, "A is {}x{}; a side can be at most 2^30", a_.rows, a_.cols);
  }

  void check_quantized(const View& b) const {
    require_quantized_pair(a_.type, b.type);
    require_types(routine_, is_decoded(a_.type, b.type) ? a_.type : b.type, c_.type);
    if (is_integer(c_.type)) reject("C is {}; it must be f16, bf16 or f32", name_of(c_.type));
    require_blocks_along_rows(a_, "A");
    require_blocks_along_rows(transposed(b), "B");
  }

  void check_types() {
    for_each_array([&](const Argument& view, const ArgumentSpec& spec) {
      if (&view == &c_) return;
      if (spec.is(kIndex)) {
        if (view.type == DType::i32 || view.type == DType::i64) return;
        reject("{} is {}; it must be i32 or i64", spec.name, name_of(view.type));
      }
      if (spec.is(kReal) && view.type != real_of(a_.type)) {
        reject("{} is {}; it must be {}", spec.name, name_of(view.type), name_of(real_of(a_.type)));
      }
      if (!spec.is(kReal) && view.type != a_.type) {
        reject("{} is {} but {} is {}; they must have one type",
               routine_.signature[routine_.a].name, name_of(a_.type), spec.name,
               name_of(view.type));
      }
    });
    require_types(routine_, a_.type, c_.type);
    if (a_.type == DType::i8 && c_.type != DType::i32)
      reject("there is no result from i8 to {}; the output must be i32", name_of(c_.type));
  }

  static void check_output(const View& view, std::string_view name) {
    if (view.storage() == Storage::banded) reject("{} is banded; it must be dense or packed", name);
    if (view.unit_diagonal) reject("{} has a unit diagonal; only an input can", name);
    if (view.conjugated && is_complex(view.type))
      reject("{} is conjugated; only inputs can be", name);
    require_distinct_elements(view, name);
  }

  void check_scalars() {
    for (size_t slot = 0; slot < arguments_.size(); ++slot) {
      const ArgumentSpec& spec = routine_.signature[slot];
      Argument& scalar = arguments_[slot];
      if (spec.form != Form::scalar) continue;
      if (spec.is(kReal) || (spec.is(kRealIfHermitian) && c_.structure == Structure::hermitian)) {
        require_real(scalar, spec.name);
      }
      require_scalar(scalar, spec.name, decodes_ ? DType::f32 : accumulator_of(a_.type), c_.batch);
      // One value needs no table, and a routine's steps can share it.
      if (scalar.per_matrix.size() == 1) scalar = scalar.per_matrix.front();
    }
  }

  void check_overlaps() {
    const bool is_map = std::holds_alternative<Map>(routine_.kind);
    for_each_array([&](const Argument& output, const ArgumentSpec& written) {
      if (!written.is(kWritten)) return;
      for (size_t slot = 0; slot < arguments_.size(); ++slot) {
        const Argument& other = arguments_[slot];
        const ArgumentSpec& spec = routine_.signature[slot];
        if (&other == &output || &other == &c_ || other.memory.whole() != output.memory.whole())
          continue;
        if (is_map && spec.extents == written.extents && are_the_same(other, output)) continue;
        require_apart(as_bytes(other), spec.name, output, written.name);
      }
    });
  }

  const Routine& routine_;
  Arguments& arguments_;
  const Argument& a_;
  const Argument& c_;
  bool decodes_ = false;  ///< One of a product's factors, or both.
};

}  // namespace

void check_call(const Routine& routine, Arguments& arguments, const Window& window) {
  Checker(routine, arguments).check(window);
}

}  // namespace temper::impl
