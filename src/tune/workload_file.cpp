#define CSV_IO_NO_THREAD
#include <limits>  // The library needs it, and does not include it.

#include <libfccp/csv.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "tune/workload.hpp"

namespace temper::impl {
namespace {

using Cells = std::vector<std::string>;

constexpr std::string_view kColumns[] = {"routine", "type",    "m",       "n",        "k",
                                         "trans_a", "trans_b", "batch",   "out_type", "mode",
                                         "align_a", "align_b", "align_c", "count"};
constexpr std::string_view kRequiredColumns[] = {"routine", "m", "n", "k"};

constexpr int64_t kMaxWorkloadBytes = 64 * kMiB;
constexpr size_t kMaxLineBytes = 64 * kKiB;

constexpr std::string_view kHeaderAdvice =
    "the first line must name the columns, as in routine,type,m,n,k,trans_a,trans_b,batch";

template <char Separator>
Cells split_at(std::string line) {
  using Quoting = io::double_quote_escape<Separator, '"'>;
  Cells cells;
  for (char* next = line.data(); next != nullptr;) {
    char* begin = next;
    char* end = begin + (Quoting::find_next_column_end(begin) - begin);
    next = *end == '\0' ? nullptr : end + 1;
    io::trim_chars<' ', '\t'>::trim(begin, end);
    Quoting::unescape(begin, end);
    cells.emplace_back(trimmed(std::string_view(begin, end)));
  }
  return cells;
}

using Splitter = Cells (*)(std::string);
constexpr Splitter kSplitters[] = {split_at<','>, split_at<';'>, split_at<'\t'>};

/// "Trans A" and "trans-a" are both trans_a.
std::string column_name(std::string_view cell) {
  std::string name = lowercase(cell);
  std::ranges::replace_if(
      name, [](char c) { return c == ' ' || c == '-'; }, '_');
  return name;
}

struct Header {
  Splitter split;
  Cells names;
  std::map<size_t, std::string_view> known;  ///< The columns that count, by position.
};

/// The header is the line that names the column `routine`. It shows which separator the rows use.
std::optional<Header> header_in(const std::string& line) {
  if (lowercase(line).find("routine") == std::string::npos) return std::nullopt;
  for (const Splitter split : kSplitters) {
    Cells names = split(line);
    std::ranges::transform(names, names.begin(), column_name);
    if (names.size() < 2 || std::ranges::count(names, "routine") == 0) continue;
    Header header = {split, std::move(names)};
    for (const std::string_view name : kColumns) {
      const auto found = std::ranges::find(header.names, name);
      if (found != header.names.end()) header.known.emplace(found - header.names.begin(), name);
    }
    return header;
  }
  return std::nullopt;
}

void check_columns(const Cells& names, const std::string& file_name) {
  for (const std::string_view name : kRequiredColumns) {
    if (std::ranges::count(names, name) == 0) reject("the header lacks the column {}", name);
  }
  for (const std::string& name : names) {
    if (std::ranges::count(kColumns, name) > 0) {
      if (std::ranges::count(names, name) > 1) reject("the header has the column {} twice", name);
      continue;
    }
    // A misspelt column would silently change the problems; a column of notes does no harm.
    const auto letters = [](std::string_view text) {
      std::string result(text);
      std::erase(result, '_');
      return result;
    };
    for (const std::string_view known : kColumns) {
      if (letters(name) == letters(known) || (known.size() > 1 && name.starts_with(known))) {
        reject("the header has the column '{}'; if it means {}, name it so", name, known);
      }
    }
    if (!name.empty()) log::warn("{}: the column '{}' is ignored", file_name, name);
  }
}

class Row {
 public:
  Row(const Header& header, const Cells& cells) {
    for (size_t i = header.names.size(); i < cells.size(); ++i) {
      if (cells[i].empty()) continue;
      reject("'{}' lies beyond the header's {} columns", cells[i], header.names.size());
    }
    for (const auto& [position, name] : header.known) {
      if (position >= cells.size()) reject("the row ends before the column {}", name);
      if (!cells[position].empty()) cells_[name] = cells[position];
    }
  }

  Call call() const {
    if (!cells_.contains("routine")) reject("routine is empty");
    const Routine& routine = find_routine(cells_.at("routine"));
    for (const char* size : {"m", "n", "k"}) {
      if (routine.takes(*size) && !cells_.contains(size)) reject("{} is empty", size);
    }
    Call call = {.routine = std::string(routine.name)};
    Shape& shape = call.shape;
    read("type", shape.type, parse_dtype);
    shape.out_type = usual_out_type(routine, shape.type);
    read("out_type", shape.out_type, parse_dtype);
    read("mode", shape.mode, parse_math_mode);
    read("trans_a", shape.trans_a, parse_transpose);
    read("trans_b", shape.trans_b, parse_transpose);
    read("m", shape.m, parse_size);
    read("n", shape.n, parse_size);
    read("k", shape.k, parse_size);
    read("batch", shape.batch, parse_size);
    read("align_a", call.alignments[0], parse_size);
    read("align_b", call.alignments[1], parse_size);
    read("align_c", call.alignments[2], parse_size);
    read("count", call.count, parse_size);
    problem_of(call);
    return call;
  }

 private:
  template <typename Value, typename Parse>
  void read(std::string_view column, Value& value, Parse parse) const {
    const auto cell = cells_.find(column);
    if (cell == cells_.end()) return;
    try {
      value = parse(cell->second);
    } catch (const Error& error) {
      reject("{}: {}", column, error.what());
    }
  }

  /// Data frames write 64 as 64.0. But 64.000 may mean 64000, so it is not guessed at.
  static int64_t parse_size(std::string_view text) {
    int64_t value = 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    const std::string_view rest(stop, end);
    if (error != std::errc() || value < 0 || !(rest.empty() || rest == ".0" || rest == ".00")) {
      reject("'{}' is not a whole number from 0 to 2^63 - 1, written in digits alone", text);
    }
    return value;
  }

  std::map<std::string_view, std::string> cells_;
};

/// Tells a row that sorting has moved above the header from a title: it holds three numbers.
bool looks_like_a_row(std::string_view line) {
  int numbers = 0;
  for (size_t start = 0; start < line.size();) {
    const size_t end = std::min(line.find_first_of(",;\t", start), line.size());
    const std::string_view cell = trimmed(line.substr(start, end - start));
    if (!cell.empty() && cell.find_first_not_of("0123456789.\"") == std::string::npos) ++numbers;
    start = end + 1;
  }
  return numbers >= 3;
}

bool is_comment_or_blank(std::string_view line) {
  return trimmed(line).starts_with('#') || line.find_first_not_of(" \t,;\"") == std::string::npos;
}

}  // namespace

Workload parse_workload(std::string_view text, const std::string& file_name) {
  if (text.find('\0') != std::string_view::npos) {
    reject("{} is not UTF-8 text; save it as CSV in UTF-8", file_name);
  }
  Workload workload;
  std::optional<Header> header;
  // Spreadsheets on the Macintosh end lines in CR alone.
  std::string content(text);
  if (content.find('\n') == std::string::npos) std::ranges::replace(content, '\r', '\n');
  io::LineReader lines(file_name, content.data(), content.data() + content.size());
  try {
    while (const char* line = lines.next_line()) {
      if (std::strlen(line) > kMaxLineBytes) throw io::error::line_length_limit_exceeded();
      if (is_comment_or_blank(line)) continue;
      // A further header starts another file's rows, as after `cat`. Lines above the first are
      // titles.
      if (std::optional<Header> next = header_in(line)) {
        check_columns(next->names, file_name);
        header = std::move(next);
      } else if (header) {
        workload.push_back(Row(*header, header->split(line)).call());
      } else if (looks_like_a_row(line)) {
        reject("this row has no header above it; {}", kHeaderAdvice);
      }
    }
  } catch (const io::error::escaped_string_not_closed&) {
    reject("{}, line {}: a quotation mark is not closed", file_name, lines.get_file_line());
  } catch (const io::error::line_length_limit_exceeded&) {
    reject("{}, line {}: it is longer than the limit of {} KiB", file_name, lines.get_file_line(),
           kMaxLineBytes / kKiB);
  } catch (const std::exception& error) {
    reject("{}, line {}: {}", file_name, lines.get_file_line(), error.what());
  }
  if (!header) reject("{} has no header; {}", file_name, kHeaderAdvice);
  if (workload.empty()) reject("{} has no rows below its header", file_name);
  return workload;
}

Workload read_workload(const std::string& path) {
  try {
    return parse_workload(read_file(path, kMaxWorkloadBytes), path);
  } catch (const Error& error) {
    reject("{}", error.what());
  }
}

}  // namespace temper::impl
