// The part of Reference that folds lines.

#include "core/arithmetic.hpp"
#include "verify/reference.hpp"
#include "verify/sums.hpp"

namespace temper::impl {
namespace {

using LineFold = LineFolds::Fold;

/// `terms` repeat until there are `length` of them.
Bounded sum_of(const std::vector<Bounded>& terms, int64_t length, const Problem& problem) {
  Sum sum;
  double error = 0;
  for (int64_t i = 0; i < std::ssize(terms); ++i) {
    const auto times = static_cast<double>(ceil_div(length - i, std::ssize(terms)));
    sum.add(terms[i].value, times);
    error += times * terms[i].error;
  }
  return {sum.value, sum.bounded(problem).error + error};
}

Bounded extreme_of(const std::vector<Bounded>& terms, const LineFolds::Pass& pass) {
  const double sign =
      pass.fold == LineFold::maximum || pass.fold == LineFold::index_of_maximum ? 1 : -1;
  const auto key = [&](const Bounded& term) { return sign * term.value.real(); };
  const auto best = std::ranges::max_element(terms, {}, key);
  double error = best->error;
  bool has_rival = false;
  for (const Bounded& term : terms) {
    const double doubt = term.error + best->error;
    if (&term == &*best || doubt == 0 || key(term) + doubt < key(*best)) continue;
    has_rival = true;
    error = std::max(error, term.error);
  }
  if (!pass.finds_index()) return {best->value.real(), error};
  return {static_cast<double>(best - terms.begin()), has_rival ? kUnknownError : 0};
}

}  // namespace

void Reference::prepare(const LineFolds& lines) {
  constexpr int64_t kLengthPeriod = 1021, kLinePeriod = 7;
  outputs_.assign(lines.outputs.begin(), lines.outputs.end());
  sums_ = inputs_.table(1, kLinePeriod);
  sums_.rows = std::min(lines.length, kLengthPeriod);
  for (const Slot slot : inputs_.problem().formula_inputs())
    inputs_.draw(slot, sums_.rows, sums_.cols);
}

Reference::Folded Reference::fold_lines(const Scalars& scalars) const {
  Folded folded;
  const auto* lines = inputs_.problem().as<LineFolds>();
  if (lines == nullptr) return folded;
  for (const LineFolds::Pass& pass : lines->passes) {
    Repeating<Bounded> results = {1, sums_.cols, sums_.batch};
    results.fill([&](int64_t /*row*/, int64_t col, int64_t matrix) {
      std::vector<Bounded> terms;
      for (int64_t row = 0; row < sums_.rows; ++row) {
        Place place = {scalars, row, col, matrix, &folded};
        terms.push_back(evaluate(pass.term, place));
      }
      return pass.fold == LineFold::sum ? sum_of(terms, lines->length, inputs_.problem())
                                        : extreme_of(terms, pass);
    });
    folded.push_back(std::move(results));
  }
  return folded;
}

}  // namespace temper::impl
