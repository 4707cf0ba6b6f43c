#include "verify/factors.hpp"

#include <algorithm>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "verify/sums.hpp"

namespace temper::impl {
namespace {

using enum Factorization::Job;
using enum Factorization::Method;

/// One matrix or vector of a batch.
struct Dense {
  Dense() = default;
  Dense(int64_t height, int64_t width) : rows(height), cols(width), values(height * width) {}

  Number& operator()(int64_t row, int64_t col = 0) { return values[row + col * rows]; }
  Number operator()(int64_t row, int64_t col = 0) const { return values[row + col * rows]; }

  Dense transposed() const {
    Dense result(cols, rows);
    for (int64_t i = 0; i < std::ssize(values); ++i) result(i / rows, i % rows) = values[i];
    return result;
  }
  Dense conjugated(bool wanted = true) const {
    Dense result = *this;
    for (Number& x : result.values) x = wanted ? std::conj(x) : x;
    return result;
  }
  void swap_rows(int64_t i, int64_t j) {
    for (int64_t col = 0; col < cols; ++col) std::swap((*this)(i, col), (*this)(j, col));
  }

  int64_t rows = 0, cols = 0;
  std::vector<Number> values;
};

void factor_lu(Dense& a, Dense& pivots) {
  for (int64_t j = 0; j < pivots.rows; ++j) {
    int64_t best = j;
    for (int64_t i = j; i < a.rows; ++i) best = size_of(a(i, j)) > size_of(a(best, j)) ? i : best;
    pivots(j) = real(best + 1);
    a.swap_rows(j, best);
    for (int64_t i = j + 1; i < a.rows; ++i) a(i, j) /= a(j, j);
    for (int64_t col = j + 1; col < a.cols; ++col) {
      for (int64_t i = j + 1; i < a.rows; ++i) a(i, col) -= a(i, j) * a(j, col);
    }
  }
}

void factor_cholesky(Dense& a) {
  for (int64_t j = 0; j < a.cols; ++j) {
    a(j, j) = std::sqrt(a(j, j).real());
    for (int64_t i = j + 1; i < a.rows; ++i) a(i, j) /= a(j, j).real();
    for (int64_t col = j + 1; col < a.cols; ++col) {
      for (int64_t i = col; i < a.rows; ++i) a(i, col) -= a(i, j) * std::conj(a(col, j));
    }
  }
}

/// Applies the reflector in a's column j to c's columns from `first` on.
void reflect(const Dense& a, int64_t j, Number tau, Dense& c, int64_t first) {
  for (int64_t col = first; col < c.cols; ++col) {
    Number along = c(j, col);
    for (int64_t i = j + 1; i < a.rows; ++i) along += std::conj(a(i, j)) * c(i, col);
    along *= tau;
    c(j, col) -= along;
    for (int64_t i = j + 1; i < a.rows; ++i) c(i, col) -= a(i, j) * along;
  }
}

void factor_qr(Dense& a, Dense& tau) {
  for (int64_t j = 0; j < tau.rows; ++j) {
    const Number alpha = a(j, j);
    double squares = 0;
    for (int64_t i = j + 1; i < a.rows; ++i) squares += std::norm(a(i, j));
    if (squares == 0 && alpha.imag() == 0) continue;
    const double beta = -std::copysign(std::sqrt(squares + std::norm(alpha)), alpha.real());
    tau(j) = (beta - alpha) / beta;
    a(j, j) = beta;
    for (int64_t i = j + 1; i < a.rows; ++i) a(i, j) /= alpha - beta;
    reflect(a, j, std::conj(tau(j)), a, j + 1);
  }
}

void substitute(const Dense& a, bool is_lower, bool is_unit, Dense& b) {
  for (int64_t col = 0; col < b.cols; ++col) {
    for (int64_t turn = 0; turn < a.rows; ++turn) {
      const int64_t j = is_lower ? turn : a.rows - 1 - turn;
      if (!is_unit) b(j, col) /= a(j, j);
      for (int64_t i = is_lower ? j + 1 : 0; i < (is_lower ? a.rows : j); ++i)
        b(i, col) -= a(i, j) * b(j, col);
    }
  }
}

void interchange_rows(const Dense& pivots, bool backwards, int64_t first, Dense& b) {
  for (int64_t turn = 0; turn < pivots.rows; ++turn) {
    const int64_t i = backwards ? pivots.rows - 1 - turn : turn;
    b.swap_rows(i, static_cast<int64_t>(pivots(i).real()) - 1 - first);
  }
}

/// The operands of one matrix of the batch, by slot. Cholesky's matrix is turned to be the lower.
class Example {
 public:
  Example(const Factorization& factors, const Problem& problem, int64_t matrix)
      : slots_(factors), problem_(problem) {
    for (size_t slot = 0; slot < problem.operands.size(); ++slot) {
      const Operand& operand = problem.operands[slot];
      const bool is_shared = operand.batch_stride == 0 && !problem.batch_by_offsets;
      seeds_[slot] = slot + kMostOperands * (is_shared ? 0 : matrix);
      values_[slot] = Dense(operand.rows, operand.cols);
    }
    if (slots_.b != kNoSlot && slots_.job != unpack) draw(slots_.b);
    if (slots_.job == interchange) {
      draw_pivots();
    } else {
      draw_matrix();
    }
  }

  /// As memory holds it.
  Dense stored(Slot slot) const {
    const Operand& operand = problem_.operands[slot];
    const bool is_turned = operand.is_mirrored() && !operand.is_lower();
    const Dense value = is_turned ? values_[slot].transposed() : values_[slot];
    return value.conjugated(operand.conjugated);
  }

  void run() {
    if (slots_.job == interchange)
      return interchange_rows(values_[slots_.pivots], slots_.adjoint, slots_.first,
                              values_[slots_.b]);
    if (slots_.factors()) factor_matrix();
    if (slots_.job == unpack) unpack_reflectors();
    if (slots_.job == solve || slots_.job == factor_and_solve) solve_for(values_[slots_.b]);
    if (slots_.job == apply_q) multiply_by_q(values_[slots_.b]);
    if (slots_.job == form_q) {
      Dense q(problem_.m(), problem_.n());
      for (int64_t i = 0; i < q.cols; ++i) q(i, i) = 1;
      multiply_by_q(q);
      values_[slots_.a] = q;
    }
  }

 private:
  void round(Slot slot) {
    for (Number& x : values_[slot].values) x = rounded_to(problem_.operands[slot].type, x);
  }

  void draw(Slot slot) {
    std::mt19937_64 random(seeds_[slot]);
    std::uniform_real_distribution<double> part(-1, 1);
    for (Number& x : values_[slot].values) x = {part(random), part(random)};
    round(slot);
  }

  void draw_pivots() {
    std::mt19937_64 random(seeds_[slots_.pivots]);
    for (Number& pivot : values_[slots_.pivots].values)
      pivot = real(slots_.first + 1 + static_cast<int64_t>(random() % problem_.m()));
  }

  /// Its diagonal dominates. For LU its rows are then shuffled.
  void draw_matrix() {
    std::mt19937_64 random(seeds_[slots_.a]);
    Dense& a = values_[slots_.a];
    draw(slots_.a);
    const int64_t order = std::min(a.rows, a.cols);
    for (int64_t i = 0; i < order; ++i) {
      const bool is_definite = slots_.method == cholesky;
      if (is_definite) a(i, i) = a(i, i).real();
      a(i, i) += real(2 * order + 8) * (is_definite || random() % 2 == 0 ? 1 : -1);
    }
    for (int64_t i = 1; i < a.rows && slots_.method == lu; ++i)
      a.swap_rows(i, static_cast<int64_t>(random() % (i + 1)));
    round(slots_.a);
    if (slots_.factors()) return;
    factor_matrix();
    round(slots_.a);
    if (slots_.tau != kNoSlot) round(slots_.tau);
  }

  void factor_matrix() {
    Dense& a = values_[slots_.a];
    if (slots_.method == lu) factor_lu(a, values_[slots_.pivots]);
    if (slots_.method == cholesky) factor_cholesky(a);
    if (slots_.method == qr) factor_qr(a, values_[slots_.tau]);
  }

  void unpack_reflectors() {
    for (int64_t j = 0; j < problem_.n(); ++j) {
      const Number tau = values_[slots_.tau](j);
      values_[slots_.inverses](j) = tau != 0.0 ? 1.0 / tau : 1;
      for (int64_t i = j; i < problem_.m() && tau != 0.0; ++i)
        values_[slots_.b](i, j) = i == j ? 1 : values_[slots_.a](i, j);
    }
  }

  void solve_for(Dense& b) const {
    const Dense& a = values_[slots_.a];
    if (slots_.method == cholesky) {
      const Dense lower = a.conjugated(!problem_.operands[slots_.a].is_lower());
      substitute(lower, true, false, b);
      return substitute(lower.transposed().conjugated(), false, false, b);
    }
    const Dense factors = slots_.adjoint ? a.transposed().conjugated() : a;
    if (!slots_.adjoint) interchange_rows(values_[slots_.pivots], false, 0, b);
    substitute(factors, true, !slots_.adjoint, b);
    substitute(factors, false, slots_.adjoint, b);
    if (slots_.adjoint) interchange_rows(values_[slots_.pivots], true, 0, b);
  }

  void multiply_by_q(Dense& c) const {
    const Dense tau = values_[slots_.tau].conjugated(slots_.adjoint);
    for (int64_t turn = 0; turn < tau.rows; ++turn) {
      const int64_t j = slots_.adjoint ? turn : tau.rows - 1 - turn;
      reflect(values_[slots_.a], j, tau(j), c, 0);
    }
  }

  const Factorization& slots_;
  const Problem& problem_;
  std::array<uint64_t, kMostOperands> seeds_ = {};
  std::array<Dense, kMostOperands> values_;
};

/// An element may err by a share of itself, and of those like it: the two triangles of a matrix's
/// factors differ in size.
void append_bounded(const Dense& exact, double share, std::vector<Bounded>& to) {
  std::array<double, 2> squares = {}, counts = {};
  const auto side_of = [&](int64_t i) { return i % exact.rows > i / exact.rows ? 1 : 0; };
  for (int64_t i = 0; i < std::ssize(exact.values); ++i) {
    if (i % exact.rows == i / exact.rows) continue;
    squares[side_of(i)] += std::norm(exact.values[i]);
    ++counts[side_of(i)];
  }
  for (int64_t i = 0; i < std::ssize(exact.values); ++i) {
    const bool is_alone = counts[side_of(i)] < 16;
    const double typical = is_alone ? 1 : std::sqrt(squares[side_of(i)] / counts[side_of(i)]);
    to.push_back({exact.values[i], share * (size_of(exact.values[i]) + typical)});
  }
}

}  // namespace

std::vector<Expected> results_of(const Factorization& factors, Inputs& inputs) {
  const Problem& problem = inputs.problem();
  const int64_t batch = std::min(problem.batch(), kBatchPeriod);
  constexpr double kMostFlops = 4e10;
  if (flops_of(problem) / real(problem.batch()) * real(batch) > kMostFlops)
    fail(ErrorKind::unsupported, "it is too large for the host to work out its result");
  const auto outputs = problem.outputs();
  std::vector<Expected> results;
  for (const Slot slot : outputs) {
    const bool is_read = slot == factors.a || (slot == factors.b && factors.job != unpack);
    results.push_back(
        {slot, is_read, {problem.operands[slot].rows, problem.operands[slot].cols, batch}});
  }
  // An element meets a rounding in each step, and QR's sums run down whole columns.
  const Operand& a = problem.operands[factors.a != kNoSlot ? factors.a : factors.b];
  const double roundoff = problem.mode == MathMode::tf32 ? 0x1p-11 : unit_roundoff(a.type);
  const double share = 4 * roundoff * (real(std::min(a.rows, a.cols)) + std::sqrt(a.rows) + 8);

  for (int64_t matrix = 0; matrix < batch; ++matrix) {
    Example example(factors, problem, matrix);
    for (size_t i = 0; i < problem.operands.size(); ++i) {
      const auto slot = static_cast<Slot>(i);
      const Dense before = example.stored(slot);
      Pattern& pattern = inputs[slot].pattern;
      pattern = {before.rows, before.cols, matrix + 1, std::move(pattern.values)};
      pattern.values.insert(pattern.values.end(), before.values.begin(), before.values.end());
    }
    example.run();
    for (Expected& result : results) {
      const bool is_exact =
          is_integer(problem.operands[result.slot].type) || factors.job == interchange;
      append_bounded(example.stored(result.slot), is_exact ? 0 : share, result.values.values);
    }
  }
  return results;
}

}  // namespace temper::impl
