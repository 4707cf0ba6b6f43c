#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/support/table.hpp"

namespace temper::impl::cli {

/// Speeds by shape, with a bar for each series.
struct Chart {
  struct Group {
    std::string label;
    std::vector<std::optional<double>> rates;  ///< By series, in GFLOP/s.
  };

  std::vector<std::string> series;  ///< The first is the subject; the others are its yardsticks.
  std::vector<Group> groups;
};

struct Report {
  std::string title;
  std::string subtitle;
  std::vector<std::string> findings;
  Chart chart;
  Table table;
};

/// One page that needs no other file and holds no script. All of the report's strings are text.
std::string to_html(const Report& report);

/// The subtitle, the table and the findings.
std::string to_string(const Report& report);

/// Rejects a path that a report could not be written to, before the work that would be lost.
void require_writable(const std::string& path);

}  // namespace temper::impl::cli
