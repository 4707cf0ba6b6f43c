#include "dispatch/expectation/builder.hpp"

namespace temper::impl::expectation {

void Builder::map() {
  using enum Operation;
  const Operation operation = problem_.operation;
  const int64_t rows = problem_.n() == 1 ? kVectorPeriod : kRowPeriod;
  const bool rotates = operation == rot || operation == rotm;
  const bool changes_a = rotates || operation == swap;
  const bool reads_c = operation == scal || operation == axpy || changes_a;
  if (operation != scal) draw(result_.a, problem_.a, rows, kColPeriod);
  if (operation == hadamard) draw(result_.b, problem_.b, rows, kColPeriod);
  if (reads_c) draw(result_.c, problem_.c, rows, kColPeriod);
  if (operation == scal) result_.alpha = -1;
  if (operation == axpy) result_.beta = 1;

  const double cosine = operation == swap ? 0 : rounded_to(DType::f32, 0.6).real();
  const double sine = operation == swap ? 1 : rounded_to(DType::f32, 0.8).real();
  if (operation == rot) std::tie(result_.alpha, result_.beta) = std::pair(cosine, sine);
  if (operation == rotm)
    result_.b.pattern = {.rows = 5, .values = {-1, cosine, -sine, sine, cosine}};
  // A mirror image does not repeat with the pattern's periods.
  const bool repeats = problem_.a.is_plain();
  result_.new_c =
      tabulate(repeats ? rows : problem_.m(), repeats ? kColPeriod : problem_.n(),
               [&](int64_t i, int64_t j, int64_t matrix) {
                 if (operation == scal) return sum_of({-c_(i, j)});
                 if (operation == swap) return sum_of({a_(i, j)});
                 if (rotates) return sum_of({cosine * c_(i, j), -sine * a_(i, j)});
                 return sum_of({a_(i, j, matrix) * (operation == hadamard ? b_(i, j) : 1),
                                reads_c ? c_(i, j, matrix) : 0});
               });
  if (!changes_a) return;
  result_.new_a = tabulate(rows, kColPeriod, [&](int64_t i, int64_t j, int64_t) {
    return sum_of({cosine * a_(i, j), sine * c_(i, j)});
  });
}

void Builder::reduce() {
  using enum Operation;
  const Operation operation = problem_.operation;
  const bool has_b = operation == dot || operation == sdsdot;
  result_.alpha = 0;
  draw(result_.a, problem_.a, kVectorPeriod, 1);
  if (has_b) draw(result_.b, problem_.b, kVectorPeriod, 1);
  // A sum of many magnitudes would overflow f16.
  const double scale = problem_.c.type == DType::f16 && operation == asum
                           ? std::min(1.0, 3e4 / static_cast<double>(problem_.a.rows))
                           : 1;
  for (Number& value : result_.a.pattern.values) value = rounded_to(problem_.a.type, scale * value);
  Sum total;
  for (int64_t i = 0; i < result_.a.pattern.rows; ++i) {
    const Number x = a_(i, 0);
    Number term = has_b ? x * b_(i, 0) : x;
    if (operation == nrm2) term = std::norm(x);
    if (operation == asum) term = std::abs(x.real()) + std::abs(x.imag());
    total.add(term, static_cast<double>(ceil_div(problem_.a.rows - i, kVectorPeriod)));
  }
  if (operation == nrm2) total.value = total.size = std::sqrt(total.size);
  result_.new_c = tabulate(1, 1, [&](int64_t, int64_t, int64_t) { return total; });
}

void Builder::find_index() {
  using enum Operation;
  const Operation operation = problem_.operation;
  const double sign = operation == iamax || operation == imax ? 1 : -1;
  const auto key_at = [&](int64_t i) {
    const Number x = a_(i, 0);
    return sign * (operation == iamax || operation == iamin
                       ? std::abs(x.real()) + std::abs(x.imag())
                       : x.real());
  };
  draw(result_.a, problem_.a, kVectorPeriod, 1);
  int64_t best = problem_.a.rows / 7 * 5;
  result_.a.outlier = {best, operation == iamin ? 0 : 4 * sign};
  for (int64_t i = std::min(best, kVectorPeriod); i-- > 0;) {
    if (key_at(i) >= key_at(best)) best = i;
  }
  result_.new_c = {{.values = {static_cast<double>(best)}}, {0}};
}

/// Of the vector (4, 3), whose length is 5.
void Builder::construct_rotation() {
  const bool modified = problem_.operation == Operation::rotmg;
  const auto single = [&](Number value) {
    return tabulate(1, 1, [&](int64_t, int64_t, int64_t) { return sum_of({value}); });
  };
  result_.a.pattern.values = {modified ? 1.0 : 4.0};
  result_.c.pattern.values = {modified ? 1.0 : 3.0};
  result_.alpha = 4;
  result_.beta = 3;
  result_.new_a = single(modified ? 16.0 / 25 : 5);
  result_.new_c = single(modified ? 16.0 / 25 : (is_complex(problem_.a.type) ? 3 : 3.0 / 5));
}

}  // namespace temper::impl::expectation
