#include "dispatch/queue.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/log.hpp"
#include "device/discovery.hpp"
#include "dispatch/choose.hpp"
#include "dispatch/race.hpp"
#include "dispatch/self_check.hpp"
#include "os/large_stack.hpp"

namespace temper::impl {
namespace {

/// Keeps memory flat in a program whose sizes never repeat.
constexpr size_t kMostCachedPlans = 4096;

/// Scratch is allocated all at once, and a caller who lifts the limit does not mean all memory.
constexpr int64_t kLargestScratch = 1024 * kMiB;

KernelArguments arguments_for(const Launch& launch, KernelArguments arguments) {
  arguments.sizes = launch.sizes;
  arguments.tensor_maps = launch.tensor_maps;
  if (launch.rebinding.swaps_inputs) {
    std::swap(arguments.memory[0], arguments.memory[1]);
    std::swap(arguments.call.a_offset, arguments.call.b_offset);
  }
  arguments.call.a_offset += launch.rebinding.a_shift;
  arguments.call.c_offset += launch.rebinding.c_shift;
  return arguments;
}

}  // namespace

Queue::Queue(std::string_view device_selector) : Queue(open_device(device_selector)) {}

Queue::Queue(const std::shared_ptr<Device>& device, std::shared_ptr<Database> database)
    : Queue(DeviceStream{device, device->create_stream()}, std::move(database)) {}

Queue::Queue(DeviceStream stream, std::shared_ptr<Database> database)
    : device_(std::move(stream.device)),
      database_(std::move(database)),
      target_{.device = device_->info()},
      stream_(std::move(stream.stream)) {
  set_scratch_limit(kDefaultScratchLimit);
}

void Queue::set_scratch_limit(int64_t bytes) {
  if (bytes < 0) reject("the scratch limit is {}; it cannot be negative", bytes);
  const int64_t limit =
      std::min({bytes, kLargestScratch, target_.device.limits.max_allocation_bytes});
  if (limit == target_.scratch_limit) return;
  target_.scratch_limit = limit;
  executables_.clear();
  scratch_.reset();  // Drivers keep the memory until the work that uses it is done.
}

void Queue::forget_stale_plans() {
  if (const uint64_t generation = database_->generation(); generation != database_generation_) {
    executables_.clear();
    database_generation_ = generation;
  }
}

const Executable& Queue::executable_for(const Problem& problem) {
  forget_stale_plans();
  if (const auto found = executables_.find(problem); found != executables_.end()) {
    Chosen& chosen = found->second;
    if (chosen.uses_until_retry == 1) {
      retry(problem, chosen);
    } else if (chosen.uses_until_retry > 1) {
      --chosen.uses_until_retry;
    }
    return chosen.executable;
  }

  if (races_are_on()) {
    race_if_new(problem, *this);
    forget_stale_plans();
  }
  Chosen chosen = choose_for(problem);
  if (executables_.size() >= kMostCachedPlans) executables_.clear();
  return (executables_[problem] = std::move(chosen)).executable;
}

Queue::Chosen Queue::choose_for(const Problem& problem) {
  Chosen chosen;
  Choice choice;
  run_on_large_stack([&] {
    choice = choose(problem, target_, *database_, [&](const Config& config, const Plan& plan) {
      chosen.executable = load_checked(problem, config, plan);
    });
  });
  if (std::ranges::any_of(choice.refused, may_pass, &RefusedCandidate::kind)) {
    chosen.uses_until_retry = 1;
  }
  return chosen;
}

void Queue::retry(const Problem& problem, Chosen& stopgap) {
  // The failure may also last, so retries grow rare.
  stopgap.uses_until_retry = stopgap.uses_between_retries *= 8;
  try {
    Chosen chosen = choose_for(problem);
    if (chosen.uses_until_retry == 0) stopgap = std::move(chosen);
  } catch (const Error& error) {
    log::debug("the stopgap stays: {}", error.what());
  }
}

Executable Queue::prepare(const Problem& problem, const Config& config) {
  Planned planned = plan(problem, config, target_);
  if (const auto* refusal = std::get_if<Refusal>(&planned)) {
    fail(ErrorKind::unsupported, "{} is refused: {}", to_string(config), refusal->reason);
  }
  return load(std::get<Plan>(std::move(planned)), accumulator_of(problem.a.type));
}

Executable Queue::load(Plan plan, DType scalar_type) {
  Executable executable = {.plan = std::move(plan), .scalar_type = scalar_type};
  for (const Launch& launch : executable.plan.launches) {
    executable.kernels.push_back(&device_->kernel(launch.kernel));
  }
  if (executable.plan.scratch_bytes > 0) scratch();
  return executable;
}

Executable Queue::load_checked(const Problem& problem, const Config& config, const Plan& plan) {
  require_self_checks(device_, plan);
  Executable executable = load(plan, accumulator_of(problem.a.type));
  if (const auto fault = fault_of(device_, target_, problem, config, plan)) {
    fail(ErrorKind::build_failed, "it failed its check: {}", *fault);
  }
  return executable;
}

Memory Queue::scratch() {
  // All at once, because freeing a smaller block would make CUDA wait for the device.
  if (!scratch_ && target_.scratch_limit > 0) scratch_.emplace(device_, target_.scratch_limit);
  return scratch_ ? scratch_->memory() : Memory{};
}

void Queue::launch(const Executable& executable, const Bindings& bindings) {
  if (executable.plan.scratch_bytes > scratch_bytes()) {
    reject("the plan was made for another queue, or under another scratch limit");
  }
  KernelArguments arguments = {
      .call = {.a_offset = bindings.a.offset,
               .b_offset = bindings.b.offset,
               .c_offset = bindings.c.offset,
               .alpha_offset = bindings.alpha.address.offset,
               .alpha_stride = bindings.alpha.stride,
               .beta_offset = bindings.beta.address.offset,
               .beta_stride = bindings.beta.stride},
      .memory = {bindings.a.memory, bindings.b.memory, bindings.c.memory,
                 bindings.alpha.address.memory, bindings.beta.address.memory,
                 bindings.batch_offsets,
                 executable.plan.scratch_bytes > 0 ? scratch_->memory().handle : nullptr}};
  store_element(executable.scalar_type, bindings.alpha.value, arguments.call.alpha.data());
  store_element(executable.scalar_type, bindings.beta.value, arguments.call.beta.data());

  for (size_t i = 0; i < executable.kernels.size(); ++i) {
    const Launch& launch = executable.plan.launches[i];
    log::debug("launching {}: {} groups of {}", launch.kernel.name, launch.groups,
               launch.kernel.group_size);
    KernelArguments own = arguments_for(launch, arguments);
    if (launch.repeats > 1) own.sizes = repeated_sizes_ = launch.sizes;
    for (int64_t repeat = 0; repeat < launch.repeats; ++repeat) {
      if (launch.repeats > 1) repeated_sizes_.back() = repeat;
      stream_->launch(*executable.kernels[i], launch.groups, own);
    }
  }
}

void* Queue::upload_table(int table, std::span<const std::byte> bytes) {
  std::optional<Buffer>& buffer = tables_.at(table);
  if (!buffer) buffer.emplace(device_, kTableBytes);
  stream_->upload(buffer->memory(), bytes);
  return buffer->memory().handle;
}

}  // namespace temper::impl
