#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/support/command.hpp"
#include "cli/support/problem_flags.hpp"
#include "core/device_info.hpp"
#include "workload/workload.hpp"

namespace temper::impl::cli {

/// What to run, and where: the flags that bench, tune and warm share.
struct WorkloadFlags {
  std::vector<std::string> routines;
  std::optional<std::string> file;
  ProblemFlags problem;
  std::string device;

  void add_to(Command& command);

  /// The file's rows, else the one problem that the sizes name, else the first `most_of_spread` of
  /// each routine's built-in spread. Once for each type in --type, which may be a list.
  Workload workload(const DeviceInfo& on, size_t most_of_spread) const;
};

/// Of a list with commas, such as that of --type.
std::vector<std::string> entries_of(const std::string& list);

/// As find_device, but a selector that matches nothing is bad input.
DeviceInfo named_device(const std::string& selector);

/// "opencl:0, NAME".
std::string describe(const DeviceInfo& device);

/// Its id, identity, driver strings and limits.
Json to_json(const DeviceInfo& device);

/// The columns of its row in a workload file.
Json to_json(const WorkloadRow& call);

/// The command line that would tune the call.
std::string tuning_command(const WorkloadRow& call, const DeviceInfo& device);

/// Nothing if there are no values.
std::optional<double> geometric_mean(const std::vector<double>& values);

}  // namespace temper::impl::cli
