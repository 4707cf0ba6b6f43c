#include "workload/details.hpp"

#include <sstream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "routines/example.hpp"

namespace temper::impl {
namespace {

constexpr std::array<std::string_view, 4> kSources = {"array", "device", "host", "per_matrix"};

/// Calls `visit(owner, member, value)` for all that a detail can name.
template <typename Visit>
void for_each_member(Problem& problem, const Visit& visit) {
  const Routine& routine = base_routine_of(problem);
  for (size_t slot = 0; slot < routine.signature.size(); ++slot) {
    Operand& operand = problem.operands[slot];
    const auto own = [&](std::string_view member, auto& value) {
      visit(routine.signature[slot].name, member, value);
    };
    own("type", operand.type);
    own("conjugated", operand.conjugated);
    own("batch_stride", operand.batch_stride);
    if (!operand.is_array()) {
      own("source", operand.source);
      continue;
    }
    own("rows", operand.rows);
    own("cols", operand.cols);
    own("row_stride", operand.row_stride);
    own("col_stride", operand.col_stride);
    own("row_bend", operand.row_bend);
    own("col_bend", operand.col_bend);
    own("below", operand.below);
    own("above", operand.above);
    own("unit_diagonal", operand.unit_diagonal);
    own("alignment", operand.alignment);
  }
  if (routine.takes('*')) visit("batch", "offsets", problem.batch_by_offsets);
  auto* patches = std::get_if<Patches>(&problem.kind);
  if (patches == nullptr) return;
  visit("window", "flipped", patches->window.flipped);
  for (const auto& [name, sweep] :
       {std::pair{"down", &patches->window.down}, {"across", &patches->window.across}}) {
    visit(name, "extent", sweep->extent);
    visit(name, "kernel", sweep->kernel);
    visit(name, "padding", sweep->padding);
    visit(name, "stride", sweep->stride);
    visit(name, "dilation", sweep->dilation);
  }
}

std::string text_of(DType type) { return std::string(name_of(type)); }
std::string text_of(Source source) { return std::string(kSources[static_cast<size_t>(source)]); }
std::string text_of(int64_t value) {
  return value == kAllDiagonals ? "all" : std::to_string(value);
}

void read(std::string_view text, DType& type) { type = parse_dtype(text); }

void read(std::string_view text, Source& source) {
  const auto* found = std::find(kSources.begin() + 1, kSources.end(), text);
  if (found == kSources.end())
    reject("'{}' is not a source; use host, device or per_matrix", printable(text));
  source = static_cast<Source>(found - kSources.begin());
}

template <typename Integer>
void read(std::string_view text, Integer& value) {
  const auto number = text == "all" ? kAllDiagonals : parse_number<int64_t>(text);
  value = static_cast<Integer>(number.value_or(0));
  if (number != int64_t{value} || number > kAllDiagonals || number < -kAllDiagonals) {
    reject("'{}' is not a whole number in its range", printable(text));
  }
}

std::vector<std::string> words_of(Problem problem) {
  std::vector<std::string> words;
  for_each_member(problem, [&](std::string_view owner, std::string_view member, const auto& value) {
    words.push_back(fmt::format("{}.{}={}", owner, member, text_of(value)));
  });
  return words;
}

/// The interface makes only such layouts, so the checks of a call take them for granted.
bool is_sound(Operand operand) {
  const int64_t narrow = std::min(operand.below, operand.above),
                wide = std::max(operand.below, operand.above);
  const bool has_triangle = operand.structure != Structure::general;
  if (narrow < 0 || (has_triangle ? narrow != 0 : narrow != wide && wide == kAllDiagonals) ||
      (operand.unit_diagonal && operand.structure != Structure::triangular) ||
      !std::has_single_bit(static_cast<uint64_t>(operand.alignment))) {
    return false;
  }
  if (operand.storage() != Storage::packed) return true;
  if (!is_by_columns(operand)) operand = transposed(operand);
  Operand packed = operand;
  pack_by_columns(packed);
  normalize_strides(packed);
  return has_triangle && wide == kAllDiagonals && packed == operand;
}

}  // namespace

std::string details_of(const Problem& problem, const Problem& tight) {
  const std::vector<std::string> own = words_of(problem), usual = words_of(tight);
  std::string details;
  for (size_t i = 0; i < own.size(); ++i) {
    if (own[i] != usual[i]) details += (details.empty() ? "" : " ") + own[i];
  }
  return details;
}

Problem with_details(const Problem& tight, std::string_view details) {
  Problem problem = tight;
  std::istringstream words{std::string(details)};
  for (std::string word; words >> word;) {
    const size_t sign = word.find('=');
    const std::string name = lowercase(word.substr(0, sign));
    bool is_known = false;
    for_each_member(problem, [&](std::string_view owner, std::string_view member, auto& value) {
      if (sign == std::string::npos || name != fmt::format("{}.{}", lowercase(owner), member))
        return;
      read(lowercase(word.substr(sign + 1)), value);
      is_known = true;
    });
    if (!is_known)
      reject("'{}' is not a detail of its operands, such as A.col_stride=100", printable(word));
  }
  if (!std::ranges::all_of(problem.operands, is_sound))
    reject("'{}' describes no layout of BLAS", printable(details));
  return lowered_again(problem, /*checks=*/true);
}

}  // namespace temper::impl
