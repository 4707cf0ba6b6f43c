#pragma once

#include <string>
#include <vector>

namespace temper::impl::cli {

enum class Align { left, right };

struct Column {
  std::string title;
  Align align = Align::left;
};

struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;  ///< A row may be shorter than the columns.
};

/// Aligned lines, with control characters made visible. No heading if all titles are empty.
std::string to_string(const Table& table);

/// "12.3 us", with three significant digits.
std::string format_seconds(double seconds);

/// A rate with about three significant digits, and no exponent.
std::string format_rate(double rate);

}  // namespace temper::impl::cli
