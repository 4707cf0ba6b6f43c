#include <algorithm>

#include "cli/peers/comparison.hpp"
#include "cli/subcommands.hpp"
#include "cli/support/noise.hpp"
#include "cli/support/report.hpp"
#include "cli/support/workload_flags.hpp"
#include "core/error.hpp"
#include "os/files.hpp"

namespace temper::impl::cli {
namespace {

constexpr size_t kRowsOfSpread = 6;

struct Flags {
  WorkloadFlags workload;
  std::string against;
  std::string timing = "wall";
  std::optional<std::string> report;
};

Json to_json(const Measurement& measurement) {
  const std::optional<Verdict>& verdict = measurement.verdict;
  return Json::object(
      {{"seconds", measurement.seconds},
       {"error", verdict ? Json(verdict->error) : Json()},
       {"failure", measurement.failure.empty() ? Json() : Json(measurement.failure)}});
}

Json to_json(const Comparison::Row& row, const Comparison& comparison) {
  Json peers = Json::object();
  for (size_t i = 0; i < comparison.peers.size(); ++i) {
    if (!comparison.peers[i].missing.empty()) continue;
    Json peer = to_json(row.theirs[i]);
    peer["ratio"] = row.ratio(i);
    peers[comparison.peers[i].kind->name] = peer;
  }
  Json json = cli::to_json(row.call);
  json.update(to_json(row.ours));
  json.update(Json::object(
      {{"gflops", row.ours.seconds ? Json(rate_of(row.call, *row.ours.seconds)) : Json()},
       {"level", row.chosen ? Json(name_of(row.chosen->level)) : Json()},
       {"family", row.chosen ? Json(row.chosen->config.family) : Json()},
       {"parameters", row.chosen ? Json(row.chosen->config.parameters) : Json()},
       {"share_of_copy", comparison.share_of_copy(row)},
       {"noise", row.noise},
       {"peers", peers}}));
  return json;
}

Json to_json(const Comparison& comparison, const DeviceInfo& device, const std::string& timing) {
  Json versions = Json::object();
  Json means = Json::object();
  Json missing = Json::object();
  for (size_t i = 0; i < comparison.peers.size(); ++i) {
    const auto& [kind, reason, version] = comparison.peers[i];
    if (reason.empty()) versions[kind->name] = version;
    if (const auto mean = geometric_mean(comparison.ratios(i))) means[kind->name] = *mean;
    if (!reason.empty()) missing[kind->name] = reason;
  }
  return Json::object({{"device", cli::to_json(device)},
                       {"timing", timing},
                       {"geomean", means},
                       {"versions", versions},
                       {"copy_bytes_per_second", comparison.copy_bytes_per_second},
                       {"noisy", NoiseTally(comparison.rows).is_too_noisy()},
                       {"missing", missing}});
}

Table to_table(const Comparison& comparison) {
  const auto time_of = [](const Measurement& one) -> std::string {
    return one.seconds ? format_seconds(*one.seconds) : one.failure_in_a_word();
  };
  Table table = {{{"problem"}, {"time", Align::right}, {"GFLOP/s", Align::right}}};
  if (comparison.copy_bytes_per_second) table.columns.push_back({"of copy", Align::right});
  for (const auto& [kind, missing, version] : comparison.peers) {
    if (!missing.empty()) continue;
    table.columns.insert(table.columns.end(),
                         {{std::string(kind->title), Align::right}, {"ratio", Align::right}});
  }
  table.columns.insert(table.columns.end(),
                       {{"spread", Align::right}, {"error", Align::right}, {"level"}});

  for (const Comparison::Row& row : comparison.rows) {
    auto& cells = table.rows.emplace_back(std::vector{to_string(row.call), time_of(row.ours)});
    if (!row.ours.verdict) continue;
    cells.push_back(row.ours.seconds ? format_rate(rate_of(row.call, *row.ours.seconds)) : "");
    if (comparison.copy_bytes_per_second) {
      const std::optional<double> share = comparison.share_of_copy(row);
      cells.push_back(share ? fmt::format("{:.2f}", *share) : "");
    }
    for (size_t i = 0; i < comparison.peers.size(); ++i) {
      if (!comparison.peers[i].missing.empty()) continue;
      cells.push_back(time_of(row.theirs[i]));
      cells.push_back(row.ratio(i) ? fmt::format("{:.2f}", *row.ratio(i)) : "");
    }
    cells.push_back(row.noise ? fmt::format("{:.0f}%", 100 * *row.noise) : "");
    cells.push_back(fmt::format("{:.1e}", row.ours.verdict->error));
    cells.emplace_back(name_of(row.chosen->level));
  }
  return table;
}

std::vector<std::string> findings_of(const Comparison& comparison) {
  std::vector<std::string> findings = findings_against_peers(comparison);
  if (const auto rate = comparison.copy_bytes_per_second) {
    findings.push_back(
        fmt::format("The quickest copy reads and writes {} GB/s.", format_rate(*rate / 1e9)));
  }
  if (const NoiseTally noise(comparison.rows); noise.is_too_noisy()) {
    findings.push_back(noise.finding());
  }
  int64_t untuned = 0;
  for (const Comparison::Row& row : comparison.rows) {
    if (!row.ours.seconds) {
      findings.push_back(fmt::format("FAILED on {}: {}", to_string(row.call), row.ours.failure));
    }
    if (row.chosen && row.chosen->level > Level::neighbour) ++untuned;
  }
  if (untuned > 0) {
    findings.push_back(fmt::format(
        "{} of {} rows have no measurements from a device like this one. To tune them, run "
        "`temper tune` with the same workload, problem and device options.",
        untuned, comparison.rows.size()));
  }
  return findings;
}

Outcome bench(const Flags& flags) {
  if (flags.timing != "wall" && flags.timing != "device")
    reject("'{}' is not a timing; use wall or device", flags.timing);
  if (flags.report) require_writable(*flags.report);
  const DeviceInfo device = named_device(flags.workload.device);
  const Workload workload = flags.workload.workload(device, kRowsOfSpread);
  const std::vector<const PeerKind*> peers = find_peers(flags.against, device, workload);
  Queue queue(device.id);
  Progress progress;
  Comparison comparison = compare(workload, queue, peers, progress,
                                  flags.timing == "wall" ? Timing::wall : Timing::device);

  const Report report = {.title = "Temper benchmark",
                         .subtitle = fmt::format("{}, by {} time", describe(device), flags.timing),
                         .findings = findings_of(comparison),
                         .chart = chart_of(comparison),
                         .table = to_table(comparison)};
  if (flags.report) publish_file(*flags.report, to_html(report), Durability::lasting);
  return {.json = to_json(comparison, device, flags.timing),
          .text = to_string(report),
          .failed = std::ranges::any_of(comparison.rows,
                                        [](const auto& row) { return !row.ours.seconds; }),
          .row_count = comparison.rows.size(),
          .row = [all = std::move(comparison)](size_t i) { return to_json(all.rows[i], all); }};
}

}  // namespace

void add_bench(Command temper) {
  auto flags = std::make_shared<Flags>();
  Command command = temper.subcommand("bench", "Check and time routines beside other libraries");
  flags->workload.add_to(command);
  command.option("--against", flags->against, "Any of cublas,cusolver,clblast,openblas, or none")
      .option("--timing", flags->timing,
              "wall (the default), or device: it alone, on uncached operands")
      .option("--report", flags->report, "Also write an HTML page to this file")
      .on_run([flags] { return bench(*flags); });
}

}  // namespace temper::impl::cli
