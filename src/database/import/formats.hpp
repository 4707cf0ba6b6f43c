#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "database/import/import.hpp"

namespace temper::impl {

// Each is defined in the file of its format.
Imported read_clblast(const JsonValue& root);
Imported read_kernel_tuner(const JsonValue& root);
Imported read_t4(const JsonValue& root);

// What follows is shared by those readers.

/// For a name that a file states once, and that every record repeats.
constexpr size_t kMaxImportedNameBytes = 1024;

/// One result of another tuner.
struct ImportedRow {
  std::string kernel;
  NamedIntegers parameters;
  RecordFile::Result result;
  std::string date;
};

/// Adds each entry as `read` gives it. One that is rejected is counted, and the rest go on.
void add_rows(Imported& imported, const Task& common, const std::vector<JsonValue>& entries,
              const std::function<ImportedRow(const JsonValue&)>& read);

/// The whole number that text such as "8", "8.0" or "True" stands for.
std::optional<int64_t> parse_parameter(std::string_view text);
int64_t parameter_value(const JsonValue& value);
NamedIntegers parameters_in(const JsonValue& object);

/// Temper's type for a precision of CLBlast's: "c32" for 3232.
std::string type_of_precision(int64_t precision);

/// From a time, or from the mean of a list of times.
RecordFile::Result timed_result(const JsonValue& time, double seconds_per_unit);

/// Nothing unless the value is the name of one of Kernel Tuner's failures.
std::optional<Failure> kernel_tuner_failure(const JsonValue& value);

/// Each rejects a name beyond the limit.
const std::string& short_name(const JsonValue& name);
std::string name_in(const JsonValue& parent, std::string_view key);

std::string date_of(const JsonValue& entry);

/// "problem_size" as m, n and k. A size that is an expression in the parameters is left out.
NamedIntegers read_problem_size(const JsonValue& parent);

}  // namespace temper::impl
