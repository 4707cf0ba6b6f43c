#include "database/store/index.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "core/hash.hpp"
#include "database/store/device_fields.hpp"
#include "database/store/history.hpp"

namespace temper::impl {
namespace {

/// Raise it whenever a block's layout or meaning changes.
constexpr int kLayoutVersion = 4;
constexpr int64_t kWord = 8;

/// A block is a sequence of counted arrays, each starting on a word so that it is read in place.
class BlockWriter {
 public:
  template <typename T>
  void number(T value) {
    static_assert(sizeof(T) == kWord);
    bytes_.append(reinterpret_cast<const char*>(&value), kWord);
  }
  template <typename Items>
  void array(const Items& items) {
    number(items.size());
    if (items.empty()) return;
    bytes_.append(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(items[0]));
    bytes_.resize(round_up(std::ssize(bytes_), kWord));
  }
  void figure(const std::string& text) { array(text); }
  void figure(double value) { number(value); }
  void figure(std::integral auto value) { number(int64_t{value}); }
  void append(const BlockWriter& other) { bytes_ += other.bytes_; }

  std::string bytes() && { return std::move(bytes_); }

 private:
  std::string bytes_;
};

class BlockReader {
 public:
  explicit BlockReader(const std::string& block) : next_(block.data()) {}

  template <typename T = size_t>
  T number() {
    T value;
    std::memcpy(&value, std::exchange(next_, next_ + kWord), kWord);
    return value;
  }
  template <typename T>
  std::span<const T> array() {
    const size_t count = number();
    const std::span items(reinterpret_cast<const T*>(next_), count);
    next_ += round_up(static_cast<int64_t>(items.size_bytes()), kWord);
    return items;
  }
  std::string_view text() {
    const auto characters = array<char>();
    return {characters.data(), characters.size()};
  }
  void figure(std::string& value) { value = text(); }
  void figure(double& value) { value = number<double>(); }
  void figure(std::integral auto& value) { value = number<int64_t>(); }

 private:
  const char* next_;
};

template <typename AnyTask>
auto kind_of(AnyTask& task) {
  return std::tie(task.kernel, task.type, task.out_type, task.mode);
}

/// Collects a table's tasks, numbering the names and configs that they use.
class TableWriter {
 public:
  explicit TableWriter(const RecordFile& file) : file_(file) {}

  void add_task(const History& history, std::string_view driver_version) {
    const Measurement& newest = history.back();
    size_t stated_tries = 0;
    std::vector<Timing> timings;
    std::vector<Failed> failures;
    for (const auto& [series, result, time] : latest_under(history, driver_version)) {
      stated_tries = std::max(stated_tries, series->configs_tried);
      const uint32_t config = position_of(result->config);
      if (const auto failure = result->failure) {
        failures.push_back({config, *failure});
      } else {
        timings.push_back({config, static_cast<float>(result->seconds)});
      }
    }
    std::ranges::sort(timings, {}, [&](const Timing& timing) {
      return std::pair(timing.seconds, configs_[timing.config].hash);
    });

    const Task& task = newest.series->task;
    std::vector<int64_t> extents;
    for (const auto& [name, extent] : task.extents) extents.push_back(extent);
    tasks_.array(task.variant);
    tasks_.number(newest.time);
    tasks_.number(stated_tries);
    tasks_.array(positions_of_names(task.extents));
    tasks_.array(extents);
    tasks_.number(task.alignment);
    tasks_.array(timings);
    tasks_.array(failures);
    ++task_count_;
  }

  void write(BlockWriter& out) const {
    out.number(names_.size());
    out.append(name_list_);
    out.number(layouts_.size());
    out.append(layout_list_);
    out.array(configs_);
    out.array(values_);
    out.number(task_count_);
    out.append(tasks_);
  }

 private:
  std::vector<uint32_t> positions_of_names(const NamedIntegers& values) {
    std::vector<uint32_t> positions;
    for (const auto& [name, value] : values) {
      const auto [found, is_new] = names_.try_emplace(name, names_.size());
      if (is_new) name_list_.array(name);
      positions.push_back(found->second);
    }
    return positions;
  }

  uint32_t position_of(uint32_t position_in_file) {
    const auto [found, is_new] = positions_.try_emplace(position_in_file, configs_.size());
    if (!is_new) return found->second;

    const RecordFile::Entry& entry = file_.configs[position_in_file];
    const std::vector<uint32_t> names = positions_of_names(entry.config.parameters);
    const auto [layout, is_new_layout] =
        layouts_.try_emplace({entry.config.family, entry.version, names}, layouts_.size());
    if (is_new_layout) {
      layout_list_.array(entry.config.family);
      layout_list_.number(entry.version);
      layout_list_.array(names);
    }
    configs_.push_back(
        {hash_of(entry.config), layout->second, static_cast<uint32_t>(values_.size())});
    for (const auto& [name, value] : entry.config.parameters)
      values_ += std::to_string(value) + ' ';
    return found->second;
  }

  const RecordFile& file_;
  std::unordered_map<std::string, uint32_t> names_;
  std::map<std::tuple<std::string, int64_t, std::vector<uint32_t>>, uint32_t> layouts_;
  std::unordered_map<uint32_t, uint32_t> positions_;
  std::vector<IndexedConfig> configs_;
  std::string values_;
  size_t task_count_ = 0;
  BlockWriter name_list_, layout_list_, tasks_;
};

IndexedTable read_table(BlockReader& in) {
  IndexedTable table;
  std::apply([&](auto&... part) { ((part = in.text()), ...); }, kind_of(table.kind));
  table.names.resize(in.number());
  for (std::string_view& name : table.names) name = in.text();
  table.layouts.resize(in.number());
  for (ConfigLayout& layout : table.layouts) {
    layout = {in.text(), in.number<int64_t>(), in.array<uint32_t>()};
  }
  table.configs = in.array<IndexedConfig>();
  table.values = in.text();
  table.tasks.resize(in.number());
  for (IndexedTask& task : table.tasks) {
    task = {in.text(),           in.number<int64_t>(), in.number(),        in.array<uint32_t>(),
            in.array<int64_t>(), in.number<int64_t>(), in.array<Timing>(), in.array<Failed>()};
  }
  return table;
}

void write_driver_versions(const RecordFile& file, BlockWriter& out) {
  std::set<std::string_view> versions;
  bool matter = false;
  for (const RecordFile::Series& series : file.series) {
    if (series.driver_version.empty()) continue;
    versions.insert(series.driver_version);
    for (const auto& result : series.results) matter = matter || result.failure;
  }
  if (!matter) versions.clear();
  out.number(versions.size());
  for (const std::string_view version : versions) out.array(version);
}

void write_tables(const RecordFile& file, std::string_view driver_version, BlockWriter& out) {
  std::map<decltype(kind_of(file.series.front().task)), TableWriter> tables;
  int64_t latest_time = 0;
  for (const History& history : histories_of(file)) {
    const Measurement& newest = history.back();
    tables.try_emplace(kind_of(newest.series->task), file)
        .first->second.add_task(history, driver_version);
    latest_time = std::max(latest_time, newest.time);
  }
  out.number(latest_time);
  out.number(tables.size());
  for (const auto& [kind, table] : tables) {
    std::apply([&](const auto&... part) { (out.array(part), ...); }, kind);
    table.write(out);
  }
}

constexpr std::string Identity::*kIdentityStrings[] = {&Identity::vendor, &Identity::architecture,
                                                       &Identity::model, &Identity::runtime,
                                                       &Identity::lineage};

std::string make_block(const std::string& stamp, const LoadedFile& loaded,
                       const IdentityRules& rules, std::string_view driver_version) {
  BlockWriter out;
  out.array(stamp);
  out.number(loaded.problems.size());
  for (const std::string& problem : loaded.problems) out.array(problem);

  const DeviceInfo& device = loaded.content.device;
  for (const auto& [name, member] : kDeviceStringFields) out.array(device.strings.*member);
  for (const auto& [name, member] : kDeviceLimitFields) {
    // Cost models divide by limits.
    out.number(std::clamp<int64_t>(device.limits.*member, 1, largest_value_of(member)));
  }
  out.number(static_cast<size_t>(device.strings.type));
  out.number(static_cast<size_t>(device.limits.fp64));

  const Identity identity = rules.identify(device.strings);
  for (const auto member : kIdentityStrings) out.array(identity.*member);
  out.number(static_cast<size_t>(identity.anonymous));
  out.number(identity.position);

  const Figures figures = rules.figures_of(identity);
  const Hardware hardware = figures.hardware(identity.type);
  for (const auto& [name, member] : kHardwareFields) {
    std::visit([&](auto own) { out.figure(hardware.*own); }, member);
  }
  out.array(figures.typical_extensions());

  write_driver_versions(loaded.content, out);
  write_tables(loaded.content, driver_version, out);
  return std::move(out).bytes();
}

}  // namespace

bool IndexedTable::has_extents(const NamedIntegers& extents) const {
  std::vector<std::optional<int64_t>> by_position;
  for (const std::string_view name : names) {
    const auto found = extents.find(name);
    by_position.push_back(found != extents.end() ? std::optional(found->second) : std::nullopt);
  }
  return std::ranges::any_of(tasks, [&](const IndexedTask& task) {
    return std::ranges::equal(task.extents, task.extent_names, [&](int64_t extent, auto position) {
      return by_position[position] == extent;
    });
  });
}

struct DecodedConfigs {
  std::mutex mutex;
  std::unordered_map<uint32_t, Config> by_position;
};

const Config& IndexedTable::decoded_config(uint32_t position) const {
  const std::lock_guard lock(decoded->mutex);
  const auto found = decoded->by_position.find(position);
  if (found != decoded->by_position.end()) return found->second;
  return decoded->by_position.emplace(position, config_at(position)).first->second;
}

Config IndexedTable::config_at(uint32_t position) const {
  const ConfigLayout& layout = layouts[configs[position].layout];
  Config config = {.family = std::string(layout.family)};
  const char* next = values.data() + configs[position].first_value;
  for (const uint32_t name : layout.parameter_names) {
    int64_t& value = config.parameters[std::string(names[name])];
    next = std::from_chars(next, values.data() + values.size(), value).ptr + 1;
  }
  return config;
}

Task IndexedTable::task_of(const IndexedTask& task) const {
  Task whole = kind;
  whole.variant = task.variant;
  whole.alignment = task.alignment;
  for (size_t i = 0; i < task.extents.size(); ++i) {
    whole.extents.emplace(names[task.extent_names[i]], task.extents[i]);
  }
  return whole;
}

uint64_t hash_of(const Config& config) {
  std::string bytes = config.family;
  for (const auto& [name, value] : config.parameters) {
    bytes.append(1, '\0').append(name).append(reinterpret_cast<const char*>(&value), sizeof(value));
  }
  return hash_bytes(bytes.data(), bytes.size());
}

std::shared_ptr<const IndexedFile> IndexedFile::open(Origin origin, const IdentityRules& rules,
                                                     const CacheFolder* cache,
                                                     const std::string& driver_version) {
  const std::string key = origin.name + '\0' + driver_version;
  const std::string stamp = fmt::format("{} {} {} {} {}", TEMPER_VERSION, kLayoutVersion,
                                        rules.fingerprint(), origin.fingerprint, driver_version);
  std::optional<std::string> block = cache != nullptr ? cache->find(key) : std::nullopt;
  if (!block || BlockReader(*block).text() != stamp) {
    const LoadedFile loaded = origin.load();
    block = make_block(stamp, loaded, rules, driver_version);
    // A problem may pass, as when a disk was busy, so it is never remembered.
    if (cache != nullptr && loaded.problems.empty()) cache->store(key, *block);
  }
  return std::make_shared<IndexedFile>(std::move(origin), std::move(*block));
}

IndexedFile::IndexedFile(Origin from, std::string block)
    : origin(std::move(from)), block_(std::move(block)) {
  BlockReader in(block_);
  in.text();
  problems.resize(in.number());
  for (std::string_view& problem : problems) problem = in.text();

  for (const auto& [name, member] : kDeviceStringFields) device.strings.*member = in.text();
  for (const auto& [name, member] : kDeviceLimitFields)
    device.limits.*member = in.number<int64_t>();
  identity.type = device.strings.type = static_cast<DeviceType>(in.number());
  device.limits.fp64 = in.number() != 0;

  for (const auto member : kIdentityStrings) identity.*member = in.text();
  identity.anonymous = in.number() != 0;
  identity.position = in.number<double>();

  for (const auto& [name, member] : kHardwareFields) {
    std::visit([&](auto own) { in.figure(device.hardware.*own); }, member);
  }
  device.extensions = extensions_in(in.text());

  driver_versions.resize(in.number());
  for (std::string_view& version : driver_versions) version = in.text();
  latest_time = in.number<int64_t>();
  tables.resize(in.number());
  for (IndexedTable& table : tables) {
    table = read_table(in);
    table.decoded = std::make_shared<DecodedConfigs>();
  }
}

const IndexedTable* IndexedFile::table_for(const Task& task) const {
  const auto found = std::ranges::find_if(
      tables, [&](const IndexedTable& table) { return kind_of(table.kind) == kind_of(task); });
  return found != tables.end() ? &*found : nullptr;
}

std::string model_key(const Identity& identity, const DeviceLimits& limits) {
  return fmt::format("{}\n{}\n{}\n{}\n{}", identity.vendor, name_of(identity.type),
                     identity.architecture, model_of(identity, limits),
                     identity.anonymous ? limits.compute_units : 0);
}

}  // namespace temper::impl
