#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "device/device.hpp"

namespace temper::impl {

/// What the kernels of one stream need besides their operands. They run in order, so they can share
/// it. Each part is allocated when it is first asked for.
class WorkMemory {
 public:
  /// A graph may replay at any time, so the calls that are captured in it have memory of their own.
  enum class Owner { stream, graph };

  WorkMemory(std::shared_ptr<Device> device, Owner owner)
      : device_(std::move(device)), owner_(owner) {}

  /// At least `bytes`, and at most `limit`.
  Memory scratch(int64_t bytes, int64_t limit);
  int64_t scratch_bytes() const { return scratch_ ? scratch_->memory().bytes : 0; }
  void free_scratch() { scratch_.reset(); }

  /// kFlagCount words that are 0 between kernels.
  void* flags();

  /// Where the kernels that are enqueued next find these bytes.
  void* table(Stream& stream, std::span<const std::byte> bytes, int64_t most_bytes);

 private:
  /// Apart from the stream, whose work may be held up or go into a graph.
  void fill_at_once(const Buffer& buffer, std::span<const std::byte> bytes) const;

  /// Makes way for another buffer in its place.
  void retire(std::optional<Buffer>& buffer);

  std::shared_ptr<Device> device_;
  Owner owner_;
  std::optional<Buffer> scratch_, flags_, table_;
  std::vector<Buffer> retired_;  ///< A graph's earlier calls still use these.
};

}  // namespace temper::impl
