#pragma once

#include <map>
#include <vector>

#include "verify/inputs.hpp"

namespace temper::impl {

/// A value for each scalar that a problem's formulas read.
using Scalars = std::map<Formula, Number>;

/// What a call must make of one output.
struct Expected {
  Slot slot;
  bool is_read;  ///< Otherwise its old values must not matter.
  Repeating<Bounded> values;
};

/// Seeded random inputs for any problem, and what it must make of them.
class Reference {
 public:
  explicit Reference(const Problem& problem);

  const Contents& contents(Slot slot) const { return inputs_[slot]; }

  /// With the first, repeating the call keeps its values in range. The others take each way in
  /// which a kernel can apply the formulas.
  const std::vector<Scalars>& scalar_sets() const { return scalar_sets_; }

  std::vector<Expected> results(const Scalars& scalars) const;

 private:
  using Folded = std::vector<Repeating<Bounded>>;  ///< By pass.

  struct Place {
    const Scalars& scalars;
    int64_t row, col, matrix;
    const Folded* folded = nullptr;
    uint32_t read = 0;  ///< A bit for each slot whose element was needed.
    std::map<Formula, Bounded> large_nodes = {};
  };

  Reference(const Problem& problem, bool are_positive);

  /// Of the results, those that a right one could have any value for.
  double unknown_share() const;

  void prepare(const LineFolds& lines);
  void prepare(const Map& map);
  void prepare(const Reduce& reduce);
  void prepare(const Givens& givens);
  void choose_scalars(bool are_positive);
  Folded fold_lines(const Scalars& scalars) const;
  Bounded evaluate_function(Formula node, Place& place) const;
  Bounded evaluate(Formula formula, Place& place) const;

  Inputs inputs_;
  Repeating<Bounded> sums_;  ///< Its periods are the results'. A map's has no entries.
  std::vector<Map::Output> outputs_;
  std::vector<Expected> factored_;  ///< A factorisation's results, which no formula gives.
  uint32_t read_by_kind_ = 0;       ///< A bit for each slot that is read whatever the formulas say.
  std::vector<Scalars> scalar_sets_;
};

}  // namespace temper::impl
