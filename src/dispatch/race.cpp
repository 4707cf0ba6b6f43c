#include "dispatch/race.hpp"

#include <algorithm>
#include <cstdlib>
#include <future>
#include <mutex>

#include "core/error.hpp"
#include "core/text.hpp"
#include "dispatch/task.hpp"
#include "os/log.hpp"
#include "os/settings.hpp"
#include "verify/timing.hpp"
#include "verify/trial.hpp"

namespace temper::impl {
namespace {

constexpr size_t kRacers = 5;
constexpr TimingMethod kMethod = {.rounds = 5, .seconds_per_round = 0.004};
constexpr double kDropRatio = 1.3;

/// Two races at once would spoil each other's times, and the second may be for the same class.
std::mutex one_race_at_a_time;

/// The arenas that other threads are releasing. Exit waits for them.
std::vector<std::future<void>>& disposals() {
  static auto& all = *new std::vector<std::future<void>>;
  [[maybe_unused]] static const int waits_at_exit = std::atexit([] {
    if (const std::unique_lock lock(one_race_at_a_time, std::try_to_lock); lock) all.clear();
  });
  return all;
}

bool user_has_class(Query query, const Database& database) {
  Database::Sources own = database.sources();
  own.shipped = false;
  query.top = 2;  // An estimate may come first.
  const std::vector<Candidate> candidates = Database(own).look_up(query).candidates;
  return std::ranges::any_of(candidates,
                             [](const Candidate& c) { return c.level <= Level::device; });
}

/// The program may need most of the device's memory itself.
bool has_room_for(const Problem& problem, const DeviceLimits& limits) {
  double room = static_cast<double>(limits.global_memory_bytes) / 4;
  for (const Operand& operand : problem.operands) {
    room -= stored_elements(operand) *
            static_cast<double>(size_of(operand.type) * (operand.is_plain() ? 1 : 2));
  }
  return room > 0;
}

/// Freeing CUDA memory waits for every stream, the caller's too. So another thread does it.
class Arena {
 public:
  Arena(const Problem& problem, const Queue& callers)
      : parts_(std::make_unique<Parts>(callers.device())) {
    parts_->queue.set_scratch_limit(callers.target().scratch_limit);
    parts_->trial.emplace(parts_->queue, problem);
  }

  ~Arena() {
    std::erase_if(disposals(), [](const std::future<void>& disposal) {
      return disposal.wait_for(std::chrono::seconds(0)) != std::future_status::timeout;
    });
    // Where no thread can be started, the work is deferred, and goes with its future.
    disposals().push_back(std::async([parts = std::move(parts_)]() mutable { parts.reset(); }));
  }

  Queue& queue() { return parts_->queue; }
  Trial& trial() { return *parts_->trial; }

 private:
  struct Parts {
    explicit Parts(const std::shared_ptr<Device>& device) : queue(device) {}

    Queue queue;
    std::optional<Trial> trial;
  };

  std::unique_ptr<Parts> parts_;
};

std::vector<Record> race(const Problem& problem, std::span<const Candidate> candidates,
                         const Queue& callers) {
  Arena arena(problem, callers);
  Queue& queue = arena.queue();
  Trial& trial = arena.trial();
  std::vector<Record> records;
  std::vector<Round> rounds;
  for (const auto& [config, level, origin] : candidates) {
    Record record = record_of(problem, config);
    record.method = "race";
    try {
      const Executable executable = queue.prepare(problem, config);
      if (trial.check_beyond_doubt(executable).correct) {
        rounds.push_back(round_of(queue, executable, trial));
      } else {
        record.failure = Failure::wrong_answer;
      }
    } catch (const Error& error) {
      // Any other error may come from the program's own work on the device.
      if (error.kind() != ErrorKind::build_failed) throw;
      record.failure = Failure::build;
    }
    records.push_back(std::move(record));
  }

  const std::vector<double> times = time_in_contest(rounds, kMethod, kDropRatio);
  auto time = times.begin();
  for (Record& record : records) {
    if (!record.failure) record.seconds = rounded(*time++, 5);
  }
  return records;
}

}  // namespace

bool races_are_on() {
  static const bool on = [] {
    const std::string value = Settings::from_environment().tune;
    const std::string name = lowercase(value);
    if (!name.empty() && name != "off" && name != "race") {
      log::warn("TEMPER_TUNE is '{}'; use off or race", value);
    }
    return name == "race";
  }();
  return on;
}

void race_if_new(const Problem& problem, const Queue& queue) {
  static std::string& unwritable_folder = *new std::string;
  const std::lock_guard lock(one_race_at_a_time);
  Database& database = queue.database();
  const std::string& folder = database.sources().user_dir;
  if (folder.empty() || folder == unwritable_folder || flops_of(problem) == 0) return;

  try {
    // Tight operands with the same task: the caller's may be strided over far more memory.
    const std::optional<Problem> tight = problem.keys->problem_of(task_of(problem));
    if (!tight || !has_room_for(*tight, queue.target().device.limits)) return;
    Query query = query_for(*tight, queue.target());
    if (user_has_class(query, database)) return;
    query.top = kRacers;
    const std::vector<Candidate> candidates = database.look_up(query).candidates;
    if (candidates.empty() || candidates.front().level == Level::override) return;
    // Times that do not count would start the same race again.
    if (!counts_as_tuned(candidates.size(), query.config_count)) return;

    log::debug("racing {} candidates on {}", candidates.size(), to_string(query.task));
    database.store(queue.target().device, race(*tight, candidates, queue));
  } catch (const Error& error) {
    log::warn("no race for {}: {}", to_string(task_of(problem)), error.what());
    if (error.kind() == ErrorKind::file) unwritable_folder = folder;
  }
}

}  // namespace temper::impl
