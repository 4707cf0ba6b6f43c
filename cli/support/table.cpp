#include "cli/support/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace temper::impl::cli {

std::string to_string(const Table& table) {
  std::vector<std::vector<std::string>> lines;
  if (std::ranges::any_of(table.columns, [](const Column& c) { return !c.title.empty(); })) {
    lines.emplace_back();
    for (const Column& column : table.columns) lines.back().push_back(column.title);
  }
  lines.insert(lines.end(), table.rows.begin(), table.rows.end());

  std::vector<size_t> widths(table.columns.size());
  for (auto& cells : lines) {
    for (size_t i = 0; i < cells.size(); ++i) {
      cells[i] = printable(cells[i]);
      widths[i] = std::max(widths[i], cells[i].size());
    }
  }

  std::string text;
  for (const auto& cells : lines) {
    std::string line;
    for (size_t i = 0; i < cells.size(); ++i) {
      line += table.columns[i].align == Align::left ? fmt::format("{:<{}}  ", cells[i], widths[i])
                                                    : fmt::format("{:>{}}  ", cells[i], widths[i]);
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string format_seconds(double seconds) {
  if (seconds < 999.5e-6) return format_rate(seconds * 1e6) + " us";
  return seconds < 999.5e-3 ? format_rate(seconds * 1e3) + " ms" : format_rate(seconds) + " s";
}

std::string format_rate(double rate) {
  return fmt::format("{:.{}f}", rate, rate < 9.995 ? 2 : rate < 99.95 ? 1 : 0);
}

}  // namespace temper::impl::cli
