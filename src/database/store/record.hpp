#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/config.hpp"

namespace temper::impl {

/// What a kernel is asked to do. All plain strings and integers, so that any kernel fits.
struct Task {
  std::string kernel;  ///< "gemm". Several families may solve one kernel's tasks.
  std::string type = "f32";
  std::string out_type = "f32";
  std::string mode = "default";
  std::string variant;    ///< What else must match for times to compare: "NT".
  NamedIntegers extents;  ///< m, n, k and batch, or whatever sizes the kernel has.
  int64_t alignment = 0;  ///< The widest access, in bytes, that all operands allow; 0 if unknown.

  bool operator==(const Task&) const = default;
};

/// "gemm f32 NT k=8 m=64 n=64".
std::string to_string(const Task& task);

enum class Failure : uint8_t { refused, build, launch, wrong_answer, hang, crash, lost_context };

std::string_view name_of(Failure failure);
Failure parse_failure(std::string_view name);

/// Whether the failure shows the config to be faulty on the device, whatever the task.
bool condemns_config(Failure failure);

/// One config tried on one task: a time, or the kind of failure.
struct Record {
  Task task;
  Config config;
  int64_t version = 1;  ///< Of the config's family when it ran.
  std::string driver_version;
  std::string date;    ///< YYYY-MM-DD.
  std::string method;  ///< How it was timed.
  double seconds = 0;  ///< Meaningful only without a failure.
  std::optional<Failure> failure;
  /// Of the kernel code that ran; may be empty. Tuning a task again supersedes other revisions.
  std::string revision;

  bool operator==(const Record&) const = default;
};

/// A task counts as tuned once this many different configs were timed on it or failed on it.
inline constexpr size_t kTrialsToTune = 3;

/// Whether `trials` different configs are enough, for a kernel that has `config_count` in all.
constexpr bool counts_as_tuned(size_t trials, size_t config_count = kTrialsToTune) {
  return trials >= kTrialsToTune || trials >= config_count;
}

/// Whether a kernel could have taken this long: between a picosecond and a year.
bool is_valid_time(double seconds);

/// Rejects a task or record that a file could not hold.
void validate(const Task& task);
void validate(const Record& record);

/// Whether it is empty or YYYY-MM-DD, and so sorts as it should.
bool is_valid_date(std::string_view date);

/// The date in UTC, as YYYY-MM-DD.
std::string today();

/// To so many significant digits, so that it prints short.
double rounded(double seconds, int digits);

}  // namespace temper::impl
