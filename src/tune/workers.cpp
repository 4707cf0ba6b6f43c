#include "tune/workers.hpp"

#include <algorithm>
#include <cmath>

#include "core/hash.hpp"
#include "os/environment.hpp"
#include "os/log.hpp"

namespace temper::impl {
namespace {

uint64_t hash_of(const std::vector<int64_t>& values) {
  return hash_bytes(values.data(), values.size() * sizeof(int64_t));
}

/// Tells kernels apart as their sources would, but quickly. A kernel's defines always come in the
/// same order, so their names add nothing.
uint64_t id_of(const Launch& launch) {
  const KernelSpec& spec = launch.kernel;
  std::vector<int64_t> values = {
      static_cast<int64_t>(hash_bytes(spec.name.data(), spec.name.size())), spec.group_size,
      spec.local_bytes, spec.resident_groups};
  for (const Define& define : spec.defines) values.push_back(define.value);
  for (const auto& [name, formula] : launch.formulas)
    values.push_back(reinterpret_cast<intptr_t>(formula.operator->()));
  for (const BufferArgument& buffer : launch.buffers) {
    values.insert(
        values.end(),
        {static_cast<int64_t>(buffer.operand.type), static_cast<int64_t>(buffer.operand.source),
         static_cast<int64_t>(buffer.access), buffer.by_offsets, buffer.is_shared_column});
  }
  return hash_of(values);
}

size_t count_compilers(const DeviceInfo& device) {
  int64_t count = usable_cores();
  // Kernels of microseconds are bound by the cost of a launch, so the runner must not want for a
  // core.
  if (device.strings.type != DeviceType::cpu) count -= 2;
  // Each compiler holds a context, which takes up to half a gigabyte of the device's memory.
  count = std::min(count, device.limits.global_memory_bytes / (1024 * kMiB));
  return std::clamp<int64_t>(count, 1, 32);
}

}  // namespace

KernelIds kernels_of(const Plan& plan) {
  KernelIds kernels;
  kernels.reserve(plan.launches.size());
  for (const Launch& launch : plan.launches) kernels.push_back(id_of(launch));
  return kernels;
}

uint64_t fingerprint_of(const Plan& plan) {
  std::vector<int64_t> values;
  for (const Launch& launch : plan.launches) {
    values.insert(values.end(), {static_cast<int64_t>(id_of(launch)), launch.groups});
    launch.sizes.append_values(values);
  }
  return hash_of(values);
}

Workers::Workers(const Target& target, WorkerOptions options)
    : target_(target),
      options_(std::move(options)),
      compiler_count_(count_compilers(target.device)) {
  options_.command.push_back(target.device.id);
}

Workers::~Workers() {
  // A driver takes a while to release a context, so all must be at it at once.
  halted_.splice(halted_.end(), compilers_);
  for (const Compiler& compiler : halted_) compiler.process.child().kill();
  runner_.reset();
}

void Workers::compile(const Problem& problem, const Config& config) {
  const Planned planned = plan(problem, config, target_);
  if (!std::holds_alternative<Plan>(planned)) return;
  int64_t launch = 0;
  for (const uint64_t kernel : kernels_of(std::get<Plan>(planned))) {
    if (!finished_.contains(kernel) && unfinished_.insert(kernel).second) {
      jobs_.push_back({kernel, {{Request::Kind::compile, problem, launch}, config}});
    }
    ++launch;
  }
  hand_out_jobs();
}

bool Workers::are_compiled(const KernelIds& kernels) const {
  return std::ranges::all_of(kernels, [&](uint64_t kernel) { return finished_.contains(kernel); });
}

double Workers::seconds_per_compile() const {
  return (1 + compile_seconds_) / static_cast<double>(1 + finished_.size());
}

void Workers::drain(size_t most) {
  while (backlog() > most) wait_for_news();
}

void Workers::cancel_compiles() {
  // Killing them now would keep the driver busy during the next trials.
  for (const Compiler& compiler : compilers_) compiler.process.child().halt();
  halted_.splice(halted_.end(), compilers_);
  jobs_.clear();
  unfinished_.clear();
}

void Workers::prepare(const Problem& problem) {
  runner_ = std::make_unique<WorkerProcess>(options_.command, options_.clock);
  runner_->send({{Request::Kind::prepare, problem}});
}

Reply Workers::await_runner() {
  std::optional<Reply> reply;
  while (!(reply = runner_->poll())) wait_for(runner_.get());
  // A faulty kernel may have written anywhere, or left the context unusable.
  if (reply->head.kind != Reply::Kind::done) runner_.reset();
  return *reply;
}

double Workers::check(const Problem& problem, const Config& config, double usual_seconds) {
  const Planned planned = plan(problem, config, target_);
  if (const auto* accepted = std::get_if<Plan>(&planned)) {
    for (const uint64_t kernel : kernels_of(*accepted)) {
      const auto found = finished_.find(kernel);
      if (found != finished_.end() && found->second.head.kind == Reply::Kind::failed) {
        throw ConfigFailed(config, Failure::build, found->second.message);
      }
    }
  }
  return run({{Request::Kind::check, problem, 1}, config}, usual_seconds);
}

double Workers::time(const Problem& problem, const Config& config, int64_t calls,
                     double usual_seconds) {
  return run({{Request::Kind::time, problem, calls}, config}, usual_seconds);
}

double Workers::run(const Request& request, double usual_seconds) {
  // A hang rules a config out for good, so one that is merely slow must never be taken for hung.
  constexpr double kSlowest = 300;
  const double expected = usual_seconds * static_cast<double>(request.head.number);
  const double allowed = usual_seconds > 0 ? options_.patience_seconds + kSlowest * expected
                                           : 6 * options_.patience_seconds;
  if (!compiles_while_timing()) drain();
  if (runner_ && runner_->is_busy()) await_runner();
  if (!runner_) runner_ = std::make_unique<WorkerProcess>(options_.command, options_.clock);
  // A time with a pause in it is taken again. On a crowded machine, every one may seem to have one.
  constexpr int kMostAttempts = 5;
  double least = HUGE_VAL;
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    runner_->send(request, allowed);
    const Reply reply = await_runner();
    if (reply.head.kind == Reply::Kind::unable) throw TrialImpossible(reply.message);
    if (reply.head.kind == Reply::Kind::failed) {
      throw ConfigFailed(request.config, reply.head.failure, reply.message);
    }
    least = std::min(least, reply.head.seconds);
    if (!runner_->was_paused()) break;
  }
  return least;
}

void Workers::wait_for(const WorkerProcess* runner) {
  options_.while_waiting();
  std::vector<const ChildProcess*> busy;
  const auto watch = [&](const WorkerProcess& process) {
    if (process.is_busy()) busy.push_back(&process.child());
  };
  if (runner != nullptr) watch(*runner);
  for (const Compiler& compiler : compilers_) watch(compiler.process);
  ChildProcess::wait_for_any(busy, WorkerProcess::kPollSeconds);
  collect_compiles();
  hand_out_jobs();
}

void Workers::collect_compiles() {
  compilers_.remove_if([&](Compiler& compiler) {
    const std::optional<Reply> reply =
        compiler.process.is_busy() ? compiler.process.poll() : std::nullopt;
    if (!reply) return false;
    unfinished_.erase(compiler.kernel);
    finished_[compiler.kernel] = *reply;
    compile_seconds_ += compiler.process.seconds_worked();
    if (reply->head.kind == Reply::Kind::unable) {
      // The device admits no more contexts, say. The runner will compile this kernel itself.
      log::debug("a compiler cannot work: {}", reply->message);
      compiler_count_ = std::max<size_t>(compiler_count_ - 1, 1);
    }
    return reply->head.kind != Reply::Kind::done;
  });
}

void Workers::hand_out_jobs() {
  while (!jobs_.empty()) {
    auto idle =
        std::ranges::find_if(compilers_, [](const Compiler& c) { return !c.process.is_busy(); });
    if (idle == compilers_.end()) {
      if (compilers_.size() >= compiler_count_) return;
      idle = compilers_.emplace(compilers_.end(), options_);
    }
    idle->kernel = jobs_.front().kernel;
    idle->process.send(jobs_.front().request);
    jobs_.pop_front();
  }
}

}  // namespace temper::impl
