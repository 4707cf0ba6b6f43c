#include "cli/peers/comparison.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "cli/peers/factor_trial.hpp"
#include "cli/support/workload_flags.hpp"
#include "core/error.hpp"
#include "os/log.hpp"
#include "routines/overlap.hpp"
#include "routines/run.hpp"
#include "routines/steps.hpp"
#include "tune/warm.hpp"
#include "workload/routine.hpp"

namespace temper::impl::cli {
namespace {

/// A trial gives each element a value of its own.
void require_distinct_inputs(const Problem& problem) {
  for (Argument& argument : arguments_like(problem.operands, 1)) {
    if (argument.batch_stride == 0) argument.batch = 1;
    if (!argument.empty() && argument.is_plain() &&
        overlaps_itself(region_of(as_bytes(argument)))) {
      fail(ErrorKind::unsupported, "an input's elements overlap, so the result cannot be checked");
    }
  }
}

/// Peers are told leading dimensions and increments, and no other detail.
void require_plain_blas_call(const WorkloadRow& call, const Problem& problem) {
  if (problem.as<Factorization>() != nullptr)
    fail(ErrorKind::unsupported, "of LAPACK, only plain getrf, potrf and geqrf are compared");
  const Shape shape = shape_of(problem);
  // A result of one row was turned into a column.
  bool is_plain = problem.as<Map>() == nullptr || shape.m == 0 ||
                  (shape.m == call.shape.m && shape.n == call.shape.n);
  std::istringstream words(call.details);
  for (std::string word; words >> word;) {
    is_plain &=
        word.find("_stride=") != std::string::npos || word.find(".alignment=") != std::string::npos;
    is_plain &= word.find('-') == std::string::npos;
  }
  if (!is_plain) fail(ErrorKind::unsupported, "a call with these operands is not compared with it");
}

/// No peer takes quantised weights, so it gets them expanded to the other factor's type.
WorkloadRow call_for_peers(WorkloadRow call) {
  Shape& shape = call.shape;
  if (is_fp8(shape.type) || !is_decoded(shape.type, shape.out_type)) return call;
  if (has_blocks(shape.type)) shape.trans_a = Transpose::transpose;
  shape.type = shape.out_type;
  call.details.clear();
  return call;
}

/// Checks our result and each peer's, and then times those that are right.
void contest(Comparison::Row& row, const Queue& queue, std::span<const std::unique_ptr<Peer>> peers,
             const Entrant& ours, const std::function<Entrant(Peer&)>& enter) {
  std::vector<Round> rounds;
  std::vector<Measurement*> timed;
  const auto admit = [&](Measurement& measurement, Entrant entrant) {
    measurement.verdict = entrant.verdict;
    if (!entrant.verdict.correct) {
      measurement.failure = "the result is wrong";
      return;
    }
    rounds.push_back(std::move(entrant.round));
    timed.push_back(&measurement);
  };

  admit(row.ours, ours);
  for (size_t i = 0; i < peers.size(); ++i) {
    try {
      if (peers[i]) admit(row.theirs[i], enter(*peers[i]));
    } catch (const Error& error) {
      row.theirs[i].failure = error.what();
    }
  }

  // A CPU device shares its cores with the system, and needs longer rounds to average that out.
  const bool is_cpu = queue.target().device.strings.type == DeviceType::cpu;
  double noise = 0;
  const std::vector<double> times =
      time_together(rounds, {.seconds_per_round = is_cpu ? 0.08 : 0.02}, &noise);
  if (!times.empty()) row.noise = noise;
  for (size_t i = 0; i < timed.size(); ++i) timed[i]->seconds = times[i];
}

void measure(Comparison::Row& row, Queue& queue, std::span<const std::unique_ptr<Peer>> peers,
             Timing timing) {
  const Problem problem = problem_of(row.call);
  const Problem main_part = parts_of(problem, queue.target()).front().problem;
  queue.executable_for(main_part);  // With TEMPER_TUNE=race, this changes the choice.
  row.chosen = queue.choice_for(main_part).winner;
  if (is_factorization(row.call) && row.call.details.empty()) {
    FactorTrial trial(queue, problem);
    const auto ours = [&] {
      Call call = {.arguments = trial.arguments()};
      call_routine(queue, base_routine_of(problem), call, {.mode = problem.mode});
    };
    return contest(row, queue, peers, trial.enter(ours, timing),
                   [&](Peer& peer) { return peer.enter_factorization(row.call, trial, timing); });
  }
  require_distinct_inputs(problem);
  Trial trial(queue, problem);
  const Binder ours = [&] { return [&] { call_routine(queue, trial); }; };
  const WorkloadRow theirs = call_for_peers(row.call);
  std::optional<Trial> expanded;
  contest(row, queue, peers, entrant_for(ours, trial, queue.stream(), timing), [&](Peer& peer) {
    require_plain_blas_call(row.call, problem);
    if (theirs.shape.type != row.call.shape.type && !expanded)
      expanded.emplace(queue, problem_of(theirs));
    return peer.enter(theirs, expanded ? *expanded : trial, timing);
  });
}

/// The quickest library's, on vectors far larger than the cache.
std::optional<double> measure_copy_rate(Queue& queue, std::span<const std::unique_ptr<Peer>> peers,
                                        Timing timing) {
  const DeviceLimits& limits = queue.target().device.limits;
  const int64_t bytes =
      std::min({256 * kMiB, limits.max_allocation_bytes / 2, limits.global_memory_bytes / 16});
  Comparison::Row row = {.call = {"copy", {.n = bytes / size_of(DType::f32)}},
                         .theirs = std::vector<Measurement>(peers.size())};
  try {
    measure(row, queue, peers, timing);
  } catch (const Error& error) {
    log::warn("the copy bandwidth is not known: {}", error.what());
  }
  row.theirs.push_back(row.ours);
  std::optional<double> rate;
  for (const Measurement& one : row.theirs) {
    if (one.seconds)
      rate = std::max(rate.value_or(0), 2 * static_cast<double>(bytes) / *one.seconds);
  }
  return rate;
}

bool is_bound_by_memory(const WorkloadRow& call) {
  const Routine& routine = find_routine(call.routine);
  return routine.level != 3 && !std::holds_alternative<Givens>(routine.kind) &&
         !std::holds_alternative<Factorization>(routine.kind);
}

}  // namespace

std::optional<double> Comparison::share_of_copy(const Row& row) const {
  if (!copy_bytes_per_second || !row.ours.seconds || !is_bound_by_memory(row.call))
    return std::nullopt;
  return bytes_of(problem_of(row.call)) / *row.ours.seconds / *copy_bytes_per_second;
}

std::optional<double> Comparison::Row::ratio(size_t peer) const {
  if (!ours.seconds || !theirs[peer].seconds) return std::nullopt;
  return *theirs[peer].seconds / *ours.seconds;
}

std::vector<double> Comparison::ratios(size_t peer) const {
  std::vector<double> values;
  for (const Row& row : rows) {
    if (const std::optional<double> ratio = row.ratio(peer)) values.push_back(*ratio);
  }
  return values;
}

Comparison compare(const Workload& workload, Queue& queue, std::span<const PeerKind* const> peers,
                   Progress& progress, Timing timing) {
  precompile(workload, queue, progress.counter("kernels compiled"));

  Comparison comparison;
  std::vector<std::unique_ptr<Peer>> opened(peers.size());
  for (size_t i = 0; i < peers.size(); ++i) {
    comparison.peers.push_back({peers[i]});
    try {
      std::unique_ptr<Peer> peer = peers[i]->open(queue);
      comparison.peers[i].version = peer->version();
      opened[i] = std::move(peer);
    } catch (const Error& error) {
      comparison.peers[i].missing = error.what();
    }
  }

  for (const WorkloadRow& call : workload) {
    progress.counter("problems timed")(comparison.rows.size(), workload.size());
    Comparison::Row row = {.call = call, .theirs = std::vector<Measurement>(peers.size())};
    try {
      measure(row, queue, opened, timing);
    } catch (const Error& error) {
      row.ours = {.failure = error.what()};
    }
    comparison.rows.push_back(std::move(row));
  }
  if (std::ranges::any_of(workload, is_bound_by_memory)) {
    comparison.copy_bytes_per_second = measure_copy_rate(queue, opened, timing);
  }
  return comparison;
}

std::vector<std::string> findings_against_peers(const Comparison& comparison) {
  std::vector<std::string> findings;
  const auto is_expanded = [](const Comparison::Row& row) {
    return call_for_peers(row.call).shape.type != row.call.shape.type;
  };
  if (!comparison.peers.empty() && std::ranges::any_of(comparison.rows, is_expanded))
    findings.emplace_back(
        "In place of quantised weights, peers multiply weights of the result's type.");
  for (size_t i = 0; i < comparison.peers.size(); ++i) {
    const auto& [kind, missing, version] = comparison.peers[i];
    if (!missing.empty())
      findings.push_back(fmt::format("{} is missing: {}.", kind->title, missing));
    if (const std::vector<double> ratios = comparison.ratios(i); !ratios.empty()) {
      findings.push_back(
          fmt::format("{}'s time over Temper's: {:.2f} (geometric mean of {} of {} rows; from "
                      "{:.2f} to {:.2f}). Its version is {}.",
                      kind->title, *geometric_mean(ratios), ratios.size(), comparison.rows.size(),
                      std::ranges::min(ratios), std::ranges::max(ratios), version));
    }
    std::map<std::string, int> failures;
    for (const Comparison::Row& row : comparison.rows) {
      if (!row.theirs[i].failure.empty()) ++failures[row.theirs[i].failure];
    }
    for (const auto& [failure, count] : failures) {
      findings.push_back(fmt::format("{} has no time on {} of {} rows: {}.", kind->title, count,
                                     comparison.rows.size(), failure));
    }
  }
  return findings;
}

Chart chart_of(const Comparison& comparison) {
  Chart chart = {.series = {"Temper"}};
  for (const auto& [kind, missing, version] : comparison.peers) {
    if (missing.empty()) chart.series.emplace_back(kind->title);
  }
  for (const Comparison::Row& row : comparison.rows) {
    const auto rate = [&](const Measurement& one) {
      return one.seconds ? std::optional(rate_of(row.call, *one.seconds)) : std::nullopt;
    };
    chart.groups.push_back({to_string(row.call), {rate(row.ours)}});
    for (size_t i = 0; i < comparison.peers.size(); ++i) {
      if (comparison.peers[i].missing.empty())
        chart.groups.back().rates.push_back(rate(row.theirs[i]));
    }
  }
  return chart;
}

double rate_of(const WorkloadRow& call, double seconds) {
  return flops_of(problem_of(call)) / seconds / 1e9;
}

}  // namespace temper::impl::cli
