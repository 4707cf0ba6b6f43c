#include "launch/launcher.hpp"

#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "launch/arguments.hpp"
#include "launch/formula_code.hpp"
#include "os/log.hpp"

namespace temper::impl {
namespace {

/// Scratch is allocated all at once, and a caller who lifts the limit does not mean all memory.
constexpr int64_t kLargestScratch = 1024 * kMiB;
constexpr int64_t kTableBytes = Launcher::kMatricesPerTable * kMostOperands * sizeof(int64_t);

}  // namespace

KernelSpec spec_of(const Launch& launch) {
  KernelSpec spec = launch.kernel;
  spec.arguments = declare_arguments(launch);
  spec.formulas = print_formulas(launch);
  return spec;
}

Launcher::Launcher(DeviceStream stream)
    : device_(std::move(stream.device)),
      target_{.device = device_->info()},
      stream_(std::move(stream.stream)) {
  set_scratch_limit(kDefaultScratchLimit);
}

void Launcher::set_scratch_limit(int64_t bytes) {
  if (bytes < 0) reject("the scratch limit is {}; it cannot be negative", bytes);
  const int64_t limit =
      std::min({bytes, kLargestScratch, target_.device.limits.max_allocation_bytes});
  // Drivers keep the memory until the work that uses it is done.
  if (std::exchange(target_.scratch_limit, limit) != limit) scratch_.reset();
}

Memory Launcher::scratch() {
  // All at once, because freeing a smaller block would make CUDA wait for the device.
  if (!scratch_ && target_.scratch_limit > 0) scratch_.emplace(device_, target_.scratch_limit);
  return scratch_ ? scratch_->memory() : Memory{};
}

void Launcher::allocate_flags() {
  if (flags_) return;
  const std::vector<std::byte> zeros(kFlagCount * sizeof(uint32_t));
  Buffer flags(device_, std::ssize(zeros));
  stream_->upload(flags.memory(), zeros);
  flags_ = std::move(flags);
}

Executable Launcher::prepare(const Problem& problem, const Config& config) {
  Planned planned = plan(problem, config, target_);
  if (const auto* refusal = std::get_if<Refusal>(&planned)) {
    fail(ErrorKind::unsupported, "{} is refused: {}", to_string(config), refusal->reason);
  }
  return load(std::get<Plan>(std::move(planned)));
}

Executable Launcher::load(Plan plan) {
  Executable executable = {.plan = std::move(plan)};
  for (const Launch& launch : executable.plan.launches) {
    executable.kernels.push_back(&device_->kernel(spec_of(launch)));
    executable.fixed_words.push_back(fixed_words(launch));
    for (const BufferArgument& buffer : launch.buffers) {
      if ((buffer.by_offsets || buffer.operand.source == Source::host_per_matrix) &&
          std::ranges::count(executable.in_table, buffer.slot, &BufferArgument::slot) == 0) {
        executable.in_table.push_back(buffer);
      }
    }
  }
  if (executable.plan.scratch_bytes > 0) scratch();
  if (std::ranges::any_of(executable.plan.launches, &Launch::takes_flags)) allocate_flags();
  return executable;
}

void Launcher::launch(const Executable& executable, const Arguments& arguments) {
  const Plan& plan = executable.plan;
  if (plan.scratch_bytes > target_.scratch_limit) {
    reject("the plan was made for another queue, or under another scratch limit");
  }
  QueueMemory own = {.scratch = plan.scratch_bytes > 0 ? scratch().handle : nullptr,
                     .flags = flags_ ? flags_->memory().handle : nullptr};
  if (!executable.in_table.empty())
    own.table = upload_table(executable, arguments, own.table_starts);

  KernelArguments packed;
  for (size_t i = 0; i < plan.launches.size(); ++i) {
    const Launch& launch = plan.launches[i];
    log::debug("launching {}: {} groups of {}", launch.kernel.name, launch.groups,
               launch.kernel.group_size);
    pack_arguments(launch, executable.fixed_words[i], arguments, own, packed);
    for (int64_t repeat = 0; repeat < launch.repeats; ++repeat) {
      if (repeat > 0) packed.words[0] = repeat;
      if (launch.groups_at_once == 0) {
        stream_->launch(*executable.kernels[i], launch.groups, packed);
      } else {
        launch_in_parts(launch, *executable.kernels[i], packed);
      }
    }
  }
}

void Launcher::launch_in_parts(const Launch& launch, const Kernel& kernel,
                               KernelArguments& packed) {
  int64_t& first_group = packed.words[launch.sizes.value_count() - 1];
  for (first_group = 0; first_group < launch.groups; first_group += launch.groups_at_once) {
    stream_->launch(kernel, std::min(launch.groups_at_once, launch.groups - first_group), packed);
    stream_->submit();
  }
}

void* Launcher::upload_table(const Executable& executable, const Arguments& arguments,
                             std::span<int64_t> starts) {
  int64_t end = 0;
  for (const BufferArgument& buffer : executable.in_table) {
    const Argument& argument = arguments[buffer.slot];
    const int64_t bytes = size_of(buffer.by_offsets ? DType::i64 : buffer.operand.type);
    starts[buffer.slot] = round_up(end, kMaxAlignment);
    end = starts[buffer.slot] + buffer.operand.batch * bytes;
    table_bytes_.resize(end);
    for (int64_t matrix = 0; matrix < buffer.operand.batch; ++matrix) {
      std::byte* entry = &table_bytes_[starts[buffer.slot] + matrix * bytes];
      if (buffer.by_offsets) {
        const int64_t offset = argument.empty() ? 0 : offset_of_matrix(argument, matrix);
        std::memcpy(entry, &offset, sizeof offset);
      } else {
        store_element(buffer.operand.type, argument.per_matrix[matrix], entry);
      }
    }
  }
  if (end > kTableBytes) fail(ErrorKind::unsupported, "the batch's table needs {} bytes", end);
  if (!table_) table_.emplace(device_, kTableBytes);
  stream_->upload(table_->memory(), table_bytes_);
  return table_->memory().handle;
}

}  // namespace temper::impl
