#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace temper::impl {

struct CsvRecord {
  std::string_view text;  ///< One line, or several if a quoted cell has line breaks.
  std::vector<std::string> cells;
};

/// Without byte-order marks, of which joined files have several, and with each line ending in LF.
std::string normalized_csv(std::string_view text);

/// The record that normalized text starts with, its cells unquoted and trimmed. Nothing if a
/// quotation mark is not closed. Rejects a record of more than 64 KiB.
std::optional<CsvRecord> first_record(std::string_view text, char separator);

}  // namespace temper::impl
