#include "dispatch/neighbours.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"

namespace temper::impl {
namespace {

constexpr int64_t kLeastSide = 256;
constexpr int64_t kMostColumns = 8192;

Problem with_columns(const Product& product, int64_t columns) {
  Problem result = product;
  const MatMul& slots = product.matmul();
  for (size_t slot = 0; slot < result.operands.size(); ++slot) {
    Operand& operand = result.operands[slot];
    const bool has_all_columns =
        slot == slots.b || slot == slots.c || (slot != slots.a && operand.cols > 1);
    if (!has_all_columns) continue;
    if (operand.cols == 1) operand.col_stride = operand.rows;
    operand.cols = columns;
    normalize_strides(operand);
  }
  return result;
}

}  // namespace

std::optional<Problem> layer_of(const Problem& problem) {
  if (!is_plain_product(problem) || is_matvec(problem) || problem.batch() != 1) return std::nullopt;
  const Product product(problem);
  const auto has_whole_columns = [](const Operand& operand) {
    return operand.is_plain() && operand.row_stride == 1 && access_bytes(operand) == kMaxAlignment;
  };
  const bool is_square = product.m() == product.n() && product.n() == product.k();
  if (std::min(product.m(), product.k()) < kLeastSide || is_square || problem.shares_scratch ||
      !has_whole_columns(product.b()) || !has_whole_columns(product.c())) {
    return std::nullopt;
  }
  return with_columns(product, kMostColumns);
}

std::vector<Problem> neighbours_of(const Problem& layer, int64_t columns) {
  // Tiles come in steps of 16 columns, and the best one changes more slowly among many columns.
  std::vector<int64_t> counts;
  for (int64_t count = 1; count <= kMostColumns; count += 1 + count / 32) counts.push_back(count);
  std::ranges::stable_sort(
      counts, {}, [&](int64_t count) { return std::abs(std::log(real(count) / real(columns))); });
  std::vector<Problem> neighbours;
  neighbours.reserve(counts.size());
  for (const int64_t count : counts) neighbours.push_back(with_columns(layer, count));
  return neighbours;
}

}  // namespace temper::impl
