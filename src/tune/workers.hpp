#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "families/family.hpp"
#include "os/shared_library.hpp"
#include "tune/worker_process.hpp"
#include "verify/timing.hpp"

namespace temper::impl {

/// Hashes of the KernelSpecs of a plan's launches.
using KernelIds = std::vector<uint64_t>;

KernelIds kernels_of(const Plan& plan);

/// A hash that is equal for plans whose launches are.
uint64_t fingerprint_of(const Plan& plan);

/// A config failed to build, to run, or to give the right answer.
struct ConfigFailed : std::runtime_error {
  ConfigFailed(Config which, Failure how, const std::string& message)
      : std::runtime_error(message), config(std::move(which)), failure(how) {}

  Config config;
  Failure failure;
};

/// A trial could not be made, through no fault of the config.
struct TrialImpossible : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Checks and times configs. Both functions throw ConfigFailed or TrialImpossible. `usual_seconds`
/// is what a good config takes for one call, or 0 if unknown; it tells slow from hung.
class Timer {
 public:
  virtual ~Timer() = default;

  /// Verifies the result of one call, and returns its time, with any cost of a first launch.
  virtual double check(const Problem&, const Config&, double usual_seconds) = 0;

  /// The time per call of one round.
  virtual double time(const Problem&, const Config&, int64_t calls, double usual_seconds) = 0;
};

struct WorkerOptions {
  /// A program that calls serve_tuner. The device's id is added as the last argument.
  std::vector<std::string> command = {program_file(), "worker"};
  /// The least time after which a kernel counts as hung.
  double patience_seconds = 10;
  /// For budgets and for telling hangs, but not for timing kernels.
  Clock clock = [stopwatch = Stopwatch()] { return stopwatch.seconds(); };
  /// Called many times a second while waiting. It may throw, to give up.
  std::function<void()> while_waiting = [] {};
};

/// One process that runs kernels, and several that compile them into the disk cache: NVIDIA's
/// OpenCL compiler does not run in parallel inside one process. All start on demand.
class Workers : public Timer {
 public:
  Workers(const Target& target, WorkerOptions options);
  ~Workers() override;

  /// How many kernels compile at once.
  size_t compiler_count() const { return compiler_count_; }

  /// A CPU device needs the cores, so there a trial first waits for the compilers to finish.
  bool compiles_while_timing() const { return target_.device.strings.type != DeviceType::cpu; }

  /// Queues the config's kernels, but for those that were queued before.
  void compile(const Problem& problem, const Config& config);

  /// Kernels queued or being compiled.
  size_t backlog() const { return unfinished_.size(); }

  /// Whether the compilers are done with all of these, even if they failed.
  bool are_compiled(const KernelIds& kernels) const;

  /// The mean so far, or a guess.
  double seconds_per_compile() const;

  /// Waits until the backlog is at most this.
  void drain(size_t most = 0);

  /// Waits until a compiler answers, but only for a moment.
  void wait_for_news() { wait_for(nullptr); }

  /// Drops the backlog and halts the compilers for good, which leaves the machine quiet.
  void cancel_compiles();

  /// Has the runner get ready for a problem while the first kernels compile.
  void prepare(const Problem& problem);

  double check(const Problem& problem, const Config& config, double usual_seconds) override;
  double time(const Problem& problem, const Config& config, int64_t calls,
              double usual_seconds) override;

 private:
  struct Job {
    uint64_t kernel;
    Request request;
  };
  struct Compiler {
    explicit Compiler(const WorkerOptions& options) : process(options.command, options.clock) {}

    WorkerProcess process;
    uint64_t kernel = 0;
  };

  double run(const Request& request, double usual_seconds);
  Reply await_runner();
  void wait_for(const WorkerProcess* runner);
  void collect_compiles();
  void hand_out_jobs();

  Target target_;
  WorkerOptions options_;
  size_t compiler_count_;
  std::unique_ptr<WorkerProcess> runner_;
  std::list<Compiler> compilers_;
  std::list<Compiler> halted_;
  std::deque<Job> jobs_;
  std::unordered_set<uint64_t> unfinished_;
  std::unordered_map<uint64_t, Reply> finished_;
  double compile_seconds_ = 0;
};

}  // namespace temper::impl
