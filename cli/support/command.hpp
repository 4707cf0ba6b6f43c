#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/support/json.hpp"

namespace CLI {
class App;
}

namespace temper::impl::cli {

/// What a subcommand has to say. `--json` picks which form is printed.
struct Outcome {
  Json json;
  std::string text;
  bool failed = false;             ///< Exit status 1.
  std::optional<int> exit_status;  ///< Of a program that the subcommand ran, to pass on.
  /// If given, these come first in `json`, as its list "rows". They are made one at a time while
  /// printing, since a row takes kilobytes as Json and a workload may have millions.
  size_t row_count = 0;
  std::function<Json(size_t)> row;
};

/// A command or subcommand being declared. Only command.cpp compiles CLI11.
///
///     auto flags = std::make_shared<Flags>();
///     Command command = temper.subcommand("list", "List the records");
///     command.option("--db", flags->folder, "The folder").required();
///     command.on_run([flags] { return list(*flags); });
class Command {
 public:
  Command subcommand(const std::string& name, const std::string& description);

  /// Listed in no help text.
  Command& hidden();

  /// Names without a dash declare a positional argument. T is bool (a flag), std::string, int64_t,
  /// double, an optional of one of these three, or a vector of strings.
  template <typename T>
  Command& option(const std::string& names, T& value, const std::string& help);

  /// Makes the last option required.
  Command& required();

  /// Lists the options that follow under this heading.
  Command& section(const std::string& heading);

  /// Also adds `--json`. An Error that blames the input exits with 2, any other with 1.
  void on_run(std::function<Outcome()> action);

  // These two are for an action to ask.
  bool prints_json() const;
  /// What follows `--`, exactly as given. An option would split an argument such as "[a,b]".
  const std::vector<std::string>& arguments_after_dashes() const;

  /// Declares a program, parses its arguments, runs what they ask for, and returns the exit status.
  static int main(const std::string& name, const std::string& description, int argc,
                  const char* const* argv, const std::function<void(Command)>& declare);

 private:
  struct Invocation;
  Command(CLI::App& app, Invocation& invocation) : app_(&app), invocation_(&invocation) {}

  CLI::App* app_;
  Invocation* invocation_;
};

}  // namespace temper::impl::cli
