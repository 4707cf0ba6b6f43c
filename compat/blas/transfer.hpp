#pragma once

#include <functional>
#include <stdexcept>
#include <vector>

#include "compat/blas/packed_operands.hpp"
#include "compat/blas/thread_pool.hpp"

namespace temper::system_blas {

/// The device failed after part of an operand that is both read and written was overwritten, so the
/// call cannot be made again.
class OutputSpoilt : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Moves packed operands between the caller's memory and a device, through page-locked memory.
///
/// One core cannot keep a bus busy, so several threads each take chunks through a block of their
/// own. Every copy is a blocking one: while a thread waits for the bus, the others fill their
/// blocks.
class Transfer {
 public:
  // Both run in order with the queue's work, and return when the copy is done.
  void send(Queue& queue, const PackedOperands& packed, Buffer& buffer);
  void fetch(Queue& queue, const PackedOperands& packed, const Buffer& buffer);

 private:
  using Move = std::function<void(int64_t start, std::span<std::byte> staging)>;

  void for_each_chunk(const Queue& queue, PackedOperands::Range range, const Move& move);

  std::vector<HostBuffer> staging_;
  ThreadPool threads_;
};

}  // namespace temper::system_blas
