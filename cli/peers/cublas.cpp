#include <array>
#include <optional>

#include "cli/peers/cublas_lt.hpp"
#include "cli/peers/cublas_types.hpp"
#include "cli/peers/cuda_libraries.hpp"
#include "cli/peers/peer.hpp"
#include "cli/peers/peer_call.hpp"
#include "core/error.hpp"
#include "os/log.hpp"
#include "os/shared_library.hpp"

namespace temper::impl::cli {
namespace {

using namespace cublas;

using GemmEx = int(Handle, int trans_a, int trans_b, int m, int n, int k, const void* alpha,
                   const void* a, int a_type, int lda, const void* b, int b_type, int ldb,
                   const void* beta, void* c, int c_type, int ldc, int compute_type, int algorithm);
using GemmStridedBatchedEx = int(Handle, int trans_a, int trans_b, int m, int n, int k,
                                 const void* alpha, const void* a, int a_type, int lda,
                                 long long a_stride, const void* b, int b_type, int ldb,
                                 long long b_stride, const void* beta, void* c, int c_type, int ldc,
                                 long long c_stride, int batch, int compute_type, int algorithm);
constexpr int kDefaultAlgorithm = -1;

class Cublas : public Peer {
 public:
  /// `queue` is the bench's own, or else `own_queue`.
  Cublas(const SharedLibrary& library, Queue& queue, std::unique_ptr<Queue> own_queue)
      : library_(library),
        own_queue_(std::move(own_queue)),
        queue_(queue),
        gemm_(library.function<GemmEx>("cublasGemmEx")),
        batched_gemm_(library.function<GemmStridedBatchedEx>("cublasGemmStridedBatchedEx")),
        handle_(nullptr, library.function<int(Handle)>("cublasDestroy_v2")) {
    make_context_current(queue);
    Handle handle = nullptr;
    check(library.function<int(Handle*)>("cublasCreate_v2")(&handle), "cublasCreate");
    handle_.reset(handle);
    check(
        library.function<int(Handle, void*)>("cublasSetStream_v2")(handle, queue.stream().native()),
        "cublasSetStream");
  }

  Entrant enter(const WorkloadRow& call, Trial& bench_trial, Timing timing) override {
    // CUDA cannot reach OpenCL's buffers. A second trial of the problem holds the same values.
    Trial& trial = own_queue_ ? own_trial_.emplace(queue_, bench_trial.problem()) : bench_trial;
    if (call.routine != "gemm") return enter_other(call, trial, timing);
    library_.function<int(Handle, int)>("cublasSetPointerMode_v2")(handle_.get(), 0);
    library_.function<int(Handle, int)>("cublasSetMathMode")(handle_.get(), 0);
    // Only cuBLASLt multiplies fp8.
    const bool needs_lt = is_fp8(call.shape.type);
    std::vector<Binder> ways;
    if (!needs_lt) ways.emplace_back([this, &call, &trial] { return bind_gemm(call, trial); });
    if (needs_lt || timing == Timing::device) {
      if (!lt_) lt_.emplace(library_, handle_.get(), queue_);
      std::ranges::move(lt_->algorithms_for(call.shape, trial), std::back_inserter(ways));
    }
    if (ways.empty()) fail(ErrorKind::unsupported, "cuBLASLt has no algorithm for it");
    if (timing == Timing::wall) return entrant_for(ways[0], trial, queue_.stream(), timing);
    return fastest_of(ways, trial);
  }

  std::string version() const override {
    std::array<int, 3> parts{};
    for (int i = 0; i < 3; ++i)
      library_.function<int(int, int*)>("cublasGetProperty")(i, &parts[i]);
    return fmt::format("{}.{}.{}", parts[0], parts[1], parts[2]);
  }

 private:
  /// Among those whose results are right.
  Entrant fastest_of(std::span<const Binder> ways, Trial& trial) {
    std::vector<Entrant> entrants = {entrant_for(ways[0], trial, queue_.stream(), Timing::device)};
    for (const Binder& bind : ways.subspan(1)) {
      try {
        entrants.push_back(entrant_for(bind, trial, queue_.stream(), Timing::device));
      } catch (const Error& error) {
        log::debug("{}", error.what());
      }
    }
    Entrant first = entrants.front();
    std::erase_if(entrants, [](const Entrant& entrant) { return !entrant.verdict.correct; });
    if (entrants.empty()) return first;
    std::vector<Round> rounds;
    std::ranges::transform(entrants, std::back_inserter(rounds), &Entrant::round);
    const std::vector<double> times =
        time_in_contest(rounds, {.rounds = 3, .seconds_per_round = 0.002}, /*drop_ratio=*/1.1);
    return entrants[std::ranges::min_element(times) - times.begin()];
  }

  std::function<void()> bind_gemm(const WorkloadRow& call, const Trial& trial) {
    const BlasArguments given(trial);
    const std::array sizes = {narrowed(call.shape.m),
                              narrowed(call.shape.n),
                              narrowed(call.shape.k),
                              narrowed(call.shape.batch),
                              leading_dimension_of(given.a, call.shape.trans_a != Transpose::none),
                              leading_dimension_of(given.b, call.shape.trans_b != Transpose::none),
                              leading_dimension_of(given.c, false)};
    const int trans_a = operation(call.shape.trans_a);
    const int trans_b = operation(call.shape.trans_b);
    const int in = data_type(call.shape.type);
    const int out = data_type(call.shape.out_type);
    const int compute = compute_type(trial.problem());
    store_element(accumulator_of(call.shape.type), 1, alpha_.data());

    return [=, this, a = given.a, b = given.b, c = given.c] {
      const auto& [m, n, k, batch, lda, ldb, ldc] = sizes;
      if (batch == 1) {
        check(gemm_(handle_.get(), trans_a, trans_b, m, n, k, alpha_.data(), address_of(a), in, lda,
                    address_of(b), in, ldb, beta_.data(), address_of(c), out, ldc, compute,
                    kDefaultAlgorithm),
              "cublasGemmEx");
      } else {
        check(batched_gemm_(handle_.get(), trans_a, trans_b, m, n, k, alpha_.data(), address_of(a),
                            in, lda, a.batch_stride, address_of(b), in, ldb, b.batch_stride,
                            beta_.data(), address_of(c), out, ldc, c.batch_stride, batch, compute,
                            kDefaultAlgorithm),
              "cublasGemmStridedBatchedEx");
      }
    };
  }

  std::function<void()> bind_other(const WorkloadRow& call, const Trial& trial) {
    const Dialect dialect = {.is_cublas = true, .address_of = address_of};
    const auto blas = std::make_shared<PeerCall>(call, trial, dialect);
    std::vector<void*> arguments = blas->arguments();
    arguments.insert(arguments.begin(), handle_.get());
    void* function = reinterpret_cast<void*>(library_.function<void()>(blas->symbol().c_str()));
    return [=] { check(call_with<int>(function, arguments), blas->symbol()); };
  }

  Entrant enter_other(const WorkloadRow& call, Trial& trial, Timing timing) {
    // A result stays on the device, as Temper's does.
    const bool has_result = trial.problem().as<Reduce>() != nullptr;
    const auto set_pointer_mode = library_.function<int(Handle, int)>("cublasSetPointerMode_v2");
    const auto set_math_mode = library_.function<int(Handle, int)>("cublasSetMathMode");
    constexpr int kTf32Math = 3;
    set_pointer_mode(handle_.get(), has_result ? 1 : 0);
    set_math_mode(handle_.get(), trial.problem().mode == MathMode::tf32 ? kTf32Math : 0);
    const Binder bind = [this, &call, &trial] { return bind_other(call, trial); };
    const Verdict verdict = trial.check([&] {
      bind()();
      if (trial.result().type == DType::i64) count_from_zero(trial.result());
    });
    return {verdict, round_of(bind, trial, queue_.stream(), timing)};
  }

  void count_from_zero(const View& index) {
    int32_t from_one = 0;
    const int64_t offset = index.offset * size_of(index.type);
    queue_.stream().read(index.memory, offset, std::as_writable_bytes(std::span(&from_one, 1)));
    const int64_t from_zero = from_one - 1;
    queue_.stream().write(index.memory, offset, std::as_bytes(std::span(&from_zero, 1)));
  }

  SharedLibrary library_;
  std::unique_ptr<Queue> own_queue_;
  Queue& queue_;
  std::optional<Trial> own_trial_;
  GemmEx* gemm_;
  GemmStridedBatchedEx* batched_gemm_;
  std::unique_ptr<void, int (*)(Handle)> handle_;
  std::optional<Lt> lt_;
  alignas(16) std::array<std::byte, sizeof(Number)> alpha_{}, beta_{};
};

}  // namespace

std::unique_ptr<Peer> open_cublas(Queue& queue) {
  std::unique_ptr<Queue> own_queue = cuda_queue_beside(queue);
  Queue& cuda_queue = own_queue ? *own_queue : queue;
  return std::make_unique<Cublas>(open_cuda_library("libcublas.so"), cuda_queue,
                                  std::move(own_queue));
}

}  // namespace temper::impl::cli
