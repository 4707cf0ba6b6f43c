#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/support/command.hpp"
#include "routines/example.hpp"

namespace temper::impl::cli {

/// PROBLEM: sizes, types, mode and transposes.
struct ProblemFlags {
  std::optional<int64_t> m, n, k, batch;
  std::optional<std::string> type, out_type, mode, trans_a, trans_b;

  void add_to(Command& command);

  bool names_sizes() const { return m || n || k; }

  /// `shape` with whatever the flags name. A type also sets the output type, unless that is named.
  Shape applied_to(const Routine& routine, Shape shape) const;
  Shape shape_for(const Routine& routine) const;
};

}  // namespace temper::impl::cli
