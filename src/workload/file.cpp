#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "os/files.hpp"
#include "os/log.hpp"
#include "workload/csv.hpp"
#include "workload/header.hpp"
#include "workload/routine.hpp"
#include "workload/workload.hpp"

namespace temper::impl {
namespace {

constexpr int64_t kMaxWorkloadBytes = 64 * kMiB;
constexpr std::string_view kSeparators = ",;\t";

constexpr std::string_view kHeaderAdvice =
    "the first line must name the columns, as in routine,type,m,n,k,trans_a,trans_b,batch";

/// Tells a row with no header, or with another separator than its header, from a title: it has a
/// routine and a number.
bool looks_like_a_row(std::string_view line) {
  std::string text(line);
  std::erase(text, '"');
  return std::ranges::any_of(kSeparators, [&](char separator) {
    const auto is_number = [](const std::string& cell) {
      return !cell.empty() && cell.find_first_not_of("0123456789.eE+") == std::string::npos;
    };
    const auto is_routine = [](const std::string& cell) {
      return parse_blas_name(cell).has_value();
    };
    const std::optional<CsvRecord> record = first_record(text, separator);
    return record && std::ranges::any_of(record->cells, is_number) &&
           std::ranges::any_of(record->cells, is_routine);
  });
}

size_t count_filled(const CsvRecord& record) {
  return record.cells.size() - std::ranges::count(record.cells, "");
}

/// A header and the rows below it. Files that were joined have several.
struct Table {
  WorkloadHeader header;
  std::string_view header_text;
  char separator;
};

/// Sorts the records of a file into headers, rows, and the titles, notes and comments among them.
class Reader {
 public:
  /// Reads the first record of the text, and returns its length.
  size_t read(std::string_view text) {
    const std::string_view line = text.substr(0, text.find('\n') + 1);
    if (trimmed(line).empty()) return line.size();
    const bool has_hash = trimmed(line).starts_with('#');
    std::optional<CsvRecord> record = first_record(text, table_ ? table_->separator : ',');
    const bool is_row = record && table_ && table_->header.is_row(record->cells);
    const bool may_be_row = !has_hash || (table_ && table_->header.starts_with_label());
    if (is_row && may_be_row) {
      return is_title(*record, text) ? record->text.size() : add_row(*record);
    }
    if (start_table(text, has_hash)) return table_->header_text.size();
    if (has_hash && !(may_be_row && looks_like_a_row(line))) return line.size();

    if (!record && table_) reject("a quotation mark is not closed");
    if (looks_like_a_row(line)) {
      if (!table_) reject("this row has no header above it; {}", kHeaderAdvice);
      reject("this row does not have the columns and the separator of the header above it");
    }
    if (!record) return line.size();
    if (table_ && count_filled(*record) > 0) {
      const auto has = [&](const char* name) {
        return std::ranges::count(record->cells, name, lowercase);
      };
      if (has("m") && has("n")) reject("the header lacks the column routine");
      if (notes_++ == 0) first_note_ = trimmed(line);
    }
    return record->text.size();
  }

  Workload finish(const std::string& file_name) {
    if (!table_) reject("{} has no header; {}", file_name, kHeaderAdvice);
    if (workload_.empty()) reject("{} has no rows below its header", file_name);
    for (const std::string& name : ignored_) {
      log::warn("{}: the column '{}' is ignored", file_name, name);
    }
    if (notes_ > 0) {
      log::warn("{}: lines without a routine are ignored: {} in all, the first '{}'", file_name,
                notes_, first_note_);
    }
    return std::move(workload_);
  }

 private:
  /// The header shows which separator its rows use.
  bool start_table(std::string_view text, bool has_hash) {
    for (const char separator : kSeparators) {
      std::optional<CsvRecord> record = first_record(text, separator);
      if (!record || record->cells.size() < 2) continue;
      // NumPy writes the header as a comment, and people name a column of row numbers "#".
      if (has_hash) record->cells.front().erase(0, 1);
      std::optional<WorkloadHeader> header = WorkloadHeader::in(record->cells);
      if (!header) continue;
      const bool is_comment =
          !header->starts_with_label() || record->cells.front().starts_with(' ');
      if (has_hash && table_ && is_comment) continue;
      ignored_.insert(header->ignored().begin(), header->ignored().end());
      table_ = {std::move(*header), record->text, separator};
      return true;
    }
    return false;
  }

  /// A routine's name alone, above a further header.
  bool is_title(const CsvRecord& record, std::string_view text) {
    if (count_filled(record) > 1) return false;
    const std::optional<BlasName> name = parse_blas_name(record.cells.front());
    if (!name || name->routine->uses.empty()) return false;
    const size_t next = text.find_first_not_of(",;\t\n", record.text.size());
    return next != std::string_view::npos &&
           start_table(text.substr(text.rfind('\n', next) + 1), false);
  }

  size_t add_row(CsvRecord& record) {
    size_t length = record.text.size();
    // After a file whose last line has no end, `cat` puts the next header on that line.
    if (record.text.ends_with(table_->header_text)) {
      length -= table_->header_text.size();
      const std::string row = fmt::format("{}\n", record.text.substr(0, length));
      if (auto alone = first_record(row, table_->separator)) record.cells = std::move(alone->cells);
    }
    workload_.push_back(table_->header.call_of(record.cells));
    return length;
  }

  std::optional<Table> table_;
  Workload workload_;
  std::set<std::string> ignored_;
  size_t notes_ = 0;
  std::string_view first_note_;
};

}  // namespace

Workload parse_workload(std::string_view text, const std::string& file_name) {
  if (text.find('\0') != std::string_view::npos) {
    reject("{} is not UTF-8 text; save it as CSV in UTF-8", file_name);
  }
  const std::string content = normalized_csv(text);
  Reader reader;
  for (size_t start = 0; start < content.size();) {
    try {
      start += reader.read(std::string_view(content).substr(start));
    } catch (const Error& error) {
      const auto line = 1 + std::ranges::count(std::string_view(content).substr(0, start), '\n');
      reject("{}, line {}: {}", file_name, line, error.what());
    }
  }
  return reader.finish(file_name);
}

Workload read_workload(const std::string& path) {
  try {
    return parse_workload(read_file(path, kMaxWorkloadBytes), path);
  } catch (const Error& error) {
    reject("{}", error.what());
  }
}

}  // namespace temper::impl
