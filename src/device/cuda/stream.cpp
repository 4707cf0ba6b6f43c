#include "device/cuda/stream.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <future>
#include <list>

#include "core/error.hpp"
#include "device/cuda/backend.hpp"
#include "os/background.hpp"
#include "os/log.hpp"

namespace temper::impl::cuda {
namespace {

class CudaEvent final : public Event {
 public:
  /// A new event in the context, which must be current.
  explicit CudaEvent(SharedContext context, unsigned flags = kEventWithoutTiming)
      : owning_context_(std::move(context)) {
    check(api().cuEventCreate(&event_, flags), "create an event");
  }
  explicit CudaEvent(EventHandle borrowed) : event_(borrowed) {}
  CudaEvent(CudaEvent&&) = delete;
  ~CudaEvent() override {
    if (owning_context_) api().cuEventDestroy(event_);
  }

  void record_in(StreamHandle stream) {
    check(api().cuEventRecord(event_, stream), "record an event");
  }

  Backend backend() const override { return Backend::cuda; }
  void* native() const override { return event_; }
  void wait() const override { check(api().cuEventSynchronize(event_), "wait for the event"); }

  bool is_complete() const override {
    const Status status = api().cuEventQuery(event_);
    if (status == kNotReady) return false;
    check(status, "complete the work");
    return true;
  }

 private:
  SharedContext owning_context_;
  EventHandle event_ = nullptr;
};

/// Page-locked host memory. A copy from any other kind may wait for the stream.
struct Staging {
  Staging(const SharedContext& context, size_t at_least)
      : capacity(std::bit_ceil(at_least)), copied(context) {
    check(api().cuMemAllocHost(&bytes, capacity), "allocate page-locked memory");
  }
  ~Staging() {
    api().cuEventSynchronize(static_cast<EventHandle>(copied.native()));
    api().cuMemFreeHost(bytes);
  }

  void* bytes = nullptr;
  size_t capacity;
  CudaEvent copied;
};

class CudaStream final : public Stream {
 public:
  CudaStream(SharedContext context, StreamHandle stream, bool owned)
      : context_(std::move(context)), stream_(stream), own_(owned ? stream : nullptr) {}

  ~CudaStream() override {
    const BesideCaptures current(context_.get(), std::nothrow);
    staging_.clear();
    if (own_ != nullptr) cu_.cuStreamDestroy(own_);
  }

  void* native() const override { return stream_; }

  void redirect(void* native) override {
    const auto stream = static_cast<StreamHandle>(native);
    if (stream == stream_) return;
    const CurrentContext current(context_.get());
    ContextHandle context = nullptr;
    check(cu_.cuStreamGetCtx(stream, &context), "use the stream");
    if (context != context_.get()) reject("the stream is of another context than the queue");
    stream_ = stream;
  }

  uintptr_t identity() const override {
    static std::atomic<uintptr_t> threads = 0;
    thread_local const uintptr_t of_this_thread = 2 * ++threads + 1;  // Handles are even.
    const auto handle = reinterpret_cast<uintptr_t>(native());
    return handle == kPerThreadStream ? of_this_thread : std::max<uintptr_t>(handle, 1);
  }

  uint64_t capture() const override { return capture_info().first; }

  void keep_with_graph(const std::shared_ptr<void>& object) override {
    using Kept = std::shared_ptr<void>;
    const auto let_go = [](void* kept) noexcept {
      // This runs on a thread of the driver's, where no call of the driver is allowed.
      try {
        helper_threads().add([kept] { delete static_cast<Kept*>(kept); });
      } catch (const std::exception& error) {
        log::debug("a graph's memory is lost: {}", error.what());
      }
    };
    const CurrentContext current(context_.get());
    const GraphHandle graph = capture_info().second;
    auto kept = std::make_unique<Kept>(object);
    UserObjectHandle owner = nullptr;
    check(cu_.cuUserObjectCreate(&owner, kept.get(), let_go, 1, kUserObjectWithoutSync),
          "give a graph its memory");
    std::ignore = kept.release();
    const Status status = cu_.cuGraphRetainUserObject(graph, owner, 1, kGraphTakesReference);
    if (status != kSuccess) cu_.cuUserObjectRelease(owner, 1);
    check(status, "give a graph its memory");
  }

  void launch(const Kernel& any_kernel, int64_t groups, const KernelArguments& arguments) override {
    const auto& kernel = static_cast<const CudaKernel&>(any_kernel);
    InlineVector<const void*, KernelArguments::kMostBuffers + 2> parameters = {
        arguments.words.begin()};
    for (void* const& buffer : arguments.buffers) parameters.push_back(&buffer);

    LaunchAttribute start_early = {.id = kLaunchProgrammaticSerialization, .value = {1}};
    const LaunchConfig config = {.grid = {static_cast<unsigned>(groups), 1, 1},
                                 .block = {kernel.group_size, 1, 1},
                                 .shared_bytes = kernel.local_bytes,
                                 .stream = stream_,
                                 .attributes = &start_early,
                                 .attribute_count = kernel.may_start_early ? 1U : 0U};
    const CurrentContext current(context_.get());
    EncodedTensorMaps maps;
    if (!arguments.tensor_maps.empty()) encode_tensor_maps(arguments, maps);
    parameters.push_back(&maps);
    check(cu_.cuLaunchKernelEx(&config, kernel.function, parameters.begin(), nullptr),
          "launch a kernel");
  }

  void upload(const Memory& memory, std::span<const std::byte> bytes) override {
    const BesideCaptures current(context_.get());
    Staging& staging = idle_staging(bytes.size());
    std::memcpy(staging.bytes, bytes.data(), bytes.size());
    check(cu_.cuMemcpyHtoDAsync(memory.handle, staging.bytes, bytes.size(), stream_),
          "write to the device");
    staging.copied.record_in(stream_);
  }

  void wait_for(const Event& event) override {
    const CurrentContext current(context_.get());
    check(cu_.cuStreamWaitEvent(stream_, static_cast<EventHandle>(event.native()), 0),
          "order the stream after an event");
  }

  std::unique_ptr<Event> record() override {
    const CurrentContext current(context_.get());
    auto event = std::make_unique<CudaEvent>(context_);
    event->record_in(stream_);
    return event;
  }

  void write(const Memory& memory, int64_t offset, std::span<const std::byte> bytes) override {
    const BesideCaptures current(context_.get());
    check(cu_.cuMemcpyHtoDAsync(address(memory, offset), bytes.data(), bytes.size(), stream_),
          "write to the device");
    finish();
  }

  void read(const Memory& memory, int64_t offset, std::span<std::byte> bytes) override {
    const BesideCaptures current(context_.get());
    check(cu_.cuMemcpyDtoHAsync(bytes.data(), address(memory, offset), bytes.size(), stream_),
          "read from the device");
    finish();
  }

  void finish() override {
    const BesideCaptures current(context_.get());
    check(cu_.cuStreamSynchronize(stream_), "finish the stream's work");
  }

  double time_on_device(const std::function<void()>& enqueue) override {
    const CurrentContext current(context_.get());
    CudaEvent start(context_, /*flags=*/0), end(context_, /*flags=*/0);
    {
      std::promise<void> queued;  // Its end lets the stream go on.
      auto future = std::make_unique<std::future<void>>(queued.get_future());
      const auto hold = [](void* own) {
        std::unique_ptr<std::future<void>>(static_cast<std::future<void>*>(own))
            ->wait_for(kLongestHold);
      };
      check(cu_.cuLaunchHostFunc(stream_, hold, future.get()), "hold the stream");
      std::ignore = future.release();
      start.record_in(stream_);
      enqueue();
      end.record_in(stream_);
    }
    finish();
    float milliseconds = 0;
    check(cu_.cuEventElapsedTime(&milliseconds, static_cast<EventHandle>(start.native()),
                                 static_cast<EventHandle>(end.native())),
          "time the work");
    return 1e-3 * milliseconds;
  }

 private:
  std::pair<uint64_t, GraphHandle> capture_info() const {
    if (identity() == 1) return {};  // The default stream is never captured.
    const CurrentContext current(context_.get());
    int state = 0;
    uint64_t id = 0;
    GraphHandle graph = nullptr;
    check(cu_.cuStreamGetCaptureInfo(stream_, &state, &id, &graph, nullptr, nullptr),
          "query the stream");
    return {state == kCaptureIsActive ? id + 1 : 0, graph};
  }

  static void* address(const Memory& memory, int64_t offset) {
    return static_cast<std::byte*>(memory.handle) + offset;
  }

  /// The list is in order of use, so if the oldest block that fits is busy then all are.
  Staging& idle_staging(size_t bytes) {
    const auto oldest = std::ranges::find_if(
        staging_, [&](const Staging& staging) { return staging.capacity >= bytes; });
    if (oldest == staging_.end() || !oldest->copied.is_complete()) {
      return staging_.emplace_back(context_, bytes);
    }
    staging_.splice(staging_.end(), staging_, oldest);
    return staging_.back();
  }

  const Api& cu_ = api();
  SharedContext context_;
  std::atomic<StreamHandle> stream_;
  StreamHandle own_;
  std::list<Staging> staging_;
};

}  // namespace

std::unique_ptr<Stream> make_own_stream(const SharedContext& context) {
  const BesideCaptures current(context.get());
  StreamHandle stream = nullptr;
  check(api().cuStreamCreate(&stream, kStreamNonBlocking), "create a stream");
  return std::make_unique<CudaStream>(context, stream, /*owned=*/true);
}

std::unique_ptr<Stream> make_borrowed_stream(const SharedContext& context, StreamHandle stream) {
  return std::make_unique<CudaStream>(context, stream, /*owned=*/false);
}

std::unique_ptr<Event> borrow_event(void* event) {
  if (event == nullptr) reject("the CUDA event is null");
  return std::make_unique<CudaEvent>(static_cast<EventHandle>(event));
}

}  // namespace temper::impl::cuda
