#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "device/device.hpp"
#include "families/family.hpp"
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
  int64_t scratch_bytes() const { return scratch_ ? scratch_->memory().bytes : 0; }

  /// All of it, as large as the limit.
  Memory scratch();

  /// The problem with one given config. A refusal fails with ErrorKind::unsupported.
  Executable prepare(const Problem& problem, const Config& config);

  Executable load(Plan plan);

  void launch(const Executable& executable, const Arguments& arguments);

 private:
  void allocate_flags();
  void launch_in_parts(const Launch& launch, const Kernel& kernel, KernelArguments& packed);

  /// Enqueues a copy of the call's offsets and per-matrix scalars, and says where each starts.
  void* upload_table(const Executable& executable, const Arguments& arguments,
                     std::span<int64_t> starts);

  std::shared_ptr<Device> device_;
  Target target_;
  std::optional<Buffer> scratch_;
  std::optional<Buffer> flags_;
  std::optional<Buffer> table_;
  std::vector<std::byte> table_bytes_;  ///< Kept, so that a warm call need not allocate.
  std::unique_ptr<Stream> stream_;
};

}  // namespace temper::impl
