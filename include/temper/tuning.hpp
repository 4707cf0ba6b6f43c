// Temper's tuner, and its database for kernels of your own: inline code over <temper/tuning.h>.
// docs/tuning-api.md is the manual.
#pragma once

#include <temper/tuning.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <temper/temper.hpp>
#include <vector>

namespace temper::tuning {

using NamedIntegers = std::map<std::string, int64_t>;

/// What a kernel is asked to do. temper_task describes the members.
struct Task {
  std::string kernel;
  NamedIntegers extents = {};
  std::string type = {};
  std::string out_type = {};
  std::string mode = {};
  std::string variant = {};
  int64_t alignment = 0;
  int64_t version = 1;
};

struct Config {
  NamedIntegers parameters;
  std::string family = {};  ///< Where several programs compete for a task. Empty: the kernel.
};

enum class Failure {
  refused = TEMPER_OUTCOME_REFUSED,
  build = TEMPER_OUTCOME_BUILD_FAILED,
  launch = TEMPER_OUTCOME_LAUNCH_FAILED,
  wrong_answer = TEMPER_OUTCOME_WRONG_ANSWER,
  hang = TEMPER_OUTCOME_HANG,
  crash = TEMPER_OUTCOME_CRASH,
  lost_context = TEMPER_OUTCOME_LOST_CONTEXT,
};

enum class Level {
  override = TEMPER_LEVEL_OVERRIDE,
  device = TEMPER_LEVEL_DEVICE,
  architecture = TEMPER_LEVEL_ARCHITECTURE,
  neighbour = TEMPER_LEVEL_NEIGHBOUR,
  vendor = TEMPER_LEVEL_VENDOR,
  type = TEMPER_LEVEL_TYPE,
  global = TEMPER_LEVEL_GLOBAL,
  estimate = TEMPER_LEVEL_ESTIMATE,
};

struct Candidate {
  Config config;
  Level level;
};

/// In each call the queue only says which device is meant.
class Database {
 public:
  /// Empty means the database that Temper's own routines use.
  explicit Database(const std::string& folder = {})
      : handle_(detail::get<temper_database*>(temper_database_open, folder.c_str()),
                temper_database_release) {}

  /// `method` says how the time was taken.
  void store(const Queue& queue, const Task& task, const Config& config, double seconds,
             const std::string& method = {}) {
    detail::check(temper_database_store(handle_.get(), queue.handle(), TaskArgument(task).get(),
                                        ConfigArgument(config).get(), TEMPER_OUTCOME_TIMED, seconds,
                                        method.c_str()));
  }

  void store(const Queue& queue, const Task& task, const Config& config, Failure failure) {
    detail::check(temper_database_store(handle_.get(), queue.handle(), TaskArgument(task).get(),
                                        ConfigArgument(config).get(),
                                        static_cast<temper_outcome>(failure), 0, nullptr));
  }

  /// Best first. Empty if nothing is known of the kernel.
  std::vector<Candidate> look_up(const Queue& queue, const Task& task, size_t top = 5) const {
    const std::unique_ptr<temper_candidates, void (*)(temper_candidates*)> found(
        detail::get<temper_candidates*>(temper_database_look_up, handle_.get(), queue.handle(),
                                        TaskArgument(task).get(), top),
        temper_candidates_release);
    std::vector<Candidate> candidates(detail::get<size_t>(temper_candidates_count, found.get()));
    for (size_t i = 0; i < candidates.size(); ++i) {
      auto config = detail::blank<temper_config>();
      candidates[i].level = static_cast<Level>(
          detail::get<temper_level>(temper_candidates_at, found.get(), i, &config));
      candidates[i].config.family = config.family;
      for (const auto& [name, value] : std::span(config.parameters, config.parameter_count)) {
        candidates[i].config.parameters.emplace(name, value);
      }
    }
    return candidates;
  }

  /// Puts the config first on this device. Whatever the task leaves out matches anything.
  void set_override(const Queue& queue, const Task& task, const Config& config) {
    detail::check(temper_database_override(handle_.get(), queue.handle(), TaskArgument(task).get(),
                                           ConfigArgument(config).get()));
  }

  void clear_overrides(const std::string& kernel) {
    detail::check(temper_database_clear_overrides(handle_.get(), kernel.c_str()));
  }

 private:
  static std::vector<temper_named_integer> listed(const NamedIntegers& values) {
    std::vector<temper_named_integer> list;
    list.reserve(values.size());
    for (const auto& [name, value] : values) list.push_back({name.c_str(), value});
    return list;
  }

  // Temporaries that stand in for a pointer to the C struct.

  class TaskArgument {
   public:
    explicit TaskArgument(const Task& task) : extents_(listed(task.extents)) {
      value_.kernel = task.kernel.c_str();
      value_.version = task.version;
      value_.type = task.type.c_str();
      value_.out_type = task.out_type.c_str();
      value_.mode = task.mode.c_str();
      value_.variant = task.variant.c_str();
      value_.extents = extents_.data();
      value_.extent_count = extents_.size();
      value_.alignment = task.alignment;
    }
    const temper_task* get() const { return &value_; }

   private:
    std::vector<temper_named_integer> extents_;
    temper_task value_ = detail::blank<temper_task>();
  };

  class ConfigArgument {
   public:
    explicit ConfigArgument(const Config& config) : parameters_(listed(config.parameters)) {
      value_.family = config.family.c_str();
      value_.parameters = parameters_.data();
      value_.parameter_count = parameters_.size();
    }
    const temper_config* get() const { return &value_; }

   private:
    std::vector<temper_named_integer> parameters_;
    temper_config value_ = detail::blank<temper_config>();
  };

  std::shared_ptr<temper_database> handle_;
};

/// A call of one of Temper's routines. temper_problem describes the members.
struct Problem {
  std::string routine;
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  int64_t batch = 1;
  Type type = Type::f32;
  std::optional<Type> out_type = {};
  std::string transposes = {};
  MathMode math_mode = MathMode::of_queue;
  int64_t count = 0;
};

using Summary = temper_tuning_summary;

/// Not public: calls a C function with the problems in their C form.
template <typename Function>
void call_with_plain(const std::vector<Problem>& problems, const Function& function) {
  std::vector<temper_problem> plain(problems.size());
  std::vector<const temper_problem*> pointers(problems.size());
  for (size_t i = 0; i < problems.size(); ++i) {
    const Problem& problem = problems[i];
    plain[i] = {.struct_size = sizeof(temper_problem),
                .routine = problem.routine.c_str(),
                .m = problem.m,
                .n = problem.n,
                .k = problem.k,
                .batch = problem.batch,
                .type = static_cast<int64_t>(problem.type),
                .out_type = problem.out_type ? static_cast<int64_t>(*problem.out_type) : 0,
                .transposes = problem.transposes.c_str(),
                .math_mode = static_cast<int64_t>(problem.math_mode),
                .count = problem.count};
    pointers[i] = &plain[i];
  }
  detail::check(function(pointers.data()));
}

/// Searches for the best configs of the problems on the queue's device, and stores every trial.
inline Summary tune(const Queue& queue, const std::vector<Problem>& problems,
                    double budget_seconds) {
  auto summary = detail::blank<Summary>();
  call_with_plain(problems, [&](const temper_problem* const* plain) {
    return temper_tune(queue.handle(), plain, problems.size(), budget_seconds, &summary);
  });
  return summary;
}

/// Compiles and checks the kernels of the problems, so that their first calls need not.
inline void warm(Queue& queue, const std::vector<Problem>& problems) {
  call_with_plain(problems, [&](const temper_problem* const* plain) {
    return temper_warm(queue.handle(), plain, problems.size());
  });
}

}  // namespace temper::tuning
