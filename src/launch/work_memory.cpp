#include "launch/work_memory.hpp"

#include <algorithm>

#include "families/plan.hpp"

namespace temper::impl {

Memory WorkMemory::scratch(int64_t bytes, int64_t limit) {
  if (scratch_bytes() < bytes) {
    // A stream's is allocated all at once, because freeing a smaller block would make CUDA wait for
    // the device. But a program may keep hundreds of graphs.
    const int64_t size =
        owner_ == Owner::stream ? limit : std::min(std::max(bytes, 2 * scratch_bytes()), limit);
    retire(scratch_);
    scratch_.emplace(device_, size);
  }
  return scratch_ ? scratch_->memory() : Memory{};
}

void* WorkMemory::flags() {
  if (!flags_) {
    const std::vector<std::byte> zeros(kFlagCount * sizeof(uint32_t));
    Buffer flags(device_, std::ssize(zeros));
    fill_at_once(flags, zeros);
    flags_ = std::move(flags);
  }
  return flags_->memory().handle;
}

void* WorkMemory::table(Stream& stream, std::span<const std::byte> bytes, int64_t most_bytes) {
  if (owner_ == Owner::graph) retire(table_);
  if (!table_) table_.emplace(device_, owner_ == Owner::graph ? std::ssize(bytes) : most_bytes);
  if (owner_ == Owner::graph) {
    fill_at_once(*table_, bytes);
  } else {
    stream.upload(table_->memory(), bytes);
  }
  return table_->memory().handle;
}

void WorkMemory::fill_at_once(const Buffer& buffer, std::span<const std::byte> bytes) const {
  device_->create_stream()->write(buffer.memory(), 0, bytes);
}

void WorkMemory::retire(std::optional<Buffer>& buffer) {
  if (buffer && owner_ == Owner::graph) retired_.push_back(std::move(*buffer));
  buffer.reset();
}

}  // namespace temper::impl
