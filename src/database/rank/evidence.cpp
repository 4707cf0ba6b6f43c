#include "database/rank/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace temper::impl {
namespace {

/// A size class reaches a factor of four each way.
constexpr double kClassFactor = 4;
/// What a doubling counts for once an extent fills the device.
constexpr double kSaturatedShare = 0.25;
// Both change how a kernel loads its operands, which costs more than one doubling does.
constexpr double kOtherVariantDistance = 2;
constexpr double kOtherAlignmentDistance = 2;

/// Fewer configs than this are a handful.
constexpr size_t kHandful = 10;

/// One of the query's extents, under the position that a table gives its name.
struct AskedExtent {
  double extent = -1;  ///< Negative if the query leaves it out.
  double saturation = std::numeric_limits<double>::infinity();
};

std::vector<AskedExtent> asked_extents(const Query& query, const IndexedTable& table) {
  std::vector<AskedExtent> asked(table.names.size());
  for (size_t i = 0; i < asked.size(); ++i) {
    const auto extent = query.task.extents.find(table.names[i]);
    if (extent == query.task.extents.end()) continue;
    asked[i].extent = std::max(1.0, static_cast<double>(extent->second));
    if (const auto full = query.saturation.find(table.names[i]); full != query.saturation.end()) {
      asked[i].saturation = std::max(1.0, static_cast<double>(full->second));
    }
  }
  return asked;
}

Sample compare(const Task& wanted, std::span<const AskedExtent> asked, const IndexedTask& task) {
  Sample sample = {.task = &task};
  sample.same_variant =
      wanted.variant.empty() || task.variant.empty() || wanted.variant == task.variant;
  sample.in_class = sample.same_variant;
  if (!sample.same_variant) sample.distance += kOtherVariantDistance;
  if (wanted.alignment != 0 && task.alignment != 0 && wanted.alignment != task.alignment) {
    // Of two other alignments the closer is the better guide.
    const double ratio =
        static_cast<double>(wanted.alignment) / static_cast<double>(task.alignment);
    sample.distance += kOtherAlignmentDistance + 0.1 * std::abs(std::log2(ratio));
  }

  bool all_asked = !wanted.variant.empty() || task.variant.empty();
  for (size_t i = 0; i < task.extents.size(); ++i) {
    const auto [extent, saturation] = asked[task.extent_names[i]];
    all_asked = all_asked && extent > 0;
    const double tuned = std::max(1.0, static_cast<double>(task.extents[i]));
    if (extent < 0 || extent == tuned) continue;
    const double small = std::min(extent, tuned);
    const double large = std::max(extent, tuned);
    const double factor = std::min(large, saturation) / std::min(small, saturation);
    double doublings = std::log2(factor);
    if (large > saturation) {
      doublings = std::lerp(doublings, std::log2(large / small), kSaturatedShare);
    }
    sample.in_class = sample.in_class && factor <= kClassFactor;
    sample.distance += doublings * doublings;
  }
  sample.exact =
      all_asked && sample.distance == 0 && (wanted.extents.empty() == task.extents.empty());
  return sample;
}

std::vector<bool> current_layouts(const Query& query, const IndexedTable& table) {
  // Where the query names no version of a family, the file's newest is taken as current.
  std::map<std::string_view, int64_t> newest;
  for (const ConfigLayout& layout : table.layouts) {
    int64_t& version = newest.try_emplace(layout.family, layout.version).first->second;
    version = std::max(version, layout.version);
  }
  std::vector<bool> is_current;
  for (const ConfigLayout& layout : table.layouts) {
    const int64_t current = query.version != 0 ? query.version : newest[layout.family];
    const auto stated = query.versions.find(layout.family);
    is_current.push_back(layout.version ==
                         (stated != query.versions.end() ? stated->second : current));
  }
  return is_current;
}

}  // namespace

size_t count_impossible(std::span<const Timing> fastest_first) {
  // Among enough configs the best has close rivals; one ten times ahead did not do the work.
  constexpr size_t kEnoughConfigs = 8;
  constexpr float kImpossibleLead = 10;
  size_t count = 0;
  for (size_t i = 1; i <= 3 && i * kEnoughConfigs <= fastest_first.size(); ++i) {
    if (fastest_first[i - 1].seconds * kImpossibleLead < fastest_first[i].seconds) count = i;
  }
  return count;
}

float performance_of(float seconds, std::span<const Timing> fastest_first) {
  constexpr float kDoubtfulLead = 1.25;
  const float best = fastest_first[0].seconds;
  if (fastest_first.size() < kExhaustive || best * kDoubtfulLead > fastest_first[1].seconds) {
    return best / seconds;
  }
  return seconds == best ? 0.999f : fastest_first[1].seconds / seconds;
}

size_t usual_coverage(std::vector<size_t> coverages) {
  if (coverages.empty()) return 0;
  std::ranges::sort(coverages);
  // Handfuls set no standard, however many of them there are.
  const auto first = coverages.back() < kHandful ? coverages.begin()
                                                 : std::ranges::lower_bound(coverages, kHandful);
  return first[(coverages.end() - first) / 2];
}

bool is_partial(size_t coverage, size_t usual) {
  // A file pruned to a portfolio has a few dozen configs, and is not partial beside a full run.
  return coverage * (coverage < kHandful ? 4 : 20) < usual;
}

Evidence::Evidence(const Query& query, const IndexedFiles& files, const ConfigFilter* filter)
    : query_(query), filter_(filter) {
  for (const auto& file : files) {
    const IndexedTable* table = file->table_for(query.task);
    if (table == nullptr) continue;
    Submission& source = sources_.emplace_back();
    source = {file.get(), table, model_key(file->identity, file->device.limits)};
    source.is_current = current_layouts(query, *table);

    const std::vector<AskedExtent> asked = asked_extents(query, *table);
    source.samples.reserve(table->tasks.size());
    for (const IndexedTask& task : table->tasks) {
      source.samples.push_back(compare(query.task, asked, task));
      source.samples.back().source = &source;
    }
  }
  mark_thin_samples();
  for (Submission& source : sources_)
    std::ranges::stable_sort(source.samples, {}, &Sample::distance);
  measure_coverage();
}

/// With the kernel's present version; counted only as far as matters.
size_t Evidence::trials_of(const Sample& sample) const {
  const Submission& source = *sample.source;
  size_t trials = 0;
  const auto count = [&](const auto& results) {
    for (size_t i = 0; i < results.size() && trials < kTrialsToTune; ++i) {
      if (source.is_current[source.table->configs[results[i].config].layout]) ++trials;
    }
  };
  count(sample.task->timings);
  count(sample.task->failures);
  return trials == 0 ? 0 : std::max(trials, sample.task->configs_tried);
}

void Evidence::mark_thin_samples() {
  // A kernel that was never tried with more than a config or two may have no more.
  size_t config_count = query_.config_count;
  for (const Submission& source : sources_) {
    for (const Sample& sample : source.samples) {
      if (config_count == 0 && sample.same_variant && counts_as_tuned(trials_of(sample))) {
        config_count = kTrialsToTune;
      }
    }
  }
  for (Submission& source : sources_) {
    for (Sample& sample : source.samples) {
      // Shipped files are pruned, so the number of their records says nothing.
      if (source.file->origin.shipped && sample.task->configs_tried == 0) continue;
      const size_t trials = trials_of(sample);
      sample.is_thin = trials > 0 && !counts_as_tuned(trials, config_count);
      if (sample.is_thin) sample.distance = std::numeric_limits<double>::infinity();
    }
  }
}

void Evidence::widen_class() {
  for (Submission& source : sources_) {
    for (Sample& sample : source.samples) sample.in_class = sample.same_variant;
  }
  measure_coverage();
}

void Evidence::measure_coverage() {
  std::map<std::string_view, size_t> by_model;
  for (Submission& source : sources_) {
    for (const Sample& sample : source.samples) {
      if (!sample.in_class || sample.is_thin) continue;
      source.coverage =
          std::max(source.coverage, sample.task->timings.size() + sample.task->failures.size());
    }
    if (source.coverage == 0) continue;
    size_t& of_model = by_model[source.model];
    of_model = std::max(of_model, source.coverage);
  }
  std::vector<size_t> coverages;
  coverages.reserve(by_model.size());
  for (const auto& [model, coverage] : by_model) coverages.push_back(coverage);
  usual_coverage_ = usual_coverage(std::move(coverages));
}

double Evidence::thoroughness(const Submission& source) const {
  if (source.coverage == 0 || is_partial(source.coverage, usual_coverage_)) return 0;
  return std::min(
      1.0, 2.0 * static_cast<double>(source.coverage) / static_cast<double>(usual_coverage_));
}

bool Evidence::counts(const Submission& source, uint32_t position) const {
  const IndexedConfig& config = source.table->configs[position];
  return source.is_current[config.layout] && (filter_ == nullptr || filter_->contains(config.hash));
}

std::vector<Timing> Evidence::timings_of(const Sample& sample, size_t most) {
  if (sample.is_thin) return {};
  const Submission& source = *sample.source;
  std::vector<Timing> timings;
  timings.reserve(std::min(sample.task->timings.size(), most));
  for (const auto [position, seconds] : sample.task->timings) {
    if (timings.size() == most) break;
    if (counts(source, position)) timings.push_back({id_of(*source.table, position), seconds});
  }
  timings.erase(timings.begin(),
                timings.begin() + static_cast<ptrdiff_t>(count_impossible(timings)));
  return timings;
}

std::vector<ConfigId> Evidence::disbelieved_of(const Sample& sample) {
  const std::span<const Timing> timings = sample.task->timings;
  std::vector<ConfigId> configs;
  for (const auto [position, seconds] : timings.first(count_impossible(timings))) {
    if (counts(*sample.source, position)) configs.push_back(id_of(*sample.source->table, position));
  }
  return configs;
}

std::vector<Failed> Evidence::failures_of(const Sample& sample) {
  std::vector<Failed> failures;
  for (const Failed& failed : sample.task->failures) {
    if (counts(*sample.source, failed.config)) {
      failures.push_back({id_of(*sample.source->table, failed.config), failed.kind});
    }
  }
  return failures;
}

ConfigId Evidence::id_of(const IndexedTable& table, uint32_t position) {
  const uint64_t hash = table.configs[position].hash;
  const auto [found, is_new] = ids_.try_emplace(hash, configs_.size());
  if (is_new) configs_.push_back({hash, &table, position});
  return found->second;
}

ConfigId Evidence::id_of(Config config) {
  const auto [found, is_new] = ids_.try_emplace(hash_of(config), configs_.size());
  if (is_new)
    configs_.push_back({found->first, nullptr, 0, &given_.emplace_back(std::move(config))});
  return found->second;
}

std::optional<ConfigId> Evidence::find(const Config& config) const {
  const auto found = ids_.find(hash_of(config));
  return found != ids_.end() ? std::optional(found->second) : std::nullopt;
}

const Config& Evidence::config(ConfigId id) {
  KnownConfig& known = configs_[id];
  if (known.decoded == nullptr) known.decoded = &known.table->decoded_config(known.position);
  return *known.decoded;
}

std::optional<double> Evidence::cost_on(const Sample& sample, ConfigId id) {
  const Submission& source = *sample.source;
  const auto compute = [&] {
    return query_.cost(config(id), source.table->task_of(*sample.task), source.file->device);
  };
  if (query_.cost_model_id == 0 || sample.distance == 0) return compute();
  return source.file->costs.find_or_compute({sample.task, hash(id), query_.cost_model_id}, compute);
}

std::optional<double> Evidence::cost(ConfigId id) {
  if (!query_.cost) return 1.0;
  if (!configs_[id].cost)
    configs_[id].cost.emplace(query_.cost(config(id), query_.task, query_.device));
  return *configs_[id].cost;
}

}  // namespace temper::impl
