#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "workload/workload.hpp"

namespace temper::impl {

/// The header of one table in a workload file. It gives the cells of a row their meaning.
class WorkloadHeader {
 public:
  using Cells = std::span<const std::string>;

  /// Nothing unless the cells name the column `routine` and another that counts.
  static std::optional<WorkloadHeader> in(Cells cells);

  /// Whether the cells have a routine or a size in its column, as a title, note or total does not.
  bool is_row(Cells cells) const;

  /// Whether the first column is none that counts, so that a cell there may start with #.
  bool starts_with_label() const { return std::ranges::count(positions_, size_t{0}) == 0; }

  /// Rejects a row that is wrong, or that a repeated or misspelt column makes ambiguous.
  WorkloadRow call_of(Cells cells) const;

  /// The names of the columns that do not count.
  const std::vector<std::string>& ignored() const { return ignored_; }

 private:
  /// An ignored column whose name is close to that of a column which the header lacks.
  struct Lookalike {
    size_t position;
    std::string name;
    size_t column;
    bool is_typo;
  };

  std::string_view cell(Cells cells, size_t column) const;
  Cells without_row_name(Cells cells) const;
  void check_layout(Cells cells) const;

  size_t width_ = 0;
  std::vector<std::optional<size_t>> positions_;  ///< For each column that counts.
  std::vector<std::string> ignored_;
  std::vector<Lookalike> lookalikes_;
  std::string_view repeated_;
};

}  // namespace temper::impl
