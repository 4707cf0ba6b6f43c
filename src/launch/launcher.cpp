#include "launch/launcher.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "core/error.hpp"
#include "launch/arguments.hpp"
#include "launch/formula_code.hpp"
#include "os/log.hpp"

namespace temper::impl {
namespace {

/// Scratch is allocated all at once, and a caller who lifts the limit does not mean all memory.
constexpr int64_t kLargestScratch = 1024 * kMiB;
constexpr int64_t kTableBytes = Launcher::kMatricesPerTable * kMostOperands * sizeof(int64_t);
constexpr int64_t kWorkspaceAlignment = 128;
constexpr size_t kMostLanes = 32;

/// A graph names kernels for as long as it lives. And unloading them takes a wait for the whole
/// context, which would spoil any capture that is then under way.
void keep_for_ever(const std::shared_ptr<Device>& device) {
  static auto& mutex = *new std::mutex;
  static auto& devices = *new std::set<std::shared_ptr<Device>>;
  const std::lock_guard lock(mutex);
  devices.insert(device);
}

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
  lanes_.push_back({stream_->identity(), {device_, WorkMemory::Owner::stream}});
  set_scratch_limit(kDefaultScratchLimit);
}

void Launcher::set_scratch_limit(int64_t bytes) {
  if (bytes < 0) reject("the scratch limit is {}; it cannot be negative", bytes);
  const int64_t limit =
      std::min({bytes, kLargestScratch, target_.device.limits.max_allocation_bytes});
  if (std::exchange(own_scratch_limit_, limit) != limit) {
    // Drivers keep the memory until the work that uses it is done.
    for (Lane& lane : lanes_) lane.memory.free_scratch();
  }
  set_workspace(workspace_);
}

void Launcher::set_workspace(const Memory& workspace) {
  if (workspace.bytes < 0) reject("a workspace cannot have {} bytes", workspace.bytes);
  if (workspace.start % kWorkspaceAlignment != 0 || workspace.alignment < kMaxAlignment) {
    reject("the workspace must start at a multiple of {} bytes", kWorkspaceAlignment);
  }
  workspace_ = workspace;
  target_.scratch_limit =
      std::min(own_scratch_limit_, workspace.handle != nullptr ? workspace.bytes : INT64_MAX);
}

void Launcher::set_stream(void* native) {
  stream_->redirect(native);
  const uintptr_t stream = stream_->identity();
  if (lanes_.front().stream == stream) return;
  set_workspace({});
  if (const auto lane = std::ranges::find(lanes_, stream, &Lane::stream); lane != lanes_.end()) {
    return lanes_.splice(lanes_.begin(), lanes_, lane);
  }
  lanes_.push_front({stream, {device_, WorkMemory::Owner::stream}});
  if (lanes_.size() > kMostLanes) lanes_.pop_back();
}

WorkMemory& Launcher::work_memory() {
  Lane& lane = lanes_.front();
  const uint64_t capture = stream_->capture();
  if (capture == 0) return lane.memory;
  std::shared_ptr<WorkMemory> memory = lane.capture == capture ? lane.of_graph.lock() : nullptr;
  if (!memory) {
    keep_for_ever(device_);
    memory = std::make_shared<WorkMemory>(device_, WorkMemory::Owner::graph);
    stream_->keep_with_graph(memory);
    lane.capture = capture;
    lane.of_graph = memory;
  }
  return *memory;
}

Memory Launcher::scratch(WorkMemory& own, int64_t bytes) {
  Memory memory =
      workspace_.handle != nullptr ? workspace_ : own.scratch(bytes, own_scratch_limit_);
  memory.bytes = bytes;
  return memory;
}

std::shared_ptr<Buffer> Launcher::temporary(int64_t bytes) {
  auto buffer = std::make_shared<Buffer>(device_, bytes);
  if (stream_->capture() != 0) stream_->keep_with_graph(buffer);
  return buffer;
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
  executable.takes_flags = std::ranges::any_of(executable.plan.launches, &Launch::takes_flags);
  reserve(executable);
  return executable;
}

void Launcher::reserve(const Executable& executable) {
  if (executable.plan.scratch_bytes > 0) scratch(work_memory(), executable.plan.scratch_bytes);
  if (executable.takes_flags) work_memory().flags();
}

void Launcher::launch(const Executable& executable, const Arguments& arguments) {
  const Plan& plan = executable.plan;
  if (plan.scratch_bytes > target_.scratch_limit) {
    reject("the plan was made for another queue, or under another scratch limit");
  }
  WorkMemory& memory = work_memory();
  QueueMemory own = {
      .scratch = plan.scratch_bytes > 0 ? scratch(memory, plan.scratch_bytes).handle : nullptr,
      .flags = executable.takes_flags ? memory.flags() : nullptr};
  lay_out_table(executable, arguments, own.table_starts);
  if (!table_bytes_.empty()) own.table = memory.table(*stream_, table_bytes_, kTableBytes);

  KernelArguments packed;
  for (size_t i = 0; i < plan.launches.size(); ++i) {
    const Launch& launch = plan.launches[i];
    log::debug("launching {}: {} groups of {}", launch.kernel.name, launch.groups,
               launch.kernel.group_size);
    pack_arguments(launch, executable.fixed_words[i], arguments, own, packed);
    for (int64_t repeat = 0; repeat < launch.repeats; ++repeat) {
      if (repeat > 0) packed.words[0] = repeat;
      if (launch.groups_at_once == 0) {
        enqueue(*executable.kernels[i], launch.groups, packed);
      } else {
        launch_in_parts(launch, *executable.kernels[i], packed);
      }
    }
  }
}

void Launcher::enqueue(const Kernel& kernel, int64_t groups, const KernelArguments& packed) {
  stream_->launch(kernel, groups, packed);
  ++launch_count_;
}

void Launcher::launch_in_parts(const Launch& launch, const Kernel& kernel,
                               KernelArguments& packed) {
  int64_t& first_group = packed.words[launch.sizes.value_count() - 1];
  for (first_group = 0; first_group < launch.groups; first_group += launch.groups_at_once) {
    enqueue(kernel, std::min(launch.groups_at_once, launch.groups - first_group), packed);
    stream_->submit();
  }
}

void Launcher::lay_out_table(const Executable& executable, const Arguments& arguments,
                             std::span<int64_t> starts) {
  table_bytes_.clear();
  int64_t end = 0;
  for (const BufferArgument& buffer : executable.in_table) {
    const Argument& argument = arguments[buffer.slot];
    if (argument.by_pointers) continue;
    const int64_t bytes = size_of(buffer.by_offsets ? DType::i64 : buffer.operand.type);
    starts[buffer.slot] = round_up(end, kMaxAlignment);
    end = starts[buffer.slot] + buffer.operand.batch * bytes;
    table_bytes_.resize(end);
    for (int64_t matrix = 0; matrix < buffer.operand.batch; ++matrix) {
      std::byte* entry = &table_bytes_[starts[buffer.slot] + matrix * bytes];
      if (buffer.by_offsets) {
        const int64_t offset =
            argument.empty() ? 0 : offset_of_matrix(argument, matrix) * size_of(argument.type);
        std::memcpy(entry, &offset, sizeof offset);
      } else {
        store_element(buffer.operand.type, argument.per_matrix[matrix], entry);
      }
    }
  }
  if (end > kTableBytes) fail(ErrorKind::unsupported, "the batch's table needs {} bytes", end);
}

}  // namespace temper::impl
