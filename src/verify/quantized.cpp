#include "verify/quantized.hpp"

#include "core/arithmetic.hpp"
#include "verify/sums.hpp"

namespace temper::impl {
namespace {

constexpr int64_t kPeriodOfRows = 31, kPeriodOfCols = 37, kPeriodOfBlocks = 13;

double f16_at(const std::byte* bytes) { return load_element(DType::f16, bytes).real(); }

/// Value i of a block, as ggml defines it.
double value_in_block(DType type, const std::byte* block, int64_t i) {
  const auto byte = [&](int64_t at) { return std::to_integer<int>(block[at]); };
  const auto nibble = [&](int64_t at, int64_t half) { return byte(at) >> (4 * half) & 15; };
  if (type == DType::q8_0) return f16_at(block) * static_cast<int8_t>(byte(2 + i));
  if (type == DType::q4_0) return f16_at(block) * (nibble(2 + i % 16, i / 16) - 8);
  if (type == DType::mxfp4) {
    constexpr std::array kSizes = {0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0};
    const int code = nibble(1 + i % 16, i / 16);
    return std::ldexp(code < 8 ? kSizes[code] : -kSizes[code - 8], byte(0) - 127);
  }
  // q4_k has six bits of a scale, and six of a minimum, for each part of 32 values.
  const int64_t part = i / 32;
  const auto six_bits = [&](int64_t of_minimum) {
    const int low = byte(4 + part % 4 + 4 * of_minimum);
    return part < 4 ? low & 63 : nibble(8 + part, of_minimum) | (low >> 6 << 4);
  };
  return f16_at(block) * six_bits(0) * nibble(16 + part / 2 * 32 + i % 32, part % 2) -
         f16_at(block + 2) * six_bits(1);
}

/// Random, but for scales that keep its values within 1.
std::vector<std::byte> random_block(DType type, std::mt19937_64& random) {
  std::vector<std::byte> block(traits(type).block_bytes);
  for (std::byte& byte : block) byte = static_cast<std::byte>(random());
  std::uniform_real_distribution<double> share(-1, 1);
  if (type == DType::mxfp4) {
    block[0] = static_cast<std::byte>(122 + random() % 3);
    return block;
  }
  const double largest_code = type == DType::q8_0 ? 128 : (type == DType::q4_0 ? 8 : 2 * 63 * 15);
  // Kernels that divide by a scale take another path for 0.
  store_element(DType::f16, random() % 16 == 0 ? 0 : share(random) / largest_code, block.data());
  if (type == DType::q4_k) store_element(DType::f16, share(random) / (2 * 63), &block[2]);
  return block;
}

/// Draws a's bytes, and returns the values that they stand for.
Pattern draw_blocks(const Product& product, Inputs& inputs) {
  const Operand& a = product.a();
  const DTypeTraits& type = traits(a.type);
  const int64_t blocks = std::clamp<int64_t>(a.cols / type.block_values, 1, kPeriodOfBlocks);
  const bool is_shared = a.batch_stride == 0 && !product.batch_by_offsets;
  Pattern values = {std::clamp<int64_t>(a.rows, 1, kPeriodOfRows), blocks * type.block_values,
                    is_shared ? 1 : std::min(a.batch, kBatchPeriod)};
  std::mt19937_64 random(1);
  Repeating<std::vector<std::byte>> drawn = {values.rows, blocks, values.batch};
  drawn.fill([&](int64_t, int64_t, int64_t) { return random_block(a.type, random); });

  Pattern& bytes = inputs[product.matmul().a].pattern;
  bytes = {values.rows, blocks * type.block_bytes, values.batch};
  bytes.fill([&](int64_t row, int64_t col, int64_t matrix) {
    return Number(
        static_cast<int8_t>(drawn.at(row, col / type.block_bytes, matrix)[col % type.block_bytes]));
  });
  values.fill([&](int64_t row, int64_t col, int64_t matrix) {
    return Number(value_in_block(a.type, drawn.at(row, col / type.block_values, matrix).data(),
                                 col % type.block_values));
  });
  return values;
}

/// A factor's values times its scales. A line is a row of a, or a column of b.
class ScaledFactor {
 public:
  ScaledFactor(const Product& product, Pattern values, Slot scales, bool is_b, Inputs& inputs)
      : values_(std::move(values)), is_b_(is_b), depth_(product.k()) {
    const int64_t extent = is_b ? product.n() : product.m();
    period_ = is_b ? values_.cols : values_.rows;
    if (scales == kNoSlot) return;
    const Operand& operand = product.operands[scales];
    lines_per_scale_ = lines_per_scale(is_b ? operand.cols : operand.rows, extent);
    inputs.draw(scales, is_b ? kVectorPeriod : period_, is_b ? period_ : kVectorPeriod);
    scales_ = inputs[scales].pattern;
    if (lines_per_scale_ > 1 && lines_per_scale_ < extent) period_ = extent;
  }

  /// After which its lines repeat.
  int64_t period() const { return period_; }

  /// One after another.
  std::vector<double> lines_of(int64_t matrix) const {
    const auto at = [&](const Pattern& pattern, int64_t line, int64_t k) {
      return (is_b_ ? pattern.at(k, line, matrix) : pattern.at(line, k, matrix)).real();
    };
    std::vector<double> lines;
    lines.reserve(period_ * depth_);
    for (int64_t line = 0; line < period_; ++line) {
      for (int64_t k = 0; k < depth_; ++k)
        lines.push_back(at(values_, line, k) *
                        at(scales_, line / lines_per_scale_, k / kScaleBlock));
    }
    return lines;
  }

 private:
  Pattern values_, scales_ = {.values = {1}};
  bool is_b_;
  int64_t depth_, period_ = 1, lines_per_scale_ = 1;
};

}  // namespace

Repeating<Bounded> quantized_sums(const Product& product, Inputs& inputs) {
  const MatMul& slots = product.matmul();
  const bool is_in_blocks = has_blocks(product.a().type);
  if (!is_in_blocks) inputs.draw(slots.a, kPeriodOfRows, 1021);
  inputs.draw(slots.b, 1019, kPeriodOfCols);
  if (is_fp8(product.b().type)) {
    // Hopper's matrix units keep 14 bits of a sum, which hold 128 products of sixteenths exactly.
    for (const Slot slot : {slots.a, slots.b}) {
      for (Number& value : inputs[slot].pattern.values) value = std::round(16 * value.real()) / 16;
    }
  }
  // So that the result fits f16.
  if (product.a().type == DType::i8) inputs.scale(slots.b, 1.0 / 128);
  const ScaledFactor a(product,
                       is_in_blocks ? draw_blocks(product, inputs) : inputs[slots.a].pattern,
                       slots.a_scales, false, inputs);
  const ScaledFactor b(product, inputs[slots.b].pattern, slots.b_scales, true, inputs);

  const int64_t depth = product.k();
  std::vector<double> rows, cols;
  Repeating<Bounded> sums = inputs.table(a.period(), b.period());
  sums.fill([&](int64_t row, int64_t col, int64_t matrix) {
    if (row == 0 && col == 0) {
      rows = a.lines_of(matrix);
      cols = b.lines_of(matrix);
    }
    double value = 0, size = 0;
    for (int64_t k = 0; k < depth; ++k) {
      const double term = rows[row * depth + k] * cols[col * depth + k];
      value += term;
      size += std::abs(term);
    }
    Bounded sum = Sum{value, size, real(depth)}.bounded(product);
    if (product.mode == MathMode::tf32 && is_in_blocks)
      sum.error +=
          unit_roundoff(product.b().type) * std::min(1.0, 5 / std::sqrt(real(depth))) * size;
    return sum;
  });
  return sums;
}

void fit_quantized(const Product& original, Problem& small) {
  // Several steps of any kernel, and a part of one. With few columns, steps are deep.
  constexpr int64_t kPeriod = 256;
  const int64_t least = original.n() <= 8 ? 17 * kPeriod : 4 * kPeriod;
  const int64_t depth = std::min(original.k(), least + original.k() % kPeriod);
  const MatMul& slots = original.matmul();
  const auto lay_out_like = [](const Operand& own, Operand& operand) {
    const bool by_columns = is_by_columns(own);
    Operand lines = by_columns ? operand : transposed(operand);
    const Operand model = by_columns ? own : transposed(own);
    lines.row_stride = model.row_stride > 1 || model.row_stride < 0 ? 2 : 1;
    const int64_t length = as_bytes(lines).rows * lines.row_stride;
    lines.col_stride = length + ((model.col_stride - length) & (kMaxAlignment - 1));
    operand = by_columns ? lines : transposed(lines);
  };
  Operand &a = small.operands[slots.a], &b = small.operands[slots.b];
  a.cols = b.rows = depth;
  lay_out_like(original.a(), a);
  lay_out_like(original.b(), b);

  const auto count_like = [](int64_t scales, int64_t extent, int64_t small_extent) {
    return scales == 1 ? 1 : ceil_div(small_extent, lines_per_scale(scales, extent));
  };
  for (const auto& [slot, factor] :
       {std::pair{slots.a_scales, slots.a}, {slots.b_scales, slots.b}}) {
    if (slot == kNoSlot) continue;
    const Operand &own = original.operands[slot], &values = original.operands[factor];
    Operand& scales = small.operands[slot];
    scales.rows = count_like(own.rows, values.rows, small.operands[factor].rows);
    scales.cols = count_like(own.cols, values.cols, small.operands[factor].cols);
    lay_out_like(own, scales);
  }
}

}  // namespace temper::impl
