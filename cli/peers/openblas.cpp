#include <array>
#include <chrono>
#include <ctime>
#include <thread>

#include "cli/peers/peer.hpp"
#include "core/error.hpp"
#include "device/shared_library.hpp"

namespace temper::impl::cli {
namespace {

/// From cblas.h. Complex scalars go by address.
template <typename Value>
using Gemm = void(int layout, int trans_a, int trans_b, int m, int n, int k, Value alpha,
                  const void* a, int lda, const void* b, int ldb, Value beta, void* c, int ldc);

/// OpenBLAS's threads spin for a while after a call, and would slow whoever is timed next.
void wait_until_threads_sleep() {
  constexpr std::chrono::milliseconds kNap(10);
  constexpr std::clock_t kIdleTicks = CLOCKS_PER_SEC / 1000;
  for (int naps = 0; naps < 100; ++naps) {
    const std::clock_t start = std::clock();
    std::this_thread::sleep_for(kNap);
    if (std::clock() - start < kIdleTicks) return;
  }
}

/// An operand in host memory, aligned as a device buffer would be.
class HostCopy {
 public:
  HostCopy(Stream& stream, const View& view)
      : view_(view), lines_(ceil_div(view.memory.bytes, sizeof(Line))) {
    stream.read(view.memory, 0, bytes());
  }

  std::span<std::byte> bytes() {
    return std::as_writable_bytes(std::span(lines_)).first(view_.memory.bytes);
  }
  void* matrix(int64_t index) {
    return &bytes()[(view_.offset + index * view_.batch_stride) * size_of(view_.type)];
  }

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };

  View view_;
  std::vector<Line> lines_;
};

class OpenBlas : public Peer {
 public:
  OpenBlas(SharedLibrary library, Queue& queue) : library_(std::move(library)), queue_(queue) {}

  Entrant enter(const Call& call, Trial& trial) override {
    require_type_among(call.shape, {DType::f32, DType::f64, DType::c32, DType::c64});
    static constexpr std::complex<float> kSingles[] = {1, 0};
    static constexpr std::complex<double> kDoubles[] = {1, 0};
    switch (call.shape.type) {
      case DType::f32: return enter_as<float>("cblas_sgemm", 1, 0, call.shape, trial);
      case DType::f64: return enter_as<double>("cblas_dgemm", 1, 0, call.shape, trial);
      case DType::c32:
        return enter_as<const void*>("cblas_cgemm", &kSingles[0], &kSingles[1], call.shape, trial);
      default:
        return enter_as<const void*>("cblas_zgemm", &kDoubles[0], &kDoubles[1], call.shape, trial);
    }
  }

 private:
  template <typename Value>
  Entrant enter_as(const char* name, Value one, Value zero, const MatMulShape& shape,
                   Trial& trial) {
    auto* function = library_.function<Gemm<Value>>(name);
    const BlasSizes sizes(shape);
    const auto gemm = [=, this] {
      for (int i = 0; i < sizes.batch; ++i) {
        function(kCblasColumnMajor, cblas_transpose(shape.trans_a), cblas_transpose(shape.trans_b),
                 sizes.m, sizes.n, sizes.k, one, operands_[0].matrix(i), sizes.lda,
                 operands_[1].matrix(i), sizes.ldb, zero, operands_[2].matrix(i), sizes.ldc);
      }
    };
    const Verdict verdict = trial.check([&] {
      operands_.clear();
      for (const View& view : {trial.a(), trial.b(), trial.c()}) {
        operands_.emplace_back(queue_.stream(), view);
      }
      gemm();
      queue_.stream().write(trial.c().memory, 0, operands_[2].bytes());
    });
    wait_until_threads_sleep();
    return {verdict, [round = round_of(gemm, [] {})](int64_t calls) {
              const double seconds = round(calls);
              wait_until_threads_sleep();
              return seconds;
            }};
  }

  SharedLibrary library_;
  Queue& queue_;
  std::vector<HostCopy> operands_;
};

}  // namespace

std::unique_ptr<Peer> open_openblas(Queue& queue) {
  auto library = SharedLibrary::open({"libopenblas.so.0", "libopenblas.so"});
  if (!library) fail(ErrorKind::no_device, "libopenblas.so.0 was not found");
  return std::make_unique<OpenBlas>(std::move(*library), queue);
}

}  // namespace temper::impl::cli
