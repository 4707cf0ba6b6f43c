#include <array>
#include <chrono>
#include <ctime>
#include <list>
#include <map>
#include <sstream>
#include <thread>

#include "cli/peers/factor_trial.hpp"
#include "cli/peers/peer.hpp"
#include "cli/peers/peer_call.hpp"
#include "core/error.hpp"
#include "os/shared_library.hpp"

namespace temper::impl::cli {
namespace {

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
  HostCopy(Stream& stream, const Memory& memory)
      : memory_(memory), lines_(ceil_div(memory.bytes, sizeof(Line))) {
    stream.read(memory, 0, bytes());
  }

  std::span<std::byte> bytes() {
    return std::as_writable_bytes(std::span(lines_)).first(memory_.bytes);
  }
  void write_back(Stream& stream) { stream.write(memory_, 0, bytes()); }

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };

  Memory memory_;
  std::vector<Line> lines_;
};

Number returned_by(void* function, std::span<void* const> arguments, DType type) {
  switch (type) {
    case DType::f32: return call_with<float>(function, arguments);
    case DType::f64: return call_with<double>(function, arguments);
    case DType::c32: return call_with<std::complex<float>>(function, arguments);
    case DType::c64: return call_with<Number>(function, arguments);
    default: return call_with<int>(function, arguments) - 1;  // Fortran counts from one.
  }
}

class OpenBlas : public Peer {
 public:
  OpenBlas(SharedLibrary library, Queue& queue) : library_(std::move(library)), queue_(queue) {}

  Entrant enter(const WorkloadRow& call, Trial& trial, Timing timing) override {
    if (timing != Timing::wall) fail(ErrorKind::unsupported, "it runs on the host");
    std::function<void()> run;
    const Verdict verdict = trial.check([&] {
      copies_.clear();
      run = prepare(call, trial);
      run();
      for (auto& [handle, copy] : copies_) copy.write_back(queue_.stream());
    });
    wait_until_threads_sleep();
    return {verdict, [round = impl::round_of(run, [] {})](int64_t calls) {
              const double seconds = round(calls);
              wait_until_threads_sleep();
              return seconds;
            }};
  }

  Entrant enter_factorization(const WorkloadRow& call, FactorTrial& trial, Timing timing) override {
    if (timing != Timing::wall) fail(ErrorKind::unsupported, "it runs on the host");
    void* function =
        reinterpret_cast<void*>(library_.function<void()>((lapack_name_of(call) + "_").c_str()));
    const View& a = trial.arguments()[trial.slots().a];
    const auto time_one = [=, this, &trial, original = std::make_shared<std::vector<std::byte>>()] {
      auto* matrices = static_cast<std::byte*>(address_of(a, 0));
      if (original->empty()) original->assign(matrices, matrices + a.memory.bytes);
      std::ranges::copy(*original, matrices);
      const Stopwatch stopwatch;
      for (int64_t matrix = 0; matrix < a.batch; ++matrix) factor(function, trial, matrix);
      return stopwatch.seconds();
    };
    const Verdict verdict = trial.check([&] {
      copies_.clear();
      time_one();
      for (auto& [handle, copy] : copies_) copy.write_back(queue_.stream());
    });
    wait_until_threads_sleep();
    return {verdict, [time_one](int64_t calls) {
              std::vector<double> times(calls);
              std::ranges::generate(times, time_one);
              wait_until_threads_sleep();
              return median(times);
            }};
  }

  std::string version() const override {
    std::string name, number;
    std::istringstream(library_.function<char*()>("openblas_get_config")()) >> name >> number;
    return fmt::format("{} with its {} kernels", number,
                       library_.function<char*()>("openblas_get_corename")());
  }

 private:
  void* address_of(const View& view, int64_t matrix) {
    HostCopy& copy =
        copies_.try_emplace(view.memory.handle, queue_.stream(), view.memory).first->second;
    return &copy.bytes()[(view.offset + matrix * view.batch_stride) * size_of(view.type)];
  }

  void factor(void* function, const FactorTrial& trial, int64_t matrix) {
    constexpr int kWorkColumns = 64;
    const Factorization& slots = trial.slots();
    const auto at = [&](Slot slot) { return address_of(trial.arguments()[slot], matrix); };
    int m = narrowed(trial.problem().m()), n = narrowed(trial.problem().n()), info = 0;
    int work_size = narrowed(int64_t{n} * kWorkColumns);
    char lower = 'L';
    work_.resize(work_size);
    const auto run = [&](auto... arguments) {
      call_with<void>(function, std::array{static_cast<void*>(arguments)...});
    };
    using enum Factorization::Method;
    if (slots.method == lu) run(&m, &n, at(slots.a), &m, at(slots.pivots), &info);
    if (slots.method == cholesky) run(&lower, &n, at(slots.a), &m, &info);
    if (slots.method == qr)
      run(&m, &n, at(slots.a), &m, at(slots.tau), work_.data(), &work_size, &info);
  }

  /// Through the Fortran interface, with a call for each matrix of the batch.
  std::function<void()> prepare(const WorkloadRow& call, const Trial& trial) {
    auto calls = std::make_shared<std::list<PeerCall>>();
    for (int64_t matrix = 0; matrix < trial.problem().batch(); ++matrix) {
      calls->emplace_back(call, trial, Dialect{.address_of = [&](const View& view) {
                            return address_of(view, matrix);
                          }});
    }
    void* function =
        reinterpret_cast<void*>(library_.function<void()>(calls->front().symbol().c_str()));
    if (trial.problem().as<Reduce>() == nullptr) {
      return [=] {
        for (const PeerCall& one : *calls) call_with<void>(function, one.arguments());
      };
    }
    return [=, type = trial.result().type,
            result = static_cast<std::byte*>(address_of(trial.result(), 0))] {
      store_element(type, returned_by(function, calls->front().arguments(), type), result);
    };
  }

  SharedLibrary library_;
  Queue& queue_;
  std::map<void*, HostCopy> copies_;  ///< By the handle of the memory.
  std::vector<Number> work_;
};

}  // namespace

std::unique_ptr<Peer> open_openblas(Queue& queue) {
  const std::vector<std::string> names = SharedLibrary::names_of("openblas", 0);
  auto library = SharedLibrary::open(names);
  if (!library) fail(ErrorKind::no_device, "{} was not found", names.front());
  return std::make_unique<OpenBlas>(std::move(*library), queue);
}

}  // namespace temper::impl::cli
