#include "database/database.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

#include "core/embedded.hpp"
#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "database/rank/look_up.hpp"
#include "database/store/combine.hpp"
#include "database/store/history.hpp"
#include "os/files.hpp"
#include "os/lifetime.hpp"
#include "os/log.hpp"
#include "os/paths.hpp"
#include "os/settings.hpp"

namespace temper::impl {

std::span<const EmbeddedFile> shipped_records();

namespace {

Origin shipped_origin(const EmbeddedFile& file) {
  const std::string name = "db/" + std::string(file.name);
  return {name, true, digest(file.content), [name, text = file.content]() -> LoadedFile {
            try {
              return {.content = parse_record_file(text)};
            } catch (const Error& error) {
              return {.problems = {fmt::format("{} is skipped: {}", name, error.what())}};
            }
          }};
}

Origin user_origin(const std::string& path) {
  return {path, false, fingerprint_of(path), [path] { return load_records(path); }};
}

/// Shares the calls among a few threads, if there are enough of them to pay for that.
void for_each_index(size_t count, const std::function<void(size_t)>& body) {
  constexpr size_t kCallsPerThread = 32;
  constexpr size_t kMostThreads = 4;
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = next++; i < count; i = next++) body(i);
  };
  const size_t threads = std::min<size_t>(
      {count / kCallsPerThread, kMostThreads, std::thread::hardware_concurrency()});
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < threads) helpers.push_back(std::async(work));
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

/// One for all databases, so that a fork can wait for it: the child may use them.
std::mutex& state_mutex() {
  static auto& mutex = *new std::mutex;
  return mutex;
}

const AtLoad watch_for_forks([] {
  const auto unlock = [] { state_mutex().unlock(); };
  on_fork([] { state_mutex().lock(); }, unlock, unlock);
});

}  // namespace

struct Database::State {
  Sources sources;
  CacheFolder cache{sources.cache_dir, CacheFolder::Shelf::index};
  std::atomic<uint64_t> generation = 1;

  std::mutex& mutex = state_mutex();  ///< Guards all that follows.
  std::optional<IdentityRules> loaded_rules;
  std::vector<std::pair<DeviceStrings, Identity>> identities;
  std::optional<std::vector<Override>> file_overrides;
  std::vector<Override> code_overrides;  ///< Newest first.
  IndexedFiles files;
  bool files_are_current = false;
  /// Of `files`, by runtime and driver version.
  std::map<std::pair<std::string, std::string>, IndexedFiles> combinations;
  std::optional<int64_t> latest_time;  ///< Among the user's records, once they have been read.
  std::map<std::string, DeviceInfo> journals;  ///< That this object wrote to, by file name.

  const IdentityRules& rules() {
    if (!loaded_rules) {
      loaded_rules.emplace(sources.user_dir);
      if (!loaded_rules->problem().empty()) log::warn("{}", loaded_rules->problem());
    }
    return *loaded_rules;
  }

  Identity identity_of(const DeviceStrings& strings) {
    for (const auto& [known, identity] : identities) {
      if (known == strings) return identity;
    }
    for (const auto& file : files) {
      if (file->device.strings == strings) return file->identity;
    }
    return identities.emplace_back(strings, rules().identify(strings)).second;
  }

  std::vector<Override> overrides() {
    if (!file_overrides) {
      OverrideFile file = load_overrides(sources.user_dir);
      if (!file.problem.empty()) log::warn("{}", file.problem);
      file_overrides = std::move(file.overrides);
    }
    std::vector<Override> all = code_overrides;
    all.insert(all.end(), file_overrides->begin(), file_overrides->end());
    return all;
  }

  /// Indexes the files that are new or have changed.
  void refresh() {
    const std::span embedded =
        shipped_records().first(sources.shipped ? shipped_records().size() : 0);
    const std::vector<std::string> paths =
        sources.user_dir.empty() ? std::vector<std::string>() : record_paths_in(sources.user_dir);
    std::map<std::string_view, std::shared_ptr<const IndexedFile>> known;
    for (const auto& file : files) known[file->origin.name] = file;

    const IdentityRules& identity_rules = rules();
    IndexedFiles current(embedded.size() + paths.size());
    for_each_index(current.size(), [&](size_t i) {
      Origin origin = i < embedded.size() ? shipped_origin(embedded[i])
                                          : user_origin(paths[i - embedded.size()]);
      const auto found = known.find(origin.name);
      if (found != known.end() && found->second->origin.fingerprint == origin.fingerprint) {
        current[i] = found->second;
        return;
      }
      current[i] = IndexedFile::open(std::move(origin), identity_rules, &cache);
      for (const std::string_view problem : current[i]->problems) log::warn("{}", problem);
    });
    // After a store, or before the first look-up, nobody holds an answer that this makes stale.
    if (files_are_current && current != files) ++generation;
    if (current != files) combinations.clear();
    files = std::move(current);
    files_are_current = true;
    latest_time = latest_time.value_or(0);
    for (const auto& file : std::span(files).subspan(embedded.size())) {
      latest_time = std::max(*latest_time, file->latest_time);
    }
  }

  const IndexedFiles& combined(const DeviceStrings& device) {
    const std::pair key(identity_of(device).runtime, device.driver_version);
    if (!combinations.contains(key)) {
      combinations[key] = combine(files, key.first, key.second, rules(), cache);
    }
    return combinations[key];
  }

  int64_t next_time() {
    if (!latest_time) refresh();
    return *(latest_time = std::max(time_now(), *latest_time + 1));
  }
};

Database::Database(const Sources& sources)
    : state_(new State{
          {made_absolute(sources.user_dir), made_absolute(sources.cache_dir), sources.shipped}}) {}

Database::~Database() {
  for (const auto& [name, device] : state_->journals) {
    try {
      fold_journal(state_->sources.user_dir, device);
    } catch (const std::exception& error) {
      log::debug("the records stay in their journal: {}", error.what());
    }
  }
}

std::shared_ptr<Database> Database::shared() {
  const auto open = [] {
    const Settings settings = Settings::from_environment();
    return std::make_shared<Database>(Sources{settings.database_dir, settings.cache_dir});
  };
  // It is let go at exit, so that it folds its journals. A call after that gets one of its own.
  static const auto& current = *new std::weak_ptr<Database>([&] {
    static const auto until_exit = open();
    return until_exit;
  }());
  const std::shared_ptr<Database> database = current.lock();
  return database ? database : open();
}

Answer Database::look_up(const Query& query) const {
  std::unique_lock lock(state_->mutex);
  if (!state_->files_are_current) state_->refresh();
  const IndexedFiles snapshot = state_->combined(query.device.strings);
  const Identity identity = state_->identity_of(query.device.strings);
  const std::vector<Override> overrides = state_->overrides();
  lock.unlock();

  Evidence evidence(query, snapshot);
  Answer answer = impl::look_up(evidence, identity, overrides);
  if (log::enabled(log::Level::debug)) {
    log::debug("look-up of {}", to_string(query.task));
    for (const std::string& step : answer.steps) log::debug("  {}", step);
    for (const Candidate& refused : answer.refused) {
      log::debug("  cannot run here: {} ({})", to_string(refused.config), refused.origin);
    }
    if (!answer.candidates.empty()) {
      const Candidate& first = answer.candidates.front();
      log::debug("  first, from {}: {} ({})", name_of(first.level), to_string(first.config),
                 first.origin);
    }
  }
  return answer;
}

bool Database::singles_out(const Task& task) const {
  const std::lock_guard lock(state_->mutex);
  if (!state_->files_are_current) state_->refresh();
  const auto is_of_kernel = [&](const Override& entry) {
    return lowercase(entry.kernel) == lowercase(task.kernel);
  };
  return std::ranges::any_of(state_->overrides(), is_of_kernel) ||
         std::ranges::any_of(state_->files, [&](const auto& file) {
           const IndexedTable* table = file->table_for(task);
           return table != nullptr && table->has_extents(task.extents);
         });
}

std::vector<Record> Database::latest_records_of(const DeviceInfo& device,
                                                const std::string& kernel) const {
  const Identity identity = rules().identify(device.strings);
  std::vector<Record> records;
  for (const auto& indexed : combined_files(device.strings)) {
    if (model_key(indexed->identity, indexed->device.limits) !=
            model_key(identity, device.limits) ||
        indexed->identity.runtime != identity.runtime) {
      continue;
    }
    const RecordFile file = indexed->origin.load().content;
    for (const History& history : histories_of(file)) {
      if (history.front().series->task.kernel != kernel) continue;
      for (const Measurement& one : latest_under(history, device.strings.driver_version)) {
        records.push_back(record_at(file, one));
      }
    }
  }
  return records;
}

void Database::store(const DeviceInfo& device, std::span<const Record> records) {
  if (records.empty()) return;
  std::vector<Record> complete(records.begin(), records.end());
  for (Record& record : complete) {
    if (record.date.empty()) record.date = today();
    if (record.driver_version.empty()) record.driver_version = device.strings.driver_version;
  }
  RecordFile file = make_record_file(device, complete);
  std::unique_lock lock(state_->mutex);
  const int64_t time = state_->next_time();
  lock.unlock();
  for (RecordFile::Series& series : file.series) {
    for (RecordFile::Result& result : series.results) result.logical_time = time;
  }
  append_records(state_->sources.user_dir, file);

  lock.lock();
  state_->journals.emplace(file_name_of(device), device);
  state_->files_are_current = false;
  ++state_->generation;
}

void Database::add_override(Override entry) {
  const std::lock_guard lock(state_->mutex);
  state_->code_overrides.insert(state_->code_overrides.begin(), std::move(entry));
  ++state_->generation;
}

void Database::clear_overrides(const std::string& kernel) {
  const std::lock_guard lock(state_->mutex);
  std::erase_if(state_->code_overrides,
                [&](const Override& entry) { return entry.kernel == kernel; });
  ++state_->generation;
}

const Database::Sources& Database::sources() const { return state_->sources; }

const IdentityRules& Database::rules() const {
  const std::lock_guard lock(state_->mutex);
  return state_->rules();
}

IndexedFiles Database::files() const {
  const std::lock_guard lock(state_->mutex);
  state_->refresh();
  return state_->files;
}

IndexedFiles Database::combined_files(const DeviceStrings& device) const {
  const std::lock_guard lock(state_->mutex);
  state_->refresh();
  return state_->combined(device);
}

uint64_t Database::generation() const { return state_->generation.load(); }

Identity identify(const DeviceStrings& strings) {
  return Database::shared()->rules().identify(strings);
}

}  // namespace temper::impl
