#include "workload/header.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "workload/routine.hpp"

namespace temper::impl {
namespace {

constexpr std::string_view kDigits = "0123456789";

/// Many locales set thousands apart with a space, mostly one that does not break.
std::string without_group_spaces(std::string_view text) {
  std::string result(text);
  for (const std::string_view space : {" ", "\u00a0", "\u202f"}) {
    for (size_t at = 0; (at = result.find(space, at)) != std::string::npos; ++at) {
      const size_t group = at + space.size();
      const size_t end = std::min(result.find_first_not_of(kDigits, group), result.size());
      if (end == group + 3) result.erase(at, space.size());
    }
  }
  return result;
}

/// Takes 200, 200.0, 2.00E+02 and 2,0e2. It shifts digits, since a double would round them.
int64_t parse_size(std::string_view text) {
  const size_t e = std::min(text.find_first_of("eE"), text.size());
  std::string digits =
      without_group_spaces(text.substr(0, e).substr(text.starts_with('+') ? 1 : 0));
  const size_t point = std::min(digits.find_first_of(".,"), digits.size());
  digits.erase(point, 1);
  std::string_view power = text.substr(e);
  power.remove_prefix(std::min(power.find_first_not_of("eE+"), power.size()));
  const auto exponent = e < text.size() ? parse_number<int8_t>(power) : 0;
  // 64.000 may mean 64 or 64000, so it is not guessed at.
  bool is_valid = e < text.size() ? exponent.has_value() : digits.size() != point + 3;
  is_valid &= !digits.empty() && digits.find_first_not_of(kDigits) == std::string::npos;

  const size_t whole = std::max<ptrdiff_t>(static_cast<ptrdiff_t>(point) + exponent.value_or(0), 0);
  is_valid &= digits.find_first_not_of('0', whole) == std::string::npos;
  digits.resize(whole, '0');
  const auto value = parse_number<int64_t>("0" + digits);
  if (!is_valid || !value) {
    reject(
        "'{}' is not a whole number from 0 to 2^63 - 1, without a point or comma between thousands",
        text);
  }
  return *value;
}

/// R reads a column of nothing but T as logical, and writes it back as TRUE.
Transpose parse_flag(std::string_view text) {
  const std::string word = lowercase(text);
  return parse_transpose(word == "true" ? "T" : word == "false" ? "N" : text);
}

struct Column {
  std::string_view name;
  void (*read)(std::string_view cell, WorkloadRow& call);
};

// In the order of reading: a routine's name may give the type, and the type gives the output's.
constexpr Column kColumns[] = {
    {"routine",
     [](std::string_view cell, WorkloadRow& call) {
       const std::optional<BlasName> name = parse_blas_name(cell);
       call.routine = (name ? *name->routine : find_routine(cell)).name;
       if (name && name->type) call.shape.type = *name->type;
     }},
    {"m", [](std::string_view cell, WorkloadRow& call) { call.shape.m = parse_size(cell); }},
    {"n", [](std::string_view cell, WorkloadRow& call) { call.shape.n = parse_size(cell); }},
    {"k", [](std::string_view cell, WorkloadRow& call) { call.shape.k = parse_size(cell); }},
    {"type", [](std::string_view cell, WorkloadRow& call) { call.shape.type = parse_dtype(cell); }},
    {"out_type",
     [](std::string_view cell, WorkloadRow& call) { call.shape.out_type = parse_dtype(cell); }},
    {"mode",
     [](std::string_view cell, WorkloadRow& call) { call.shape.mode = parse_math_mode(cell); }},
    {"trans_a",
     [](std::string_view cell, WorkloadRow& call) { call.shape.trans_a = parse_flag(cell); }},
    {"trans_b",
     [](std::string_view cell, WorkloadRow& call) { call.shape.trans_b = parse_flag(cell); }},
    {"batch",
     [](std::string_view cell, WorkloadRow& call) { call.shape.batch = parse_size(cell); }},
    {"align_a",
     [](std::string_view cell, WorkloadRow& call) { call.alignments[0] = parse_size(cell); }},
    {"align_b",
     [](std::string_view cell, WorkloadRow& call) { call.alignments[1] = parse_size(cell); }},
    {"align_c",
     [](std::string_view cell, WorkloadRow& call) { call.alignments[2] = parse_size(cell); }},
    {"operands",
     [](std::string_view cell, WorkloadRow& call) {
       if (cell.find('=') == std::string_view::npos)
         reject("'{}' is not a detail, such as A.col_stride=100", printable(cell));
       call.details = cell;
     }},
    {"count", [](std::string_view cell, WorkloadRow& call) { call.count = parse_size(cell); }},
};
enum : size_t { kRoutine, kM, kN, kK, kType, kOutType, kMode };

bool could_be_in(const Column& column, std::string_view cell) try {
  WorkloadRow call;
  column.read(cell, call);
  return true;
} catch (const Error&) {
  return false;
}

/// "Trans A", "trans-a", "Trans.A" and "TRANSA" are all trans_a.
std::string letters_of(std::string_view name) {
  std::string letters = lowercase(name);
  std::erase_if(letters,
                [](char c) { return std::string_view(" \n_-.").find(c) != std::string::npos; });
  return letters;
}

/// One letter is added, lost, changed, or swapped with the next. A change of the first letter
/// more likely makes another word, such as "patch".
bool is_typo_of(std::string_view name, std::string_view known) {
  const size_t same = std::ranges::mismatch(name, known).in1 - name.begin();
  const std::string_view a = name.substr(same);
  const std::string_view b = known.substr(same);
  if (a.size() != b.size()) {
    return a.size() > b.size() ? a.substr(1) == b : b.substr(1) == a;
  }
  return (same > 0 && a.substr(1) == b.substr(1)) ||
         (a.size() > 1 && a[0] == b[1] && a[1] == b[0] && a.substr(2) == b.substr(2));
}

/// How R, pandas and spreadsheets write a cell without a value.
bool is_missing(std::string_view cell) {
  const std::string word = lowercase(cell);
  return word.empty() || word == "na" || word == "n/a" || word == "nan" || word == "-";
}

}  // namespace

std::optional<WorkloadHeader> WorkloadHeader::in(Cells cells) {
  WorkloadHeader header;
  header.width_ = cells.size();
  header.positions_.resize(std::size(kColumns));
  std::vector<size_t> others;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].empty()) continue;
    const Column* column = std::ranges::find(kColumns, letters_of(cells[i]),
                                             [](const Column& c) { return letters_of(c.name); });
    if (column == std::end(kColumns)) {
      others.push_back(i);
    } else if (std::exchange(header.positions_[column - kColumns], i)) {
      header.repeated_ = column->name;
    }
  }
  const auto has_value = [](const auto& position) { return position.has_value(); };
  if (!header.positions_[kRoutine] || std::ranges::count_if(header.positions_, has_value) < 2) {
    return std::nullopt;
  }

  for (const size_t i : others) {
    header.ignored_.push_back(cells[i]);
    const std::string name = letters_of(cells[i]);
    for (size_t column = kType; column < std::size(kColumns); ++column) {
      if (header.positions_[column]) continue;
      const std::string_view known = kColumns[column].name;
      const bool is_typo = is_typo_of(name, letters_of(known));
      if (is_typo || name.starts_with(known.substr(0, known.find('_')))) {
        // "mode" is one letter from ordinary words, such as "model".
        header.lookalikes_.push_back({i, cells[i], column, is_typo && column != kMode});
      }
    }
  }
  return header;
}

std::string_view WorkloadHeader::cell(Cells cells, size_t column) const {
  const size_t position = positions_[column].value_or(cells.size());
  if (position >= cells.size() || is_missing(cells[position])) return {};
  return cells[position];
}

/// R's write.table starts each row with its name, for which the header has no cell.
WorkloadHeader::Cells WorkloadHeader::without_row_name(Cells cells) const {
  const bool has_name = cells.size() == width_ + 1 && !parse_blas_name(cell(cells, kRoutine)) &&
                        parse_blas_name(cell(cells.subspan(1), kRoutine));
  return cells.subspan(has_name ? 1 : 0);
}

bool WorkloadHeader::is_row(Cells cells) const {
  cells = without_row_name(cells);
  const auto has_size = [&](size_t column) {
    const std::string_view text = cell(cells, column);
    return !text.empty() && text.find_first_not_of(kDigits) == std::string_view::npos;
  };
  if (parse_blas_name(cell(cells, kRoutine))) return true;
  const std::string label = cells.empty() ? "" : lowercase(cells.front());
  const bool is_total = label.starts_with("total") || label.ends_with("total");
  return !is_total && (has_size(kN) || has_size(kK));
}

void WorkloadHeader::check_layout(Cells cells) const {
  if (!repeated_.empty()) reject("the header has the column {} twice", repeated_);
  for (size_t i = width_; i < cells.size(); ++i) {
    if (!cells[i].empty()) reject("'{}' lies beyond the header's {} columns", cells[i], width_);
  }
  for (size_t column = 0; column < std::size(kColumns); ++column) {
    if (positions_[column] >= cells.size())
      reject("the row ends before the column {}", kColumns[column].name);
  }
  // Ignoring a misspelt column would change the problems. Its cells tell it from one of notes.
  for (const auto& [position, name, column, is_typo] : lookalikes_) {
    if (position >= cells.size() || is_missing(cells[position])) continue;
    if (is_typo || could_be_in(kColumns[column], cells[position])) {
      reject("the header has the column '{}'; if it means {}, name it so, or else rename it", name,
             kColumns[column].name);
    }
  }
}

WorkloadRow WorkloadHeader::call_of(Cells cells) const {
  cells = without_row_name(cells);
  check_layout(cells);
  if (cell(cells, kRoutine).empty()) reject("routine is empty");
  WorkloadRow call;
  for (size_t column = 0; column < std::size(kColumns); ++column) {
    const std::string_view text = cell(cells, column);
    try {
      if (!text.empty()) kColumns[column].read(text, call);
    } catch (const Error& error) {
      if (column == kRoutine) throw;
      reject("{}: {}", kColumns[column].name, error.what());
    }
  }

  const auto [routine, type] = *parse_blas_name(cell(cells, kRoutine));
  if (type && type != call.shape.type) {
    reject("{} is for {}, but the type is {}; make them agree, or write {}", cell(cells, kRoutine),
           name_of(*type), name_of(call.shape.type), routine->name);
  }
  for (const size_t size : {kM, kN, kK}) {
    const std::string_view name = kColumns[size].name;
    if (!routine->takes(name.front())) continue;
    if (!positions_[size]) reject("the header lacks the column {}", name);
    if (cell(cells, size).empty()) reject("{} is empty", name);
  }
  if (cell(cells, kOutType).empty())
    call.shape.out_type = usual_out_type(*routine, call.shape.type);
  problem_of(call);
  return call;
}

}  // namespace temper::impl
