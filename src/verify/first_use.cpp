#include "verify/first_use.hpp"

#include <algorithm>
#include <set>
#include <string>

#include "core/error.hpp"
#include "families/hardware/undocumented.hpp"
#include "os/log.hpp"
#include "verify/miniature.hpp"
#include "verify/trial.hpp"

namespace temper::impl {
namespace {

constexpr std::string_view kPassed = "passed";

/// kPassed, or what is wrong with the kernels. Errors that may pass, such as a lack of memory, are
/// thrown, so that they leave no verdict.
std::string run(const std::shared_ptr<Device>& device, const std::vector<CheckCase>& cases) {
  int64_t scratch_bytes = 0;
  for (const auto& [problem, planned] : cases) {
    if (const auto* refusal = std::get_if<Refusal>(&planned)) {
      fail(ErrorKind::unsupported, "it cannot be checked: {}", refusal->reason);
    }
    scratch_bytes = std::max(scratch_bytes, std::get<Plan>(planned).scratch_bytes);
  }
  Arena arena(device);
  Launcher launcher({device, device->create_stream()});
  launcher.set_scratch_limit(scratch_bytes);
  if (scratch_bytes > 0) launcher.set_workspace(arena.allocate(scratch_bytes));
  // The plans of one problem share its operands and its reference, which take most of the time.
  for (const CheckCase& first : cases) {
    if (&*std::ranges::find(cases, first.problem, &CheckCase::problem) != &first) continue;
    std::optional<Trial> trial;
    for (const auto& [problem, planned] : cases) {
      if (problem != first.problem) continue;
      const Executable executable = launcher.load(std::get<Plan>(planned));
      if (!trial) trial.emplace(launcher, problem, &arena);
      const Verdict verdict = trial->check_beyond_doubt(executable);
      if (verdict.correct) continue;
      return fmt::format("the result was wrong, by {:.2g} times a typical element", verdict.error);
    }
  }
  return std::string(kPassed);
}

/// Names the plan's binaries, in whatever number and order it launches them.
std::string kernels_of(const Plan& plan, const Device& device) {
  std::set<std::string> keys;
  for (const Launch& launch : plan.launches) keys.insert(device.key_of(spec_of(launch)));
  std::string all;
  for (const std::string& key : keys) all += key;
  return all;
}

}  // namespace

std::vector<CheckCase> check_cases(const Problem& problem, const Config& config, const Plan& plan,
                                   Target target) {
  std::vector<KernelSpec> own;
  std::ranges::transform(plan.launches, std::back_inserter(own), spec_of);
  const auto is_own = [&](const Launch& launch) {
    return std::ranges::count(own, spec_of(launch)) > 0;
  };
  std::vector<CheckCase> cases;
  const auto add = [&](const Problem& small) {
    Planned planned = impl::plan(small, config, target);
    const auto* accepted = std::get_if<Plan>(&planned);
    if (accepted == nullptr || !std::ranges::all_of(accepted->launches, is_own)) return false;
    const auto is_same = [&](const CheckCase& other) {
      return other.problem == small && std::get<Plan>(other.planned).launches == accepted->launches;
    };
    if (std::ranges::none_of(cases, is_same)) cases.push_back({small, std::move(planned)});
    return true;
  };
  const bool has_stream_k = std::ranges::any_of(plan.launches, &Launch::takes_flags);
  for (const auto& [splits, stream_k] : {std::pair{1, false}, {3, false}, {1, true}}) {
    if (stream_k && !has_stream_k) continue;
    target.forced_k_splits = splits;
    target.forces_stream_k = stream_k;
    for (const Edges edges : {Edges::same, Edges::just_past, Edges::just_short}) {
      if (!add(miniature_of(problem, edges, false))) add(miniature_of(problem, edges, true));
    }
  }
  if (!cases.empty()) return cases;
  target.forced_k_splits = 0;
  target.forces_stream_k = false;
  return {{miniature_of(problem), impl::plan(miniature_of(problem), config, target)}};
}

void require_self_checks(const std::shared_ptr<Device>& device, const Plan& plan) {
  for (const SelfCheck& check : self_checks_for(plan, device->info())) {
    const Planned planned = impl::plan(check.problem, check.config, {device->info()});
    const auto* accepted = std::get_if<Plan>(&planned);
    const std::string question =
        fmt::format("{}\n{}", check.feature, accepted ? kernels_of(*accepted, *device) : "");
    const std::string verdict = device->verdict(question, [&]() -> CheckResult {
      try {
        return {run(device, {{check.problem, planned}})};
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::build_failed) throw;
        // A compiler also fails when the disk is full.
        return {.verdict = error.what(), .binds_other_processes = false};
      }
    });
    log::debug("self-check of {}: {}", check.feature, verdict);
    if (verdict != kPassed) {
      fail(ErrorKind::unsupported, "it needs {}, whose self-check failed: {}", check.feature,
           verdict);
    }
  }
}

std::optional<std::string> fault_of(const std::shared_ptr<Device>& device, const Target& target,
                                    const Problem& problem, const Config& config,
                                    const Plan& plan) {
  const Problem small = miniature_of(problem);
  // A tiny problem meets only a kernel's edges, so it does not vouch for a large one.
  constexpr double kTinyBytes = 64 * kKiB;
  // One binary may serve several structures, each by a path of its own.
  std::string structures;
  for (const Operand& operand : small.operands) {
    if (operand.is_array()) structures += std::to_string(static_cast<int>(operand.structure));
  }
  const std::string question =
      fmt::format("all stores\n{}\n{}\n{}\n{}", structures, bytes_of(small) < kTinyBytes,
                  to_string(config), kernels_of(plan, *device));
  const std::string verdict = device->verdict(question, [&] {
    std::string found = run(device, check_cases(problem, config, plan, target));
    if (found == kPassed) {
      log::debug("checked {}: passed", to_string(config));
    } else {
      log::warn("{} miscompiles {}, which will not be used: {}", target.device.strings.name,
                to_string(config), found);
    }
    return CheckResult{std::move(found)};
  });
  return verdict != kPassed ? std::optional(verdict) : std::nullopt;
}

}  // namespace temper::impl
