// Times the best-modelled configs on every problem of a workload, and stores the times as records.
// Unlike the tuner it does not search, so it covers hundreds of sizes in a minute. Those are the
// records that look-ups correct the cost models with, and the data that the models are fitted to.

#include <algorithm>
#include <map>
#include <set>

#include "cli/support/progress.hpp"
#include "cli/support/workload_flags.hpp"
#include "core/error.hpp"
#include "dispatch/queue.hpp"
#include "dispatch/task.hpp"
#include "tune/seeds.hpp"
#include "tune/warm.hpp"
#include "tune/worker.hpp"
#include "tune/workers.hpp"
#include "verify/trial.hpp"

namespace temper::impl::cli {
namespace {

struct Row {
  WorkloadRow call;
  Problem problem;
  std::vector<Config> configs;
  KernelIds kernels;  ///< That are being compiled for it.
};

/// Of the families' starting points. Configs whose launches are equal count once.
std::vector<Config> best_modelled(const Problem& problem, const Target& target, int64_t count) {
  const Space space = space_of(problem, target);
  std::multimap<double, Config> ranked;
  std::set<uint64_t> fingerprints;
  for (const Config& config : query_for(problem, target).starting_points()) {
    const std::optional<Forecast> forecast = space.forecast(config);
    if (forecast && fingerprints.insert(forecast->fingerprint).second) {
      ranked.emplace(forecast->seconds, config);
    }
  }
  std::vector<Config> configs;
  for (const auto& [seconds, config] : ranked) {
    if (std::ssize(configs) < count) configs.push_back(config);
  }
  return configs;
}

Row start_compiling(const WorkloadRow& call, int64_t count, Queue& queue, Workers& workers) {
  Row row = {call, tuned_problem_of(call)};
  row.configs = best_modelled(row.problem, queue.target(), count);
  for (const Config& config : row.configs) {
    const auto own = std::get<Plan>(plan(row.problem, config, queue.target()));
    if (is_cached(own, *queue.device())) continue;
    workers.compile(row.problem, config);
    std::ranges::copy(kernels_of(own), std::back_inserter(row.kernels));
  }
  return row;
}

/// Fails at a wrong result.
std::vector<Record> measure(const Row& row, Queue& queue) {
  Trial trial(queue, row.problem);
  trial.replicate(256 * kMiB);
  std::vector<Round> rounds;
  for (const Config& config : row.configs) {
    const auto call = [&, executable = queue.prepare(row.problem, config)] {
      queue.launch(executable, trial.arguments());
    };
    if (!trial.check(call).correct) {
      fail(ErrorKind::driver, "{} is wrong on {}", to_string(config), to_string(row.call));
    }
    rounds.push_back(device_round_of(call, queue.stream(), trial));
  }
  const std::vector<double> times = time_in_contest(rounds, {3, 5e-4}, /*drop_ratio=*/1.1);
  std::vector<Record> records;
  for (size_t i = 0; i < times.size(); ++i) {
    Record& record = records.emplace_back(record_of(row.problem, row.configs[i]));
    record.method = "device time";
    record.seconds = rounded(times[i], 4);
  }
  return records;
}

Outcome sweep(const WorkloadFlags& flags, int64_t count) {
  Queue queue(named_device(flags.device).id);
  const Target& target = queue.target();
  Workers workers(target, {});
  std::vector<Row> rows;
  for (const WorkloadRow& call : tunable_calls(flags.workload(target.device, SIZE_MAX), target)) {
    rows.push_back(start_compiling(call, count, queue, workers));
  }
  Progress progress;
  size_t stored = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    progress.counter("problems timed")(i, rows.size());
    while (!workers.are_compiled(rows[i].kernels)) workers.drain(workers.backlog() - 1);
    const std::vector<Record> records = measure(rows[i], queue);
    queue.database().store(target.device, records);
    stored += records.size();
  }
  return {Json::object({{"problems", rows.size()}, {"records", stored}}),
          fmt::format("Stored {} times of {} problems.\n", stored, rows.size())};
}

}  // namespace
}  // namespace temper::impl::cli

int main(int argc, char** argv) {
  using namespace temper::impl;
  if (argc == 3 && std::string_view(argv[1]) == "worker") serve_tuner(argv[2]);
  cli::WorkloadFlags flags;
  int64_t configs = 10;
  return cli::Command::main("sweep", "Time the best-modelled configs on many problems", argc, argv,
                            [&](cli::Command command) {
                              flags.add_to(command);
                              command.option("--configs", configs, "For each problem").on_run([&] {
                                return cli::sweep(flags, configs);
                              });
                            });
}
