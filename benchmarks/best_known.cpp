// Finds the best known config for each problem of a workload: the fastest of all configs that are
// shipped or in the folders, and some seeded random accepted ones. Prints the share of its speed
// that databases' choices reach.

#include <algorithm>
#include <map>
#include <set>

#include "cli/support/progress.hpp"
#include "cli/support/table.hpp"
#include "cli/support/workload_flags.hpp"
#include "core/error.hpp"
#include "dispatch/choose.hpp"
#include "os/settings.hpp"
#include "tune/contest.hpp"
#include "tune/seeds.hpp"
#include "tune/worker.hpp"

namespace temper::impl::cli {
namespace {

struct Flags {
  WorkloadFlags workload;
  std::vector<std::string> folders;
  std::optional<int64_t> random;
  int64_t seed = 2026;
  std::optional<double> skip_modelled;
};

struct Row {
  WorkloadRow call;
  Problem problem;
  Space space;
  std::vector<Config> choices;  ///< By chooser.
  std::vector<Config> field;    ///< Known and random configs, the best modelled first.
  std::multimap<double, Config> screened;
  double pace = 0;  ///< The time of the shipped records' choice.
  TimedConfig best;
  std::vector<double> shares;  ///< By chooser.
};

class BestKnown {
 public:
  BestKnown(const Flags& flags, const DeviceInfo& device)
      : flags_(flags), target_{device}, workers_(target_, {}) {
    const std::string cache = Settings::from_environment().cache_dir;
    for (const std::string& folder : flags.folders) add_chooser(folder, {folder, cache, false});
    add_chooser("shipped", {"", cache, true});
    for (const auto& database : choosers_) {
      for (const auto& file : database->files()) {
        for (const auto& entry : file->origin.load().content.configs) known_.insert(entry.config);
      }
    }
    add_chooser("estimate", {"", "", false});
  }

  Outcome run(const Workload& workload) {
    workers_.prepare(tuned_problem_of(workload.front()));
    // With rows that share kernels together, timing the first group overlaps compiling the next.
    for (const WorkloadRow& call : shard_of(workload, 0, 1)) {
      const Row& row = rows_.emplace_back(row_for(call));
      for (const Config& config : row.choices) workers_.compile(row.problem, config);
      for (const Config& config : row.field) workers_.compile(row.problem, config);
    }
    Progress progress;
    for (size_t i = 0; i < rows_.size(); ++i) {
      Row& row = rows_[i];
      // One yardstick for all: if each new leader became it, the errors of their times would add
      // up.
      await(row, shipped_choice(row));
      row.pace = run_heat(workers_, row.problem, {&shipped_choice(row), 1}, 0, {3, 0.005}).front();
      for (const Config& config : row.field) {
        progress.show(
            static_cast<double>(i) / static_cast<double>(rows_.size()),
            fmt::format("{}; {} kernels to compile", to_string(row.call), workers_.backlog()));
        screen_one(row, config);
      }
    }
    workers_.drain();
    workers_.cancel_compiles();
    for (Row& row : rows_) hold_final(row);
    return outcome();
  }

 private:
  bool is_cpu() const { return target_.device.strings.type == DeviceType::cpu; }

  const Config& shipped_choice(const Row& row) const { return row.choices[flags_.folders.size()]; }

  void add_chooser(const std::string& name, const Database::Sources& sources) {
    const bool is_folder = !sources.user_dir.empty();
    names_.push_back(name);
    choosers_.push_back(std::make_unique<Database>(sources));
    if (is_folder && choosers_.back()->files().empty()) reject("{} holds no records", name);
  }

  Row row_for(const WorkloadRow& call) {
    Row row = {.call = call, .problem = tuned_problem_of(call)};
    row.space = space_of(row.problem, target_);
    for (const auto& database : choosers_) {
      row.choices.push_back(choose(row.problem, target_, *database).winner.config);
    }
    // Every row draws the same sequence, so that rows share most of their kernels.
    std::vector<Config> configs(known_.begin(), known_.end());
    std::mt19937_64 random(flags_.seed);
    for (int64_t i = 0; i < flags_.random.value_or(is_cpu() ? 40 : 200); ++i) {
      const Family& family = *row.space.families[i % row.space.families.size()];
      const std::optional<Config> config =
          random_accepted_config(family, row.problem, target_, random);
      if (config) configs.push_back(*config);
    }

    std::multimap<double, Config> by_model;
    std::set<uint64_t> fingerprints;
    for (const Config& config : configs) {
      if (std::ranges::count(row.space.families, config.family, &Family::name) == 0) continue;
      const std::optional<Forecast> forecast = row.space.forecast(config);
      if (forecast && fingerprints.insert(forecast->fingerprint).second) {
        by_model.emplace(forecast->seconds, config);
      }
    }
    for (const auto& [seconds, config] : by_model) {
      if (flags_.skip_modelled && seconds > *flags_.skip_modelled * by_model.begin()->first) {
        ++counts_["skipped by the cost model"];
      } else {
        row.field.push_back(config);
      }
    }
    if (row.field.empty()) reject("no config is known for {}", to_string(call));
    return row;
  }

  void await(const Row& row, const Config& config) {
    const KernelIds kernels = row.space.forecast(config)->kernels;
    while (!workers_.are_compiled(kernels)) workers_.drain(workers_.backlog() - 1);
  }

  /// A slow config takes seconds on a large problem, so it first runs on a sixteenth of k.
  bool is_far_behind(const Row& row, const Config& config) {
    constexpr double kLongCall = 1e-3;
    constexpr double kFarBehind = 2.5;
    if (row.call.routine != "gemm" || row.pace < kLongCall || row.call.shape.k < 512) return false;
    WorkloadRow shallow = row.call;
    shallow.shape.k = std::max<int64_t>(shallow.shape.k / 16 / 64, 1) * 64 + shallow.shape.k % 64;
    const Problem problem = tuned_problem_of(shallow);
    const Config& leader = shipped_choice(row);
    const auto time = [&](const Config& one) -> std::optional<double> {
      const std::optional<Forecast> forecast = space_of(problem, target_).forecast(one);
      if (!forecast || !workers_.are_compiled(forecast->kernels)) return std::nullopt;
      const double first = workers_.time(problem, one, 1, row.pace);
      return first > row.pace + 0.02 ? first : workers_.time(problem, one, 1, row.pace);
    };
    const std::optional<double> own = time(config);
    const std::optional<double> leaders = time(leader);
    return own && leaders && *own > kFarBehind * *leaders;
  }

  void screen_one(Row& row, const Config& config) {
    await(row, config);
    try {
      if (is_far_behind(row, config)) {
        ++counts_["dropped on a sixteenth of k"];
        return;
      }
      row.screened.emplace(screen(workers_, row.problem, config, {shipped_choice(row), row.pace},
                                  target_.device.strings.type),
                           config);
      ++counts_["timed"];
    } catch (const ConfigFailed& failed) {
      note(row, failed);
    }
  }

  void note(const Row& row, const ConfigFailed& failed) {
    ++counts_[fmt::format("failed as {}", name_of(failed.failure))];
    gave_wrong_answer_ |= failed.failure == Failure::wrong_answer;
    fmt::print(stderr, "{} on {}: {}: {:.200}\n", name_of(failed.failure), to_string(row.call),
               to_string(failed.config), failed.what());
  }

  /// Times the fastest of the field together with the choices. A choice that fails scores 0.
  void hold_final(Row& row) {
    constexpr size_t kFinalists = 5;
    std::vector<Config> field;
    for (const auto& [seconds, config] : row.screened) {
      if (field.size() < kFinalists && seconds < 1.3 * row.pace) field.push_back(config);
    }
    if (known_.contains(shipped_choice(row))) field.push_back(shipped_choice(row));
    // Configs that launch the very same are timed once, or noise would tell them apart.
    const auto fingerprint = [&](const Config& c) { return row.space.forecast(c)->fingerprint; };
    std::vector<Config> entrants;
    for (const std::vector<Config>* configs : {&field, &row.choices}) {
      for (const Config& config : *configs) {
        if (std::ranges::count(entrants, fingerprint(config), fingerprint) == 0)
          entrants.push_back(config);
      }
    }
    const TimingMethod method = is_cpu() ? TimingMethod{15, 0.02} : TimingMethod{7, 0.008};
    std::map<uint64_t, double> times;
    const auto time_entrants = [&] {
      times.clear();
      while (times.size() < entrants.size()) {
        try {
          const std::vector<double> heat =
              run_heat(workers_, row.problem, entrants, row.pace, method);
          for (size_t i = 0; i < heat.size(); ++i) times[fingerprint(entrants[i])] = heat[i];
        } catch (const ConfigFailed& failed) {
          note(row, failed);
          std::erase(entrants, failed.config);
        }
      }
    };
    time_entrants();
    const auto seconds_of = [&](const Config& config) {
      return times.contains(fingerprint(config)) ? times.at(fingerprint(config)) : HUGE_VAL;
    };
    if (field.empty()) fail(ErrorKind::driver, "no config works on {}", to_string(row.call));
    const Config best = std::ranges::min(field, {}, seconds_of);
    // The least of several noisy times is too small, so on a CPU the winner meets the choices
    // again.
    if (is_cpu()) {
      std::erase_if(entrants, [&](const Config& config) {
        return config != best &&
               std::ranges::count(row.choices, fingerprint(config), fingerprint) == 0;
      });
      time_entrants();
    }
    row.best = {best, seconds_of(best)};
    for (const Config& choice : row.choices)
      row.shares.push_back(row.best.seconds / seconds_of(choice));
  }

  Outcome outcome() const {
    Table table = {{{"problem"}, {"best known", Align::right}}};
    for (const std::string& name : names_) table.columns.push_back({name, Align::right});
    table.columns.push_back({"its config"});
    Json rows = Json::array();
    for (const Row& row : rows_) {
      auto& cells = table.rows.emplace_back(
          std::vector{to_string(row.call), format_seconds(row.best.seconds)});
      Json shares = Json::object();
      for (size_t i = 0; i < names_.size(); ++i) {
        cells.push_back(fmt::format("{:.3f}", row.shares[i]));
        shares[names_[i]] = row.shares[i];
      }
      cells.push_back(to_string(row.best.config));
      rows.push_back(Json::object({{"problem", cells.front()},
                                   {"seconds", row.best.seconds},
                                   {"config", cells.back()},
                                   {"shares", shares}}));
    }

    Json means = Json::object();
    auto& cells = table.rows.emplace_back(std::vector<std::string>{"geometric mean", ""});
    for (size_t i = 0; i < names_.size(); ++i) {
      std::vector<double> shares;
      shares.reserve(rows_.size());
      for (const Row& row : rows_) shares.push_back(row.shares[i]);
      cells.push_back(fmt::format("{:.3f}", *geometric_mean(shares)));
      means[names_[i]] = geometric_mean(shares);
    }
    std::string text = fmt::format("{}\n\n{}\nConfigs, over all rows:\n", describe(target_.device),
                                   to_string(table));
    for (const auto& [what, count] : counts_) text += fmt::format("{:7} {}\n", count, what);
    return {Json::object({{"rows", rows}, {"geomean", means}, {"configs", counts_}}), text,
            gave_wrong_answer_};
  }

  const Flags& flags_;
  Target target_;
  Workers workers_;
  std::vector<std::string> names_;
  std::vector<std::unique_ptr<Database>> choosers_;
  std::set<Config> known_;
  std::vector<Row> rows_;
  NamedIntegers counts_;
  bool gave_wrong_answer_ = false;
};

}  // namespace
}  // namespace temper::impl::cli

int main(int argc, char** argv) {
  using namespace temper::impl;
  if (argc == 3 && std::string_view(argv[1]) == "worker") serve_tuner(argv[2]);
  cli::Flags flags;
  const auto declare = [&](cli::Command command) {
    flags.workload.add_to(command);
    command.option("--db", flags.folders, "Folders whose own records are to be judged")
        .option("--random", flags.random, "Random configs a row (default: 200; 40 on a CPU)")
        .option("--seed", flags.seed, "Of the random configs")
        .option("--skip-modelled", flags.skip_modelled,
                "Save time: leave out configs modelled this many times slower than the best")
        .on_run([&] {
          const DeviceInfo device = cli::named_device(flags.workload.device);
          return cli::BestKnown(flags, device)
              .run(tunable_calls(flags.workload.workload(device, SIZE_MAX), {device}));
        });
  };
  return cli::Command::main("best_known", "Compare choices with the best known configs", argc, argv,
                            declare);
}
