#pragma once

#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>

#include "database/database.hpp"
#include "dispatch/choose.hpp"
#include "dispatch/preparer.hpp"
#include "launch/launcher.hpp"

namespace temper::impl {

/// As temper_call_mode.
enum class CallMode { waits, if_ready, prepares };

/// A launcher that chooses its plans from the database, and keeps them. Threads share one by
/// holding `lock()` from the first to the last thing that a call enqueues.
class Queue : public Launcher {
 public:
  /// A new stream on the device that open_device finds.
  explicit Queue(std::string_view device_selector = {});
  explicit Queue(const std::shared_ptr<Device>& device,
                 std::shared_ptr<Database> database = Database::shared());
  explicit Queue(DeviceStream stream, std::shared_ptr<Database> database = Database::shared());

  [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

  Database& database() const { return *database_; }

  CallMode call_mode() const { return call_mode_; }
  void set_call_mode(CallMode mode) { call_mode_ = mode; }

  /// Once a call has waited for a kernel, the kernels of likely later calls are compiled too.
  void compile_ahead() { compiles_ahead_ = true; }

  /// On another thread, for a call that will need it.
  void compile_beside(const KernelSpec& spec) { preparer_.compile(spec); }

  /// What the database chooses for the problem, ready to launch. Valid until the next call.
  /// Where the mode forbids a wait for that, it throws NotReady.
  /// For a problem seen before, this allocates nothing, unless it now replaces a stopgap.
  const Executable& executable_for(const Problem& problem, CallMode mode = CallMode::waits);

  /// What a call would run. The kernels are built and checked, but not kept ready.
  Choice choice_for(const Problem& problem);

  /// Loads a plan's kernels, and fails unless they give right results on this driver.
  Executable load_checked(const Problem& problem, const Config& config, const Plan& plan);

 private:
  struct Chosen {
    Executable executable;
    /// Positive for a stopgap: a better config met a failure that may pass.
    int64_t uses_until_retry = 0;
    int64_t uses_between_retries = 1;
  };

  Choice choose_and_load(const Problem& problem, Executable& loaded);
  Choice choose_in_mode(const Problem& problem, CallMode mode, Executable& loaded);
  Chosen choose_for(const Problem& problem, CallMode mode);
  void retry(const Problem& problem, CallMode mode, Chosen& stopgap);
  void forget_stale_plans();

  std::mutex mutex_;
  std::shared_ptr<Database> database_;
  Preparer preparer_;
  std::atomic<CallMode> call_mode_ = CallMode::waits;
  bool compiles_ahead_ = false;
  bool has_had_to_wait_ = false;
  std::unordered_map<Problem, Chosen, ProblemHash> executables_;
  SharedAnswers answers_;
  // What those were chosen under.
  uint64_t database_generation_ = 0;
  int64_t scratch_limit_ = 0;
};

}  // namespace temper::impl
