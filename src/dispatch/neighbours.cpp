#include "dispatch/neighbours.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"

namespace temper::impl {
namespace {

constexpr int64_t kLeastSide = 256;
constexpr int64_t kMostColumns = 8192;

/// Wide tiles are a multiple of 16 columns. Among many, 16 more make little difference.
int64_t granule_of(int64_t columns) { return columns <= 128 ? 1 : (columns <= 1024 ? 16 : 32); }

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

std::optional<Problem> with_rounded_columns(const Problem& problem) {
  const int64_t granule = granule_of(problem.n());
  if (granule == 1 || !layer_of(problem)) return std::nullopt;
  return with_columns(problem, round_up(problem.n(), granule));
}

std::vector<Problem> neighbours_of(const Problem& layer, int64_t columns) {
  std::vector<int64_t> counts;
  for (int64_t count = 1; count <= kMostColumns;
       count += std::max(granule_of(count + 1), count / 1024 * 32)) {
    counts.push_back(count);
  }
  std::ranges::stable_sort(
      counts, {}, [&](int64_t count) { return std::abs(std::log(real(count) / real(columns))); });
  std::vector<Problem> neighbours;
  neighbours.reserve(counts.size());
  for (const int64_t count : counts) neighbours.push_back(with_columns(layer, count));
  return neighbours;
}

}  // namespace temper::impl
