#include "compat/blas/transfer.hpp"

#include <algorithm>
#include <atomic>

#include "compat/blas/settings.hpp"

namespace temper::system_blas {
namespace {

/// At some 5 GB/s each, these outrun PCIe 5.
constexpr int64_t kMostThreads = 12;

// A chunk must take longer than waking a thread, and should stay in the cache between its copies.
constexpr int64_t kSmallestChunk = int64_t{512} << 10;
constexpr int64_t kLargestChunk = int64_t{4} << 20;
constexpr int64_t kPage = 4096;

}  // namespace

void Transfer::send(Queue& queue, const PackedOperands& packed, Buffer& buffer) {
  for_each_chunk(queue, packed.inputs(), [&](int64_t start, std::span<std::byte> staging) {
    packed.gather(start, staging);
    buffer.write(queue, staging, start);
  });
}

void Transfer::fetch(Queue& queue, const PackedOperands& packed, const Buffer& buffer) {
  std::atomic<bool> has_spoilt_input = false;
  try {
    for_each_chunk(queue, packed.outputs(), [&](int64_t start, std::span<std::byte> staging) {
      buffer.read(queue, staging, start);
      // What the call only writes, the host BLAS can write again.
      if (start < packed.inputs().end) has_spoilt_input = true;
      packed.scatter(start, staging);
    });
  } catch (const std::exception& error) {
    if (has_spoilt_input) throw OutputSpoilt(error.what());
    throw;
  }
}

void Transfer::for_each_chunk(const Queue& queue, PackedOperands::Range range, const Move& move) {
  const int64_t bytes = range.end - range.start;
  if (bytes == 0) return;
  const int64_t threads =
      std::min({ceil_div(bytes, kSmallestChunk), settings().cores, kMostThreads});
  const int64_t chunk = std::min(round_up(ceil_div(bytes, threads), kPage), kLargestChunk);
  while (std::ssize(staging_) < threads) staging_.emplace_back(queue, kLargestChunk);

  std::atomic<int64_t> next = range.start;
  threads_.run(threads, [&](size_t member) {
    const std::span<std::byte> staging = staging_[member].bytes();
    for (int64_t start = next.fetch_add(chunk); start < range.end; start = next.fetch_add(chunk)) {
      move(start, staging.first(std::min(chunk, range.end - start)));
    }
  });
}

}  // namespace temper::system_blas
