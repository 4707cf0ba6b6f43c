#include "cli/support/report.hpp"

#include <algorithm>
#include <span>

#include "core/embedded.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"

namespace temper::impl {
std::span<const EmbeddedFile> report_styles();
}

namespace temper::impl::cli {
namespace {

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : printable(text)) {
    const bool is_markup = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    html += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return html;
}

double highest_rate(const Chart::Group& group) { return std::ranges::max(group.rates).value_or(0); }

std::string legend_of(const Chart& chart) {
  std::string html = "<p class=legend>";
  for (size_t i = 0; i < chart.series.size(); ++i) {
    html += fmt::format("<span><i class=s{}></i>{}</span> ", i, escaped(chart.series[i]));
  }
  return html + "</p>\n";
}

/// With `relative`, each shape has a scale of its own; otherwise all share one.
std::string bars_of(const Chart& chart, bool relative) {
  double highest = 0;
  for (const Chart::Group& group : chart.groups) highest = std::max(highest, highest_rate(group));

  std::string html = legend_of(chart);
  for (const Chart::Group& group : chart.groups) {
    html += fmt::format("<div class=group><div>{}</div><div>\n", escaped(group.label));
    for (size_t i = 0; i < chart.series.size(); ++i) {
      const std::string name = escaped(chart.series[i]);
      if (!group.rates[i]) {
        html += fmt::format("<div class=\"bar note\">{}: no time</div>\n", name);
        continue;
      }
      const double rate = *group.rates[i];
      const double share = rate / (relative ? highest_rate(group) : highest);
      const std::string value = relative ? fmt::format("{:.0f}%", 100 * share) : format_rate(rate);
      html += fmt::format(
          "<div class=bar><i class=s{} style=\"--share:{:.4f}\"></i>{} "
          "<span class=note>{}</span></div>\n",
          i, share, value, name);
    }
    html += "</div></div>\n";
  }
  return html;
}

std::string to_html(const Table& table) {
  const auto cell = [&](std::string_view tag, size_t column, std::string_view text) {
    const bool right = table.columns[column].align == Align::right;
    return fmt::format("<{0}{1}>{2}</{0}>", tag, right ? " class=right" : "", escaped(text));
  };
  std::string html = "<div class=scroll><table>\n<tr>";
  for (size_t i = 0; i < table.columns.size(); ++i) html += cell("th", i, table.columns[i].title);
  for (const auto& row : table.rows) {
    html += "</tr>\n<tr>";
    for (size_t i = 0; i < row.size(); ++i) html += cell("td", i, row[i]);
  }
  return html + "</tr>\n</table></div>\n";
}

}  // namespace

std::string to_html(const Report& report) {
  std::string html = fmt::format(
      "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
      "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
      "<title>{0}</title>\n<style>\n{1}</style>\n<h1>{0}</h1>\n<p>{2}</p>\n<ul>\n",
      escaped(report.title), report_styles().front().content, escaped(report.subtitle));
  for (const std::string& finding : report.findings) html += "<li>" + escaped(finding) + "</li>\n";
  html += "</ul>\n<h2>Speed by shape, in GFLOP/s</h2>\n" + bars_of(report.chart, false);
  if (report.chart.series.size() > 1) {
    html += "<h2>Share of the fastest on each shape</h2>\n" + bars_of(report.chart, true);
  }
  return html + "<h2>All figures</h2>\n" + to_html(report.table) + "</html>\n";
}

std::string to_string(const Report& report) {
  std::string text = printable(report.subtitle) + "\n\n" + to_string(report.table) + "\n";
  for (const std::string& finding : report.findings) text += printable(finding) + "\n";
  return text;
}

void require_writable(const std::string& path) {
  const std::optional<FileStatus> present = status_of(path);
  if (path.empty() || (present && !present->is_regular) ||
      !is_writable_folder(to_utf8(std::filesystem::absolute(to_path(path)).parent_path()))) {
    reject("cannot write the report to '{}'; name a file in a folder that you can write to", path);
  }
}

}  // namespace temper::impl::cli
