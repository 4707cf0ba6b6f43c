#include "cli/peers/factor_trial.hpp"

#include <cmath>

#include "routines/run.hpp"
#include "verify/sums.hpp"

namespace temper::impl::cli {
namespace {

using enum Factorization::Method;

/// In which the host sums.
template <typename Element>
using Wide = std::conditional_t<std::is_floating_point_v<Element>, double, Number>;

double conjugate_of(double x) { return x; }
Number conjugate_of(Number x) { return std::conj(x); }

/// In (-1, 1), with no more bits than f32 has. The mixing is SplitMix64's.
double random_at(uint64_t place) {
  place = (place + 1) * 0x9e3779b97f4a7c15;
  place = (place ^ (place >> 30)) * 0xbf58476d1ce4e5b9;
  place = (place ^ (place >> 27)) * 0x94d049bb133111eb;
  return static_cast<double>(place >> 40) * 0x1p-23 - 1;
}

/// Of the vector that the matrix and its factors both multiply.
double probe_at(int64_t index) { return random_at(~static_cast<uint64_t>(index)) < 0 ? -1 : 1; }

template <typename Visit>
auto with_element_of(DType type, const Visit& visit) {
  if (type == DType::f32) return visit(float{});
  if (type == DType::f64) return visit(double{});
  return type == DType::c32 ? visit(std::complex<float>{}) : visit(Number{});
}

template <typename Element>
std::vector<Element> read_all(Stream& stream, const View& view) {
  std::vector<Element> values(view.rows * view.cols * view.batch);
  stream.read(view.memory, 0, std::as_writable_bytes(std::span(values)));
  return values;
}

/// The product of one matrix's factors with the probe. Nothing if a pivot is out of range.
template <typename Element>
std::vector<Wide<Element>> product_of(Factorization::Method method, int64_t m, int64_t n,
                                      const Element* factors, const int32_t* pivots,
                                      const Element* tau) {
  using Value = Wide<Element>;
  const auto at = [&](int64_t i, int64_t j) { return Value(factors[i + j * m]); };
  std::vector<Value> y(m);
  for (int64_t j = 0; j < n; ++j) {
    const double x = probe_at(j);
    if (method == cholesky) {
      for (int64_t i = j; i < m; ++i) y[j] += conjugate_of(at(i, j)) * probe_at(i);
    } else {
      for (int64_t i = 0; i < std::min(j + 1, m); ++i) y[i] += at(i, j) * x;
    }
  }
  for (int64_t j = std::min(m, n); j-- > 0;) {
    Value multiple = y[j];
    if (method == cholesky) y[j] *= at(j, j);
    if (method == qr) {
      for (int64_t i = j + 1; i < m; ++i) multiple += conjugate_of(at(i, j)) * y[i];
      multiple *= -Value(tau[j]);
      y[j] += multiple;
    }
    for (int64_t i = j + 1; i < m; ++i) y[i] += at(i, j) * multiple;
  }
  for (int64_t j = std::min(m, n); method == lu && j-- > 0;) {
    if (pivots[j] <= j || pivots[j] > m) return {};
    std::swap(y[j], y[pivots[j] - 1]);
  }
  return y;
}

}  // namespace

bool is_factorization(const WorkloadRow& call) {
  const auto* factors = std::get_if<Factorization>(&find_routine(call.routine).kind);
  return factors != nullptr && factors->job == Factorization::Job::factor;
}

FactorTrial::FactorTrial(Queue& queue, const Problem& problem) : queue_(queue), problem_(problem) {
  for (const Operand& operand : problem.operands) arguments_.push_back(allocate(operand));
  const Operand& a = problem.result();
  original_ = allocate({.rows = a.rows * a.cols * a.batch, .cols = 1, .type = a.type});
  with_element_of(a.type, [&]<typename Element>(Element) { draw<Element>(); });
}

View FactorTrial::allocate(const Layout& layout) {
  const int64_t bytes = layout.rows * layout.cols * layout.batch * size_of(layout.type);
  return {layout, buffers_.emplace_back(queue_.device(), bytes).memory()};
}

template <typename Element>
void FactorTrial::draw() {
  const int64_t m = problem_.m(), n = problem_.n();
  const bool is_definite = slots().method == cholesky;
  // The eigenvalues of the rest lie within about 1.7 times the root of the order.
  const double diagonal = std::ceil(3 * std::sqrt(n)) + 3;
  const auto element = [&](int64_t i, int64_t j, int64_t matrix) -> Wide<Element> {
    if (is_definite && i == j) return diagonal;
    const bool is_mirror_image = is_definite && i < j;
    const int64_t place = 2 * (matrix * m * n + (is_mirror_image ? j + i * m : i + j * m));
    if constexpr (std::is_floating_point_v<Element>) {
      return random_at(place);
    } else {
      return {random_at(place), is_mirror_image ? -random_at(place + 1) : random_at(place + 1)};
    }
  };
  std::vector<Element> values;
  values.reserve(original_.rows);
  for (int64_t matrix = 0; matrix < problem_.batch(); ++matrix) {
    std::vector<Wide<Element>> product(m);
    double squares = 0;
    for (int64_t j = 0; j < n; ++j) {
      const double x = probe_at(j);
      for (int64_t i = 0; i < m; ++i) {
        const Wide<Element> value = element(i, j, matrix);
        values.push_back(static_cast<Element>(value));
        product[i] += value * x;
        squares += std::norm(value);
      }
    }
    products_.insert(products_.end(), product.begin(), product.end());
    norms_.push_back(std::sqrt(squares));
  }
  queue_.stream().write(original_.memory, 0, std::as_bytes(std::span(values)));
}

template <typename Element>
double FactorTrial::largest_residual() const {
  const int64_t m = problem_.m(), n = problem_.n(), steps = std::min(m, n);
  const Factorization::Method method = slots().method;
  const auto read = [&]<typename Value>(Slot slot, Value) {
    return slot != kNoSlot ? read_all<Value>(queue_.stream(), arguments_[slot])
                           : std::vector<Value>(steps * problem_.batch());
  };
  const std::vector factors = read(slots().a, Element{}), tau = read(slots().tau, Element{});
  const std::vector pivots = read(slots().pivots, int32_t{});
  double largest = 0;
  for (int64_t matrix = 0; matrix < problem_.batch(); ++matrix) {
    const auto product = product_of(method, m, n, &factors[matrix * m * n], &pivots[matrix * steps],
                                    &tau[matrix * steps]);
    double squares = product.empty() ? HUGE_VAL : 0;
    for (size_t i = 0; i < product.size(); ++i)
      squares += std::norm(product[i] - products_[matrix * m + i]);
    if (std::isnan(squares)) return squares;
    largest = std::max(largest, std::sqrt(squares) / norms_[matrix]);
  }
  return largest;
}

void FactorTrial::restore() {
  View all = original_;
  all.memory = arguments_[slots().a].memory;
  Call call = {.arguments = {original_, all}};
  call_routine(queue_, routine<"copy">(), call);
}

Verdict FactorTrial::check(const std::function<void()>& factor) {
  restore();
  factor();
  const DType type = problem_.value_type;
  const double residual =
      with_element_of(type, [&]<typename Element>(Element) { return largest_residual<Element>(); });
  const double roundoff = problem_.mode == MathMode::tf32 ? 0x1p-11 : unit_roundoff(type);
  return {residual <= 2 * roundoff * real(std::max(problem_.m(), problem_.n()) + 8), residual};
}

Entrant FactorTrial::enter(const std::function<void()>& factor, Timing timing) {
  const auto time_one = [=, this] {
    restore();
    queue_.stream().finish();
    if (timing == Timing::device) return queue_.stream().time_on_device(factor);
    const Stopwatch stopwatch;
    factor();
    queue_.stream().finish();
    return stopwatch.seconds();
  };
  return {check(factor), [time_one](int64_t calls) {
            std::vector<double> times(std::min<int64_t>(calls, 50));
            std::ranges::generate(times, time_one);
            return median(times);
          }};
}

}  // namespace temper::impl::cli
