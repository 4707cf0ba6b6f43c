// Replays the tuner's search on brute-forced Kernel Tuner results, one device left out at a time.
// Usage: replay_tuner [FOLDER], where FOLDER holds a folder of results for each kernel. The default
// is $TEMPER_TEST_DATA/kernel-tuner. Fails if 20 trials reach less than 0.96 of the best on
// average.

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <set>

#include "core/error.hpp"
#include "database/import/import.hpp"
#include "tune/seeds.hpp"

namespace temper::impl {
namespace {

namespace fs = std::filesystem;

constexpr std::array kTrialCounts = {10, 20, 40};
using Scores = std::array<double, kTrialCounts.size()>;
using Times = std::map<Config, std::optional<double>>;

struct Results {
  std::string name;
  DeviceInfo device;
  std::vector<Record> records;
  Times times;
};

/// With only the configs that every device attempted.
std::vector<Results> read_set(const fs::path& folder) {
  std::vector<std::string> paths;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder))
    paths.push_back(entry.path());
  std::ranges::sort(paths);

  std::vector<Results> set;
  std::map<Config, size_t> attempts;
  const IdentityRules rules("");
  for (const std::string& path : paths) {
    const std::string name = fs::path(path).stem().stem();
    ImportOptions options = {.kernel = folder.filename()};
    if (name == "MI250X")
      options.strings.name = "AMD Instinct MI250X";  // Its files name no device.
    const RecordFile file = read_imports({&path, 1}, options, rules).front().content;
    set.push_back({name, file.device, file.records()});
    for (const Record& record : set.back().records) ++attempts[record.config];
  }
  for (Results& results : set) {
    std::erase_if(results.records,
                  [&](const Record& r) { return attempts[r.config] < set.size(); });
    for (const Record& record : results.records) {
      results.times[record.config] = record.failure ? std::nullopt : std::optional(record.seconds);
    }
  }
  return set;
}

Family family_of(const Times& times) {
  std::map<std::string_view, std::set<int64_t>> values;
  for (const auto& [config, seconds] : times) {
    for (const auto& [name, value] : config.parameters) values[name].insert(value);
  }
  Family family = {.name = times.begin()->first.family};
  for (const auto& [name, all] : values)
    family.parameters.push_back({name, {all.begin(), all.end()}});
  return family;
}

/// Other people's kernels have no cost model, so the search has only the database to start from.
Scores replay(const Results& left_out, const Database& others) {
  const Times& times = left_out.times;
  const Family family = family_of(times);
  Search search({{&family}, [&](const Config& config) -> std::optional<Forecast> {
                   if (!times.contains(config)) return std::nullopt;
                   return Forecast{.fingerprint = hash_of(config)};
                 }});
  seed_from_database(search, {.task = left_out.records.front().task, .device = left_out.device},
                     others);

  double best = HUGE_VAL;
  for (const auto& [config, seconds] : times) best = std::min(best, seconds.value_or(HUGE_VAL));
  Scores scores = {};
  for (int trial = 1; trial <= kTrialCounts.back(); ++trial) {
    const std::optional<Search::Proposal> proposal = search.propose();
    if (!proposal) break;
    const Config config = *proposal->config;
    search.observe(config, times.at(config));
    for (size_t i = 0; i < scores.size(); ++i) {
      if (trial > kTrialCounts[i]) continue;
      scores[i] = std::max(scores[i], best / times.at(config).value_or(HUGE_VAL));
    }
  }
  return scores;
}

void print_row(std::string_view kernel, std::string_view device, const Scores& scores) {
  fmt::print("{:14}{:18}{:10.3f}{:10.3f}{:10.3f}\n", kernel, device, scores[0], scores[1],
             scores[2]);
}

void add_share(Scores& mean, const Scores& scores, size_t count) {
  for (size_t i = 0; i < mean.size(); ++i) mean[i] += scores[i] / static_cast<double>(count);
}

Scores replay_set(const fs::path& folder, const fs::path& scratch) {
  const std::vector<Results> set = read_set(folder);
  for (const Results& results : set) {
    Database({scratch / "all" / results.name, "", false}).store(results.device, results.records);
  }
  Scores mean = {};
  for (const Results& left_out : set) {
    const fs::path others = scratch / left_out.name;
    for (const Results& results : set) {
      if (&results != &left_out)
        fs::copy(scratch / "all" / results.name, others,
                 fs::copy_options::skip_existing | fs::copy_options::recursive);
    }
    const Scores scores = replay(left_out, Database({others, "", false}));
    print_row(folder.filename().string(), left_out.name, scores);
    add_share(mean, scores, set.size());
  }
  fs::remove_all(scratch);
  print_row(folder.filename().string(), "mean", mean);
  return mean;
}

}  // namespace
}  // namespace temper::impl

int main(int argc, char** argv) try {
  using namespace temper::impl;
  constexpr int kSkipped = 77;
  const char* data = std::getenv("TEMPER_TEST_DATA");
  const fs::path root =
      argc > 1 ? fs::path(argv[1]) : fs::path(data != nullptr ? data : "") / "kernel-tuner";
  if (!fs::is_directory(root)) {
    fmt::print("No data: name a folder, or set TEMPER_TEST_DATA.\n");
    return kSkipped;
  }
  const fs::path scratch = fs::temp_directory_path() / fmt::format("temper-replay-{}", getpid());
  const std::array kernels = {"gemm", "convolution", "dedispersion"};
  fmt::print("{:14}{:18}{:>10}{:>10}{:>10}\n", "kernel", "left out", "10 trials", "20", "40");
  Scores mean = {};
  for (const char* kernel : kernels)
    add_share(mean, replay_set(root / kernel, scratch), kernels.size());
  print_row("all", "mean", mean);
  return mean[1] >= 0.96 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
