#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <vector>

#include "device/device.hpp"
#include "families/family.hpp"
#include "launch/work_memory.hpp"
#include "problems/call.hpp"

namespace temper::impl {

/// The launch's kernel, with the code that is generated for its arguments and formulas.
KernelSpec spec_of(const Launch& launch);

/// A plan with its kernels loaded.
struct Executable {
  Plan plan;
  // One of each for each launch.
  std::vector<const Kernel*> kernels;
  std::vector<std::vector<int64_t>> fixed_words;
  std::vector<BufferArgument> in_table;  ///< One for each operand that has a part of the table.
  bool takes_flags = false;
};

/// A stream, with the memory that kernels need besides their operands. It runs the plans that it is
/// given, and chooses none.
class Launcher {
 public:
  /// As many matrices as a table of offsets and scalars may describe.
  static constexpr int64_t kMatricesPerTable = 16384;

  explicit Launcher(DeviceStream stream);

  const std::shared_ptr<Device>& device() const { return device_; }
  Stream& stream() const { return *stream_; }
  const Target& target() const { return target_; }

  /// Plans that need more scratch memory than this are refused from now on.
  void set_scratch_limit(int64_t bytes);
  int64_t scratch_bytes() const { return lanes_.front().memory.scratch_bytes(); }

  /// The caller's memory serves as scratch, and lowers the limit to its size. One without a handle
  /// brings back the launcher's own.
  void set_workspace(const Memory& workspace);

  /// Work on the new stream may run beside that on the old, so each has memory of its own.
  void set_stream(void* native);

  /// All of it, as large as the limit.
  Memory scratch() { return scratch(work_memory(), target_.scratch_limit); }

  /// Memory for one call. A graph that captures the call keeps it.
  std::shared_ptr<Buffer> temporary(int64_t bytes);

  /// The problem with one given config. A refusal fails with ErrorKind::unsupported.
  Executable prepare(const Problem& problem, const Config& config);

  Executable load(Plan plan);

  /// Allocates what `launch` would, so that a lack of memory shows before anything is enqueued.
  void reserve(const Executable& executable);

  void launch(const Executable& executable, const Arguments& arguments);
  int64_t launch_count() const { return launch_count_; }

 private:
  /// The memory that goes with one stream.
  struct Lane {
    uintptr_t stream;
    WorkMemory memory;
    uint64_t capture = 0;
    std::weak_ptr<WorkMemory> of_graph;  ///< Of that capture, whose graph owns it.
  };

  /// For what is enqueued now.
  WorkMemory& work_memory();
  Memory scratch(WorkMemory& own, int64_t bytes);
  void enqueue(const Kernel& kernel, int64_t groups, const KernelArguments& packed);
  void launch_in_parts(const Launch& launch, const Kernel& kernel, KernelArguments& packed);

  /// Puts the call's offsets and per-matrix scalars in table_bytes_, and says where each starts.
  void lay_out_table(const Executable& executable, const Arguments& arguments,
                     std::span<int64_t> starts);

  std::shared_ptr<Device> device_;
  Target target_;
  int64_t own_scratch_limit_ = 0;
  Memory workspace_;
  std::list<Lane> lanes_;               ///< The present stream's first.
  std::vector<std::byte> table_bytes_;  ///< Kept, so that a warm call need not allocate.
  std::atomic<int64_t> launch_count_ = 0;
  std::unique_ptr<Stream> stream_;
};

}  // namespace temper::impl
