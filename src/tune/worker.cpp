#include "tune/worker.hpp"

#include <algorithm>
#include <cstdlib>
#include <list>
#include <set>

#include "core/error.hpp"
#include "dispatch/queue.hpp"
#include "os/environment.hpp"
#include "tune/protocol.hpp"
#include "verify/first_use.hpp"
#include "verify/timing.hpp"
#include "verify/trial.hpp"

namespace temper::impl {
namespace {

Reply done(double seconds) { return {{.kind = Reply::Kind::done, .seconds = seconds}}; }

Reply failed(Failure failure, const std::string& message) {
  return {{.kind = Reply::Kind::failed, .failure = failure}, message};
}

class Worker {
 public:
  Worker(const Channel& tuner, std::string_view device_selector, const Planner& planner)
      : tuner_(tuner), queue_(device_selector), planner_(planner) {}

  Reply answer(const Request& request) {
    const bool only_compiles = request.head.kind == Request::Kind::compile;
    Trial* trial = only_compiles ? nullptr : &trial_for(request.head.problem);
    if (request.head.kind == Request::Kind::prepare) {
      trial->check([] {});
      return done(0);
    }
    reply(Reply::Kind::building);

    Planned planned = planner_(request.head.problem, request.config, queue_.target());
    if (const auto* refusal = std::get_if<Refusal>(&planned)) {
      return failed(Failure::refused, refusal->reason);
    }
    Plan& accepted = std::get<Plan>(planned);
    try {
      if (!only_compiles) return run(request, *trial, load(std::move(accepted)));
      queue_.device()->precompile(spec_of(accepted.launches.at(request.head.number)));
      return done(0);
    } catch (const Error& error) {
      // Another process may hold the memory just now.
      if (error.kind() == ErrorKind::out_of_memory) throw;
      if (error.kind() == ErrorKind::build_failed) return failed(Failure::build, error.what());
      return failed(has_context() ? Failure::launch : Failure::lost_context, error.what());
    }
  }

 private:
  void reply(Reply::Kind stage) const { send_message(tuner_, Reply{{.kind = stage}}); }

  /// Keeps the operands of recent problems, in up to a quarter of the device's memory.
  Trial& trial_for(const Problem& problem) {
    const auto found = std::ranges::find(trials_, problem, &Trial::problem);
    if (found != trials_.end()) {
      trials_.splice(trials_.begin(), trials_, found);
      return trials_.front();
    }
    int64_t room = queue_.target().device.limits.global_memory_bytes / 4;
    trials_.remove_if([&](const Trial& trial) { return (room -= trial.bytes()) < 0; });
    try {
      return trials_.emplace_front(queue_, problem);
    } catch (const Error&) {
      if (trials_.empty()) throw;
      trials_.clear();
      return trials_.emplace_front(queue_, problem);
    }
  }

  /// Finding a kernel hashes its source, which takes longer than many a trial.
  const Executable& load(Plan accepted) {
    if (accepted.launches != latest_.plan.launches) latest_ = queue_.load(std::move(accepted));
    return latest_;
  }

  /// The problem itself takes only one path through its kernels. So new ones also get the check
  /// that precedes a first use.
  std::optional<std::string> fault_on_other_paths(const Request& request,
                                                  const Executable& executable) {
    if (passed_.contains(executable.kernels)) return std::nullopt;
    std::optional<std::string> fault = fault_of(
        queue_.device(), queue_.target(), request.head.problem, request.config, executable.plan);
    if (!fault) passed_.insert(executable.kernels);
    return fault;
  }

  Reply run(const Request& request, Trial& trial, const Executable& executable) {
    if (const auto fault = fault_on_other_paths(request, executable)) {
      return failed(Failure::wrong_answer, *fault);
    }
    reply(Reply::Kind::running);
    const Round round = round_of(queue_, executable, trial);
    if (request.head.kind == Request::Kind::time) return done(round(request.head.number));

    double seconds = 0;
    const Verdict verdict = trial.check([&] { seconds = round(1); });
    if (verdict.correct) return done(seconds);
    return failed(Failure::wrong_answer, fmt::format("the error is {:.1e}", verdict.error));
  }

  bool has_context() {
    try {
      const Buffer probe(queue_.device(), 1);
      std::byte byte{};
      queue_.stream().write(probe.memory(), 0, {&byte, 1});
      queue_.stream().finish();
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  Channel tuner_;
  Queue queue_;
  const Planner& planner_;
  std::list<Trial> trials_;  ///< The latest first.
  Executable latest_;
  std::set<std::vector<const Kernel*>> passed_;
};

}  // namespace

void serve_tuner(std::string_view device_selector, const Planner& planner) {
  const Channel tuner = join_parent();
  // PoCL would compile each kernel again at its first launch, which does nothing for groups of one.
  constexpr const char* kSpecialization = "POCL_WORK_GROUP_SPECIALIZATION";
  if (environment_variable(kSpecialization).empty()) set_environment_variable(kSpecialization, "0");

  try {
    Worker worker(tuner, device_selector, planner);
    while (const std::optional<Request> request = receive_request(tuner)) {
      send_message(tuner, worker.answer(*request));
    }
  } catch (const std::exception& error) {
    send_message(tuner, Reply{{.kind = Reply::Kind::unable}, error.what()});
    // Leaving a request unread would reset the socket, and the reply with it.
    while (receive_request(tuner)) continue;
  }
  std::_Exit(0);
}

}  // namespace temper::impl
