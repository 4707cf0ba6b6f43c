#include "database/rank/look_up.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "database/rank/groups.hpp"
#include "database/rank/portfolio.hpp"

namespace temper::impl {
namespace {

constexpr std::array kWiderLevels = {Level::neighbour, Level::vendor, Level::type, Level::global};

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string describe(const Sample& sample) {
  return fmt::format("{} in {}", to_string(sample.source->table->task_of(*sample.task)),
                     sample.source->file->origin.name);
}

class LookUp {
 public:
  LookUp(Evidence& evidence, const Identity& identity)
      : evidence_(evidence), query_(evidence.query()), identity_(identity) {}

  Answer run(std::span<const Override> overrides) {
    answer_.steps.push_back("identity: " + to_string(identity_));
    if (is_wanted(Level::override)) add_overrides(overrides);
    add_measured();
    if (is_wanted(Level::estimate)) {
      if (query_.cost) {
        add_modelled();
      } else {
        add_other_sizes();
      }
    }
    return std::move(answer_);
  }

 private:
  bool is_full() const { return answer_.candidates.size() >= query_.top; }
  bool is_wanted(Level level) const { return level >= query_.narrowest && !is_full(); }

  template <typename... Args>
  void step(Level level, fmt::format_string<Args...> message, Args&&... args) {
    if (beyond_class_) return;
    answer_.steps.push_back(
        fmt::format("{}: {}", name_of(level), fmt::format(message, std::forward<Args>(args)...)));
  }

  /// Adds a candidate unless it is known already, has failed, or cannot run. Says whether it did.
  bool offer(ConfigId id, Level level, const std::string& origin) {
    if (is_full() || failed_.contains(id) || !offered_.insert(id).second) return false;
    Candidate candidate = {evidence_.config(id), level, origin};
    if (beyond_class_) {
      candidate.level = Level::estimate;
      candidate.origin = "not measured at this size; " + origin;
    }
    if (level != Level::override && !evidence_.cost(id)) {
      if (answer_.refused.size() < query_.top) answer_.refused.push_back(std::move(candidate));
      return false;
    }
    answer_.candidates.push_back(std::move(candidate));
    chosen_.push_back(id);
    return true;
  }

  void add_overrides(std::span<const Override> overrides) {
    for (const Override& entry : overrides) {
      if (entry.applies_to(query_.task, query_.device.strings, identity_)) {
        Config config = entry.config;
        // As the kernel's name, it may be typed in either case.
        if (config.family == entry.kernel) config.family = query_.task.kernel;
        offer(evidence_.id_of(config), Level::override, entry.origin);
      }
    }
    step(Level::override, "{} of {} set", chosen_.size(), overrides.size());
  }

  /// The device and its architecture, in the order in which they count. Another runtime has
  /// another compiler, which changes more than the step to a close relative does.
  std::array<std::pair<Level, Group>, 4> closest_groups() {
    const auto [own, own_foreign] = split_at(Level::device);
    const auto [relatives, foreign_relatives] = split_at(Level::architecture);
    return {{{Level::device, own},
             {Level::architecture, relatives},
             {Level::device, own_foreign},
             {Level::architecture, foreign_relatives}}};
  }

  std::pair<Group, Group> split_at(Level level) {
    return split_by_runtime(group_at(level, evidence_, identity_), identity_);
  }

  void add_measured() {
    const auto closest = closest_groups();
    for (size_t i = 0; i < closest.size(); ++i) {
      const auto& [level, group] = closest[i];
      // Other runtimes get a step only if they have records.
      if (i >= 2 && group.sources.empty()) continue;
      if (level == Level::device && is_wanted(level)) {
        add_own(group);
      } else if (is_wanted(level)) {
        add_group(level, group);
      } else if (level == Level::device && !is_full() && query_.narrowest == Level::estimate) {
        note_failures(group.sources);
      }
    }
    if (is_wanted(Level::architecture)) failed_nearby_ = failed_;
    for (const Level level : kWiderLevels) {
      if (!is_wanted(level)) continue;
      const auto [native, foreign] = split_at(level);
      add_group(level, native);
      if (!foreign.sources.empty() && !is_full()) add_group(level, foreign);
    }
  }

  /// A faulty config is out everywhere. Another failure rules a config out in its size class only,
  /// and not on a task where it was timed.
  void note_failures(const std::vector<Submission*>& sources, const Ratings& proven = {}) {
    for (const Submission* source : sources) {
      for (const Sample& sample : source->samples) {
        for (const Failed& failure : evidence_.failures_of(sample)) {
          const bool is_predicted =
              failure.kind == Failure::refused && query_.cost && !sample.exact;
          const bool is_disproved =
              std::ranges::find(proven, failure.config, &Rating::config) != proven.end();
          if (condemns_config(failure.kind) ||
              (sample.in_class && !is_predicted && !is_disproved)) {
            failed_.insert(failure.config);
          }
        }
      }
    }
  }

  Ratings timed_on_this_task(const std::vector<Sample>& samples) {
    return !samples.empty() && samples.front().exact ? rate_by_times(evidence_, samples)
                                                     : Ratings{};
  }

  void add_own(const Group& own) {
    std::vector<std::vector<Submission*>> tiers = tiers_of(own.sources);
    // This very task says more than any other task, whoever measured it.
    std::ranges::stable_partition(tiers, [&](const std::vector<Submission*>& tier) {
      return std::ranges::any_of(tier, [](const Submission* source) {
        return !source->samples.empty() && source->samples.front().exact &&
               !source->samples.front().is_thin;
      });
    });
    const std::vector<Sample> samples = samples_of(own.sources);
    const auto thin = std::ranges::count_if(
        samples, [](const Sample& sample) { return sample.in_class && sample.is_thin; });
    if (thin > 0) {
      step(Level::device, "{} not tuned, with fewer than {} configs tried",
           counted(thin, "problem"), kTrialsToTune);
    }
    note_failures(own.sources,
                  tiers.empty() ? Ratings{} : timed_on_this_task(samples_of(tiers.front())));
    const size_t before = chosen_.size();
    for (const auto& tier : tiers) {
      if (!is_full()) add_own_tier(samples_of(tier));
    }
    if (chosen_.size() == before)
      step(Level::device, "nothing in this size class from {}", own.name);
    if (!failed_.empty()) step(Level::device, "{} failed here", counted(failed_.size(), "config"));
  }

  void add_own_tier(const std::vector<Sample>& samples) {
    const auto nearest = std::ranges::find_if(samples, [&](const Sample& sample) {
      return sample.in_class && !evidence_.timings_of(sample).empty();
    });
    if (nearest == samples.end()) return;
    const std::string record = describe(*nearest);
    const size_t before = chosen_.size();
    const std::vector<Timing> timings = evidence_.timings_of(*nearest);
    if (nearest->exact) {
      for (const auto [id, seconds] : timings) {
        if (is_full()) break;
        offer(id, Level::device, fmt::format("{:.4g} s on {}", seconds, record));
      }
    } else if (!evidence_.cost(timings.front().config)) {
      offer(timings.front().config, Level::device, "the best on " + record);
    }

    if (!nearest->exact && chosen_.empty()) {
      if (const std::optional<ConfigId> upset = modelled_upset(evidence_, samples)) {
        offer(*upset, Level::estimate,
              "not measured at this size; modelled well ahead of the winners around " + record);
      }
    }

    std::vector<Sample> others = samples;
    for (Sample& sample : others) sample.exact = false;
    for (const Rating& rating : is_full() ? Ratings{} : rate(evidence_, others)) {
      if (is_full()) break;
      offer(rating.config, Level::device, "from the sizes around " + record);
    }
    step(Level::device, "{} from {}{}", counted(chosen_.size() - before, "candidate"),
         nearest->exact ? "" : "the sizes around ", record);
  }

  void add_group(Level level, Group group) {
    note_failures(group.sources);
    const size_t partial = std::erase_if(group.sources, [&](const Submission* source) {
      return source->coverage > 0 && evidence_.thoroughness(*source) == 0;
    });
    std::erase_if(group.sources, [](const Submission* source) { return source->coverage == 0; });

    const size_t before = chosen_.size();
    for (const auto& tier : tiers_of(group.sources)) {
      if (!is_full()) add_portfolio(level, group.name, tier);
    }
    const std::string note =
        partial == 0 ? "" : fmt::format("; {} left out", counted(partial, "partial submission"));
    if (group.sources.empty()) {
      step(level, "nothing in this size class from {}{}", group.name, note);
    } else {
      step(level, "{} from {} of {}{}", counted(chosen_.size() - before, "candidate"),
           counted(group.sources.size(), "file"), group.name, note);
    }
  }

  void add_portfolio(Level level, const std::string& name,
                     const std::vector<Submission*>& members) {
    Portfolio portfolio(evidence_, members);
    for (const ConfigId id : failed_) portfolio.exclude(id);
    for (const ConfigId id : offered_) portfolio.exclude(id);
    for (const ConfigId id : chosen_) portfolio.choose(id);

    const std::string basis =
        members.size() == 1 ? members.front()->file->origin.name : counted(members.size(), "file");
    while (!is_full()) {
      const std::optional<ConfigId> id = portfolio.next();
      if (!id) break;
      const std::string_view role = chosen_.empty() ? "the default" : "in the portfolio";
      if (offer(*id, level, fmt::format("{} of {}, from {}", role, name, basis))) {
        portfolio.choose(*id);
      }
    }
  }

  /// The best few configs on each of the group's tasks, of any size or kernel version.
  void collect_winners(const Group& group, size_t per_task, std::vector<ConfigId>& configs) {
    constexpr size_t kMostTasks = 64;
    std::vector<Sample> samples = samples_of(group.sources);
    samples.resize(std::min(samples.size(), kMostTasks));
    for (const Sample& sample : samples) {
      if (!query_.cost && !sample.same_variant) continue;
      const auto timings = sample.task->timings.subspan(count_impossible(sample.task->timings));
      for (const Timing& timing : timings.first(std::min(timings.size(), per_task))) {
        configs.push_back(evidence_.id_of(*sample.source->table, timing.config));
      }
    }
  }

  void add_modelled() {
    std::vector<ConfigId> configs;
    if (query_.starting_points) {
      for (const Config& config : query_.starting_points())
        configs.push_back(evidence_.id_of(config));
    }
    // The closest relative's records, of any size, show where the model errs.
    std::vector<Group> guides;
    for (const auto& [level, group] : closest_groups()) guides.push_back(group);
    const auto [neighbours, foreign_neighbours] = split_at(Level::neighbour);
    guides.insert(guides.end(), {neighbours, foreign_neighbours});
    std::vector<Sample> samples;
    std::string guide;
    for (const Group& group : guides) {
      samples = samples_of(group.sources);
      std::erase_if(samples, [](const Sample& sample) { return sample.is_thin; });
      if (samples.empty()) continue;
      guide =
          fmt::format(", corrected by {} of {}", counted(samples.size(), "tuned task"), group.name);
      break;
    }
    for (const Level level :
         {Level::device, Level::architecture, Level::neighbour, Level::vendor, Level::type}) {
      collect_winners(group_at(level, evidence_, identity_), level <= Level::architecture ? 6 : 1,
                      configs);
    }

    if (failed_nearby_) failed_ = *failed_nearby_;
    const Ratings ratings = rate_by_model(evidence_, samples, configs);
    for (const Rating& rating : ratings) {
      offer(rating.config, Level::estimate, "not measured here; ranked by the cost model" + guide);
    }
    step(Level::estimate, "the cost model ranked {}{}", counted(ratings.size(), "config"), guide);
  }

  /// Without a cost model, the nearest tuned sizes are the best guess, however far they are.
  void add_other_sizes() {
    if (!chosen_.empty()) return;
    evidence_.widen_class();
    beyond_class_ = true;
    add_measured();
    std::vector<ConfigId> of_other_versions;
    for (const Level level : {Level::device, Level::architecture, Level::vendor, Level::global}) {
      if (!chosen_.empty()) break;
      collect_winners(group_at(level, evidence_, identity_), 1, of_other_versions);
    }
    beyond_class_ = false;
    for (const ConfigId id : of_other_versions) {
      offer(id, Level::estimate,
            "not tuned here; the best of a few trials or of another version of the kernel");
    }
    step(Level::estimate, "no cost model; {} from other sizes or versions",
         counted(chosen_.size(), "candidate"));
  }

  Evidence& evidence_;
  const Query& query_;
  const Identity& identity_;
  Answer answer_;
  std::vector<ConfigId> chosen_;
  std::unordered_set<ConfigId> offered_;
  std::unordered_set<ConfigId> failed_;                        ///< On a member of any group so far.
  std::optional<std::unordered_set<ConfigId>> failed_nearby_;  ///< On this architecture.
  bool beyond_class_ = false;
};

}  // namespace

std::string_view name_of(Level level) {
  constexpr std::array<std::string_view, 8> kNames = {
      "override", "device", "architecture", "neighbour", "vendor", "type", "global", "estimate"};
  return kNames.at(static_cast<size_t>(level));
}

Answer look_up(Evidence& evidence, const Identity& identity, std::span<const Override> overrides) {
  return LookUp(evidence, identity).run(overrides);
}

}  // namespace temper::impl
