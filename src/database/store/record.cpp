#include "database/store/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "core/error.hpp"
#include "core/text.hpp"

namespace temper::impl {
namespace {

constexpr std::array<std::string_view, 7> kFailureNames = {
    "refused", "build", "launch", "wrong_answer", "hang", "crash", "lost_context"};

}  // namespace

std::string to_string(const Task& task) {
  std::string text = task.kernel + " " + task.type;
  if (task.out_type != task.type) text += "->" + task.out_type;
  if (task.mode != "default") text += " " + task.mode;
  if (!task.variant.empty()) text += " " + task.variant;
  if (!task.extents.empty()) text += " " + to_string(task.extents);
  return text;
}

std::string_view name_of(Failure failure) { return kFailureNames.at(static_cast<size_t>(failure)); }

Failure parse_failure(std::string_view name) {
  const auto found = std::ranges::find(kFailureNames, name);
  if (found == kFailureNames.end()) {
    reject("'{}' is not a kind of failure; use {}", printable(name.substr(0, 60)),
           fmt::join(kFailureNames, ", "));
  }
  return static_cast<Failure>(found - kFailureNames.begin());
}

bool condemns_config(Failure failure) {
  return failure == Failure::wrong_answer || failure == Failure::crash ||
         failure == Failure::lost_context;
}

bool is_valid_time(double seconds) { return seconds >= 1e-12 && seconds <= 365.0 * 24 * 3600; }

void validate(const Task& task) {
  if (task.kernel.empty()) reject("a task needs a kernel's name");
  if (task.alignment < 0) reject("the alignment is {}; it must not be negative", task.alignment);
  for (const auto& [name, extent] : task.extents) {
    if (extent < 0) reject("the extent {} is {}; it must not be negative", printable(name), extent);
  }
}

void validate(const Record& record) {
  validate(record.task);
  if (!record.failure && !is_valid_time(record.seconds)) {
    reject("{} seconds is not a possible time; a record needs a time or a failure", record.seconds);
  }
}

bool is_valid_date(std::string_view date) {
  const auto fits = [](char c, char form) {
    return form == '-' ? c == form : c >= '0' && c <= '9';
  };
  return date.empty() || std::ranges::equal(date, std::string_view("YYYY-MM-DD"), fits);
}

std::string today() {
  using namespace std::chrono;
  const year_month_day date(floor<days>(system_clock::now()));
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

double rounded(double seconds, int digits) {
  return parse_number<double>(fmt::format("{:.{}g}", seconds, digits)).value_or(seconds);
}

}  // namespace temper::impl
