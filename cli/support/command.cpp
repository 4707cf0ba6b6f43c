#include "cli/support/command.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <optional>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"
#include "os/terminal.hpp"

namespace temper::impl::cli {
namespace {

enum ExitStatus : int { kDone = 0, kFailed = 1, kBadInput = 2 };

/// CLI11 would read 010 as octal, and accept "nan".
template <typename T>
void convert(const std::string& option, const std::string& text, T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    value = text;
  } else {
    const std::optional<T> number = parse_number<T>(text);
    if (!number) {
      reject("{} is '{}'; it must be a {}", option, text,
             std::is_integral_v<T> ? "whole number below 2^63" : "number");
    }
    value = *number;
  }
}

template <typename T>
void convert(const std::string& option, const std::string& text, std::optional<T>& value) {
  convert(option, text, value.emplace());
}

void put(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void put_json(const Outcome& outcome) {
  const std::string document =
      outcome.json.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
  if (!outcome.row) return put(document);
  put("{\n  \"rows\": [");
  for (size_t i = 0; i < outcome.row_count; ++i) {
    put(i > 0 ? ",\n" : "\n");
    put(outcome.row(i).dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace));
  }
  put("\n  ],");
  put(std::string_view(document).substr(1));
}

int print(const Outcome& outcome, bool as_json) {
  if (as_json) {
    put_json(outcome);
  } else {
    put(outcome.text);
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    std::perror("temper: cannot write the output");
    return kFailed;
  }
  return outcome.exit_status.value_or(outcome.failed ? kFailed : kDone);
}

int print_error(std::string_view message, ExitStatus status, bool as_json) {
  fmt::print(stderr, "temper: {}\n", printable(message));
  print({.json = Json::object({{"error", message}})}, as_json);
  return status;
}

}  // namespace

struct Command::Invocation {
  std::function<Outcome()> action;  ///< Of the subcommand that the arguments name.
  std::vector<std::string> after_dashes;
};

Command Command::subcommand(const std::string& name, const std::string& description) {
  app_->require_subcommand(0, 1);
  return {*app_->add_subcommand(name, description), *invocation_};
}

Command& Command::hidden() {
  app_->group("");
  return *this;
}

template <typename T>
Command& Command::option(const std::string& names, T& value, const std::string& help) {
  if constexpr (std::is_same_v<T, bool>) {
    app_->add_flag(names, value, help);
  } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
    app_->add_option(names, value, help);
  } else {
    const auto store = [names, &value](const std::string& text) { convert(names, text, value); };
    const bool is_text = std::is_assignable_v<T&, std::string>;
    app_->add_option_function<std::string>(names, store, help)
        ->type_name(is_text ? "TEXT" : "NUMBER");
  }
  return *this;
}

using Text = const std::string&;
template Command& Command::option(Text, bool&, Text);
template Command& Command::option(Text, std::string&, Text);
template Command& Command::option(Text, int64_t&, Text);
template Command& Command::option(Text, double&, Text);
template Command& Command::option(Text, std::optional<std::string>&, Text);
template Command& Command::option(Text, std::optional<int64_t>&, Text);
template Command& Command::option(Text, std::optional<double>&, Text);
template Command& Command::option(Text, std::vector<std::string>&, Text);

Command& Command::required() {
  app_->get_options().back()->required();
  return *this;
}

Command& Command::section(const std::string& heading) {
  app_->option_defaults()->group(heading);
  return *this;
}

void Command::on_run(std::function<Outcome()> action) {
  app_->add_flag("--json")->description("Print one JSON document")->group("Options");
  app_->callback(
      [invocation = invocation_, action = std::move(action)] { invocation->action = action; });
}

bool Command::prints_json() const { return app_->count("--json") > 0; }

const std::vector<std::string>& Command::arguments_after_dashes() const {
  return invocation_->after_dashes;
}

int Command::main(const std::string& name, const std::string& description, int argc,
                  const char* const* argv, const std::function<void(Command)>& declare) {
  const std::vector<std::string> words = begin_command(argc, argv);
  // Looked for directly, so that an error in the other arguments is reported as JSON too.
  const auto options_end = std::ranges::find(words, "--");
  const bool as_json = std::find(words.begin(), options_end, "--json") != options_end;
  CLI::App app(description, name);
  try {
    Invocation invocation;
    if (options_end != words.end()) invocation.after_dashes.assign(options_end + 1, words.end());
    app.set_version_flag("--version", TEMPER_VERSION);
    declare(Command(app, invocation));
    app.parse(std::vector(words.rbegin(), words.rend() - 1));  // CLI11 takes them from the back.
    if (invocation.action) return print(invocation.action(), as_json);
    fmt::print(stderr, "{}", app.help());
    reject("a subcommand is needed");
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    return print_error(fmt::format("{}; see --help", error.what()), kBadInput, as_json);
  } catch (const Error& error) {
    const bool bad_input =
        error.kind() == ErrorKind::invalid_argument || error.kind() == ErrorKind::unsupported;
    return print_error(error.what(), bad_input ? kBadInput : kFailed, as_json);
  } catch (const std::exception& error) {
    return print_error(error.what(), kFailed, as_json);
  }
}

}  // namespace temper::impl::cli
