#include "workload/csv.hpp"

#include <csv.h>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace temper::impl {
namespace {

constexpr size_t kMaxRecordBytes = 64 * kKiB;

class Parser {
 public:
  Parser(char separator, unsigned char options) {
    csv_init(&parser_, options | CSV_REPALL_NL);
    csv_set_delim(&parser_, separator);
  }
  Parser(Parser&&) = delete;
  ~Parser() { csv_free(&parser_); }

  /// Parses a line at a time, so as to stop where the record ends.
  std::optional<CsvRecord> first_record(std::string_view text) {
    for (size_t start = 0, end = 0; start < text.size(); start = end) {
      end = text.find('\n', start) + 1;
      if (end > kMaxRecordBytes + 1) {
        if (start > 0) break;
        reject("it is longer than the limit of {} KiB", kMaxRecordBytes / kKiB);
      }
      if (csv_parse(&parser_, &text[start], end - start, add_cell, end_record, this) < end - start)
        break;
      if (has_ended_) return CsvRecord{text.substr(0, end), std::move(cells_)};
    }
    return std::nullopt;
  }

 private:
  static void add_cell(void* cell, size_t size, void* self) {
    static_cast<Parser*>(self)->cells_.emplace_back(trimmed({static_cast<char*>(cell), size}));
  }
  static void end_record(int, void* self) { static_cast<Parser*>(self)->has_ended_ = true; }

  csv_parser parser_ = {};
  std::vector<std::string> cells_;
  bool has_ended_ = false;
};

}  // namespace

std::string normalized_csv(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string result;
  result.reserve(text.size() + 1);
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with(kByteOrderMark)) {
      i += kByteOrderMark.size() - 1;
    } else if (!text.substr(i).starts_with("\r\n")) {
      result += text[i] == '\r' ? '\n' : text[i];
    }
  }
  if (!result.ends_with('\n')) result += '\n';
  return result;
}

std::optional<CsvRecord> first_record(std::string_view text, char separator) {
  if (auto record = Parser(separator, CSV_STRICT).first_record(text)) return record;
  // People type quotation marks inside a note. Beyond one line, those could swallow other rows.
  return Parser(separator, 0).first_record(text.substr(0, text.find('\n') + 1));
}

}  // namespace temper::impl
