#include <array>
#include <cctype>
#include <optional>

#include "cli/peers/cublas_types.hpp"
#include "cli/peers/cuda_libraries.hpp"
#include "cli/peers/factor_trial.hpp"
#include "cli/peers/peer_call.hpp"
#include "core/error.hpp"

namespace temper::impl::cli {
namespace {

using enum Factorization::Method;
using Words = std::vector<void*>;

void* word(int64_t size) { return reinterpret_cast<void*>(intptr_t{narrowed(size)}); }

/// cuBLAS or cuSOLVER, with a handle that works on the queue's stream.
class Library {
 public:
  /// cuBLAS's names for its handle end with `version`.
  Library(const std::string& file, const std::string& prefix, const std::string& version,
          Queue& queue)
      : library_(open_cuda_library(file)),
        prefix_(prefix),
        handle_(nullptr, library_.function<int(void*)>((prefix + "Destroy" + version).c_str())) {
    void* handle = nullptr;
    cublas::check(library_.function<int(void**)>((prefix + "Create" + version).c_str())(&handle),
                  prefix + "Create");
    handle_.reset(handle);
    bind("SetStream" + version, {queue.stream().native()})();
  }

  /// `arguments` follow the handle.
  std::function<void()> bind(const std::string& name, Words arguments) const {
    const std::string symbol = prefix_ + name;
    void* function = reinterpret_cast<void*>(library_.function<void()>(symbol.c_str()));
    arguments.insert(arguments.begin(), handle_.get());
    return [=] { cublas::check(call_with<int>(function, arguments), symbol); };
  }

  const SharedLibrary& shared() const { return library_; }

 private:
  SharedLibrary library_;
  std::string prefix_;
  std::unique_ptr<void, int (*)(void*)> handle_;
};

class Cusolver : public Peer {
 public:
  /// `queue` is the bench's own, or else `own_queue`.
  Cusolver(Queue& queue, std::unique_ptr<Queue> own_queue)
      : own_queue_(std::move(own_queue)),
        queue_(queue),
        blas_("libcublas.so", "cublas", "_v2", queue),
        solver_("libcusolver.so", "cusolverDn", "", queue),
        info_(queue.device(), sizeof(int)) {}

  Entrant enter(const WorkloadRow& /*call*/, Trial& /*trial*/, Timing /*timing*/) override {
    fail(ErrorKind::unsupported, "it has no BLAS");
  }

  Entrant enter_factorization(const WorkloadRow& call, FactorTrial& bench_trial,
                              Timing timing) override {
    // CUDA cannot reach OpenCL's buffers. A second trial of the problem holds the same values.
    FactorTrial& trial =
        own_queue_ ? own_trial_.emplace(queue_, bench_trial.problem()) : bench_trial;
    std::string name = lapack_name_of(call);
    name[0] = static_cast<char>(std::toupper(name[0]));
    return trial.enter(call.shape.batch > 1 ? bind_batch(name, trial) : bind_one(name, trial),
                       timing);
  }

  std::string version() const override {
    std::array<int, 3> parts{};
    for (int i = 0; i < 3; ++i)
      solver_.shared().function<int(int, int*)>("cusolverGetProperty")(i, &parts[i]);
    return fmt::format("{}.{}.{}", parts[0], parts[1], parts[2]);
  }

 private:
  static constexpr int kLower = 0;

  static void* address_in(const FactorTrial& trial, Slot slot) {
    return trial.arguments()[slot].memory.handle;
  }

  std::function<void()> bind_one(const std::string& name, const FactorTrial& trial) {
    const Factorization& slots = trial.slots();
    const Operand& a = trial.problem().result();
    const Words matrix = {word(slots.method == cholesky ? kLower : a.rows), word(a.cols),
                          address_in(trial, slots.a), word(a.rows)};
    const auto with = [&](const Words& more) {
      Words all = matrix;
      all.insert(all.end(), more.begin(), more.end());
      return all;
    };
    int size = 0;
    solver_.bind(name + "_bufferSize", with({&size}))();
    void* work =
        work_.emplace(queue_.device(), std::max(size, 1) * size_of(a.type)).memory().handle;
    void* info = info_.memory().handle;
    if (slots.method == lu)
      return solver_.bind(name, with({work, address_in(trial, slots.pivots), info}));
    if (slots.method == cholesky) return solver_.bind(name, with({work, word(size), info}));
    return solver_.bind(name, with({address_in(trial, slots.tau), work, word(size), info}));
  }

  /// The batched LU is cuBLAS's.
  std::function<void()> bind_batch(const std::string& name, const FactorTrial& trial) {
    const Factorization& slots = trial.slots();
    const Operand& a = trial.problem().result();
    if (slots.method == qr || a.rows != a.cols)
      fail(ErrorKind::unsupported, "it takes batches only of square LU and Cholesky");
    std::vector<void*> matrices(a.batch);
    for (int64_t i = 0; i < a.batch; ++i)
      matrices[i] = static_cast<std::byte*>(address_in(trial, slots.a)) +
                    i * a.batch_stride * size_of(a.type);
    const auto bytes = std::as_bytes(std::span(matrices));
    const Memory table = work_.emplace(queue_.device(), std::ssize(bytes)).memory();
    queue_.stream().write(table, 0, bytes);
    void *order = word(a.rows), *info = address_in(trial, slots.info);
    if (slots.method == cholesky)
      return solver_.bind(name + "Batched",
                          {word(kLower), order, table.handle, order, info, word(a.batch)});
    return blas_.bind(name + "Batched", {order, table.handle, order,
                                         address_in(trial, slots.pivots), info, word(a.batch)});
  }

  std::unique_ptr<Queue> own_queue_;
  Queue& queue_;
  Library blas_, solver_;
  Buffer info_;
  std::optional<Buffer> work_;
  std::optional<FactorTrial> own_trial_;
};

}  // namespace

std::unique_ptr<Peer> open_cusolver(Queue& queue) {
  std::unique_ptr<Queue> own_queue = cuda_queue_beside(queue);
  Queue& cuda_queue = own_queue ? *own_queue : queue;
  make_context_current(cuda_queue);
  return std::make_unique<Cusolver>(cuda_queue, std::move(own_queue));
}

}  // namespace temper::impl::cli
