#include "compat/blas/preload/transposition.hpp"

#include <bit>
#include <mutex>
#include <system_error>

#include "compat/blas/packed_operands.hpp"
#include "compat/blas/settings.hpp"
#include "compat/blas/thread_pool.hpp"
#include "compat/common/report.hpp"

namespace temper::system_blas {
namespace {

/// A few calls would not repay waking the threads.
constexpr int64_t kLinesAlone = 16;
constexpr int64_t kLeastStrideBytes = 2048;
constexpr int64_t kLeastShare = 256, kMostThreads = 16;
constexpr std::chrono::microseconds kPatience(200);

struct Line {
  std::byte* data;
  int64_t step;
};

struct Transposition {
  std::mutex mutex;
  const std::byte* next_line = nullptr;  ///< Of the side whose elements lie far apart.
  int64_t lines = 0;
  ThreadPool threads{kPatience};
};

}  // namespace

bool copy_line_of_transposition(const Entry& entry, const TemperArguments& arguments) {
  const auto integer = [&](size_t word) -> int64_t {
    return entry.has_wide_integers ? *std::bit_cast<const int64_t*>(arguments.words[word])
                                   : *std::bit_cast<const int32_t*>(arguments.words[word]);
  };
  const int64_t count = integer(0), size = size_of(entry.type);
  if (count < kTemperLeastSharedCopy || settings().offload == Offload::never) return false;
  const Line from = {std::bit_cast<std::byte*>(arguments.words[1]), integer(2)};
  const Line to = {std::bit_cast<std::byte*>(arguments.words[3]), integer(4)};
  const auto [dense, spaced] = std::minmax(
      from, to, [](const Line& one, const Line& other) { return one.step < other.step; });
  const int64_t threads = std::min({count / kLeastShare, settings().cores, kMostThreads});
  if (dense.step != 1 || spaced.step < kLeastStrideBytes / size || threads == 1) return false;
  // Where the two overlap, the order of the elements matters.
  if (dense.data + count * size > spaced.data &&
      spaced.data + ((count - 1) * spaced.step + 1) * size > dense.data) {
    return false;
  }

  static auto& shared = *new Transposition;
  const std::unique_lock lock(shared.mutex, std::try_to_lock);
  if (!lock) return false;
  shared.lines = spaced.data == shared.next_line ? shared.lines + 1 : 1;
  shared.next_line = spaced.data + size;
  if (shared.lines <= kLinesAlone) return false;
  const auto copy_share = [&](size_t member) {
    const int64_t first = count * static_cast<int64_t>(member) / threads;
    const int64_t end = count * static_cast<int64_t>(member + 1) / threads;
    copy_elements(entry.type, to.data + first * to.step * size, to.step,
                  from.data + first * from.step * size, from.step, end - first);
  };
  try {
    shared.threads.run(threads, std::cref(copy_share));
  } catch (const std::system_error&) {
    return false;  // The system has no more threads.
  }
  compat::count_call(entry.name, "threads");
  return true;
}

}  // namespace temper::system_blas
