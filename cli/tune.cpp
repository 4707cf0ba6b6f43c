#include <algorithm>
#include <csignal>
#include <cstdio>

#include "cli/peers/comparison.hpp"
#include "cli/subcommands.hpp"
#include "cli/support/noise.hpp"
#include "cli/support/report.hpp"
#include "cli/support/workload_flags.hpp"
#include "core/error.hpp"
#include "device/discovery.hpp"
#include "os/files.hpp"
#include "os/settings.hpp"
#include "os/signals.hpp"
#include "tune/tuner.hpp"

namespace temper::impl::cli {
namespace {

struct Flags {
  WorkloadFlags workload;
  std::optional<double> budget;
  std::optional<std::string> shard;
  bool no_shipped = false;
  std::optional<std::string> report;
};

volatile std::sig_atomic_t interrupted = 0;

/// Ranks count from 0 and people from 1, so part N is part 0.
Workload shard_named(const std::string& text, const Workload& workload) {
  int index = 0;
  int count = 0;
  char extra = 0;
  if (std::sscanf(text.c_str(), "%9d/%9d%c", &index, &count, &extra) != 2 || count < 1 ||
      index < 0 || index > count) {
    reject("--shard is '{}'; it must be I/N, with I from 0 to N - 1 or from 1 to N", text);
  }
  return shard_of(workload, index % count, count);
}

std::optional<double> speedup_of(const TunedRow& row) {
  if (!row.before || !row.after) return std::nullopt;
  return row.before->seconds / row.after->seconds;
}

struct Totals {
  explicit Totals(std::span<const TunedRow> rows) {
    std::vector<double> speedups;
    for (const TunedRow& row : rows) {
      if (const auto one = speedup_of(row)) speedups.push_back(*one);
      trials += row.trials;
      tuned_rows += row.is_tuned;
      for (const auto& [failure, count] : row.failures) failures[failure] += count;
    }
    timed_rows = speedups.size();
    speedup = geometric_mean(speedups);
  }

  size_t timed_rows = 0;
  size_t tuned_rows = 0;
  int64_t trials = 0;
  std::map<Failure, int64_t> failures;
  std::optional<double> speedup;
};

std::string status_of(std::span<const TunedRow> rows, double seconds_left) {
  const Totals totals(rows);
  std::string text = fmt::format("{:.0f} s left, {} trials", seconds_left, totals.trials);
  if (!totals.speedup) return text;
  text += rows.size() == 1 ? ", best " + format_seconds(rows[0].after->seconds)
                           : fmt::format(" on {} of {} problems", totals.timed_rows, rows.size());
  return text + fmt::format(", {:.2f}x so far", *totals.speedup);
}

Json to_json(const TunedRow& row) {
  Json failures = Json::object();
  for (const auto& [failure, count] : row.failures) failures[name_of(failure)] = count;
  Json json = cli::to_json(row.call);
  json.update(Json::object({{"before", row.before ? Json(row.before->seconds) : Json()},
                            {"after", row.after ? Json(row.after->seconds) : Json()},
                            {"level_before", row.before ? Json(name_of(row.level_before)) : Json()},
                            {"family", row.after ? Json(row.after->config.family) : Json()},
                            {"parameters", row.after ? Json(row.after->config.parameters) : Json()},
                            {"trials", row.trials},
                            {"tuned", row.is_tuned},
                            {"noise", row.noise},
                            {"failed_trials", failures},
                            {"failure", row.error.empty() ? Json() : Json(row.error)}}));
  return json;
}

Table to_table(std::span<const TunedRow> rows) {
  Table table = {{{"problem"},
                  {"before", Align::right},
                  {"after", Align::right},
                  {"speed-up", Align::right},
                  {"GFLOP/s", Align::right},
                  {"trials", Align::right},
                  {"level before"},
                  {"tuned"}}};
  constexpr size_t kMostRowsListed = 100;
  for (const TunedRow& row : rows) {
    if (!speedup_of(row)) {
      if (row.error.empty() && rows.size() > kMostRowsListed) continue;
      table.rows.push_back({to_string(row.call), row.error.empty() ? "not timed" : "failed"});
      continue;
    }
    table.rows.push_back(
        {to_string(row.call), format_seconds(row.before->seconds),
         format_seconds(row.after->seconds), fmt::format("{:.2f}", *speedup_of(row)),
         format_rate(rate_of(row.call, row.after->seconds)), std::to_string(row.trials),
         std::string(name_of(row.level_before)), row.is_tuned ? "yes" : "no"});
  }
  return table;
}

std::vector<std::string> findings_of(std::span<const TunedRow> rows, const std::string& folder) {
  const Totals totals(rows);
  std::vector<std::string> findings;
  if (totals.speedup) {
    findings.push_back(fmt::format("Speed-up: {:.2f} (geometric mean). {} trials are stored in {}.",
                                   *totals.speedup, totals.trials, folder));
  }
  for (const auto& [failure, count] : totals.failures) {
    findings.push_back(fmt::format("Trials that failed as {}: {}.", name_of(failure), count));
  }
  for (const TunedRow& row : rows) {
    if (row.error.empty()) continue;
    findings.push_back(fmt::format("FAILED on {}: {}", to_string(row.call), row.error));
  }
  if (const NoiseTally noise(rows); noise.is_too_noisy()) findings.push_back(noise.finding());
  if (totals.tuned_rows < rows.size()) {
    findings.push_back(fmt::format("{} of {} problems have had too few trials to count as tuned.",
                                   rows.size() - totals.tuned_rows, rows.size()));
  }
  if (interrupted != 0 || totals.tuned_rows < rows.size()) {
    findings.emplace_back("Tuning is not complete. The same command goes on from here.");
  }
  return findings;
}

/// Times the new choices beside the peers, and adds the old ones as a series.
void write_report(Report report, std::span<const TunedRow> rows, const DeviceInfo& device,
                  const TuneOptions& options, const std::string& path) {
  Workload tuned;
  std::vector<double> speedups;
  for (const TunedRow& row : rows) {
    if (!speedup_of(row)) continue;
    tuned.push_back(row.call);
    speedups.push_back(*speedup_of(row));
  }
  Queue queue(open_device(device.id), std::make_shared<Database>(options.sources));
  Progress progress;
  const Comparison comparison = compare(tuned, queue, find_peers({}, device, tuned), progress);
  for (std::string& finding : findings_against_peers(comparison)) {
    report.findings.push_back(std::move(finding));
  }
  report.chart = chart_of(comparison);
  report.chart.series.emplace_back("Temper before");
  for (size_t i = 0; i < tuned.size(); ++i) {
    // Scaled by the speed-up, because that was measured side by side and this run was not.
    auto& rates = report.chart.groups[i].rates;
    rates.push_back(rates.front() ? std::optional(*rates.front() / speedups[i]) : std::nullopt);
  }
  publish_file(path, to_html(report), Durability::lasting);
}

Outcome run_tuner(const Flags& flags) {
  if (flags.budget && *flags.budget <= 0) reject("--budget must be above 0 seconds");
  if (flags.report) require_writable(*flags.report);
  const DeviceInfo device = named_device(flags.workload.device);
  const Stopwatch stopwatch;
  Workload workload = tunable_calls(flags.workload.workload(device, SIZE_MAX), {device});
  if (flags.shard) workload = shard_named(*flags.shard, workload);

  const Settings settings = Settings::from_environment();
  TuneOptions options = {.budget_seconds = flags.budget.value_or(
                             std::min(20.0 * static_cast<double>(workload.size()), 180.0)),
                         .sources = {settings.database_dir, settings.cache_dir, !flags.no_shipped}};
  std::optional<Progress> progress(std::in_place);
  options.on_progress = [&](std::span<const TunedRow> rows, double seconds) {
    if (progress->is_due()) {
      progress->show(seconds / options.budget_seconds,
                     status_of(rows, std::max(options.budget_seconds - seconds, 0.0)));
    }
    return interrupted == 0;
  };
  on_first_interrupt([](int) { interrupted = 1; });  // The run then ends in good order.
  // Reading a large workload takes part of the budget.
  options.budget_seconds -= stopwatch.seconds();
  std::vector<TunedRow> rows = tune(workload, {device}, options);
  const double seconds = stopwatch.seconds();
  progress.reset();

  const Report report = {.title = "Temper tuning",
                         .subtitle = describe(device),
                         .findings = findings_of(rows, settings.database_dir),
                         .table = to_table(rows)};
  if (flags.report && interrupted == 0) write_report(report, rows, device, options, *flags.report);
  const bool failed = interrupted != 0 || std::ranges::any_of(rows, [](const TunedRow& row) {
                        return !row.error.empty();
                      });
  return {.json = Json::object({{"device", cli::to_json(device)},
                                {"speedup", Totals(rows).speedup},
                                {"seconds", seconds},
                                {"interrupted", interrupted != 0},
                                {"noisy", NoiseTally(rows).is_too_noisy()},
                                {"database", settings.database_dir}}),
          .text = to_string(report),
          .failed = failed,
          .row_count = rows.size(),
          .row = [rows = std::move(rows)](size_t i) { return to_json(rows[i]); }};
}

}  // namespace

void add_tune(Command temper) {
  auto flags = std::make_shared<Flags>();
  Command command = temper.subcommand("tune", "Find and store the best configs for a device");
  flags->workload.add_to(command);
  command.option("--budget", flags->budget, "In seconds (default: 20 a problem, up to 180)")
      .option("--shard", flags->shard, "I/N: tune only part I of N of the problems")
      .option("--no-shipped", flags->no_shipped, "Start without the records that Temper ships")
      .option("--report", flags->report, "Also write an HTML page to this file")
      .on_run([flags] { return run_tuner(*flags); });
}

}  // namespace temper::impl::cli
