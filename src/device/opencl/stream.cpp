#include "device/opencl/stream.hpp"

#include <future>
#include <list>
#include <vector>

#include "core/error.hpp"
#include "device/opencl/backend.hpp"
#include "os/exit_delay.hpp"

namespace temper::impl::opencl {
namespace {

Owned<cl_event> retained(cl_event event) {
  check(api().clRetainEvent(event), "use the event");
  return Owned<cl_event>(event);
}

cl_int status_of(cl_event event) {
  return property<cl_int>(api().clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

/// For where a failure cannot be reported.
cl_int status_or(cl_int if_unknown, cl_event event) {
  cl_int status = if_unknown;
  api().clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return status;
}

class OpenClEvent final : public Event {
 public:
  explicit OpenClEvent(Owned<cl_event> event) : event_(std::move(event)) {}

  Backend backend() const override { return Backend::opencl; }
  void* native() const override { return event_.get(); }

  bool is_complete() const override {
    const cl_int status = status_of(event_.get());
    if (status < 0) fail_with(status, "complete the work");
    return status == CL_COMPLETE;
  }

  void wait() const override {
    cl_event event = event_.get();
    check(api().clWaitForEvents(1, &event), "wait for the event");
  }

 private:
  Owned<cl_event> event_;
};

/// A host copy for an enqueued write to read.
struct Staging {
  using Bytes = std::vector<std::byte>;

  Staging() = default;
  Staging(Staging&&) = delete;

  /// A stream may go while its writes are still queued; then the driver frees the copy.
  ~Staging() {
    cl_event event = written.get();
    if (event == nullptr || status_or(CL_QUEUED, event) <= CL_COMPLETE) return;
    const auto free_bytes = [](cl_event, cl_int, void* copy) { delete static_cast<Bytes*>(copy); };
    Bytes* const copy = bytes.release();
    if (api().clSetEventCallback(event, CL_COMPLETE, free_bytes, copy) == CL_SUCCESS) return;
    api().clWaitForEvents(1, &event);
    delete copy;
  }

  bool is_idle() const { return !written || status_of(written.get()) <= CL_COMPLETE; }

  std::unique_ptr<Bytes> bytes = std::make_unique<Bytes>();
  Owned<cl_event> written;
};

class OpenClStream final : public Stream {
 public:
  explicit OpenClStream(Owned<cl_command_queue> queue)
      : queue_(std::move(queue)),
        context_(property<cl_context>(cl_.clGetCommandQueueInfo, queue_.get(), CL_QUEUE_CONTEXT)),
        out_of_order_((property<cl_command_queue_properties>(cl_.clGetCommandQueueInfo,
                                                             queue_.get(), CL_QUEUE_PROPERTIES) &
                       CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {}

  ~OpenClStream() override { forget_waits(); }

  void* native() const override { return queue_.get(); }

  void launch(const Kernel& any_kernel, int64_t groups, const KernelArguments& arguments) override {
    const auto& kernel = static_cast<const OpenClKernel&>(any_kernel);
    const std::lock_guard lock(kernel.arguments_mutex);
    cl_uint index = 0;
    const auto set = [&](size_t size, const void* value) {
      check(cl_.clSetKernelArg(kernel.handle.get(), index++, size, value), "pass an argument");
    };
    set(arguments.words.size() * sizeof(int64_t), arguments.words.begin());
    for (void* const& buffer : arguments.buffers) set(sizeof(cl_mem), &buffer);

    const size_t items = static_cast<size_t>(groups) * kernel.group_size;
    const auto enqueue_kernel = [&](Owned<cl_event>* done) {
      enqueue("launch a kernel", done, cl_.clEnqueueNDRangeKernel, kernel.handle.get(), 1U, nullptr,
              &items, &kernel.group_size);
    };
    constexpr size_t kPoclsLargeGrid = 65535;
    bool& compiles = kernel.compiles_at_launch[items < kPoclsLargeGrid ? 0 : 1];
    if (!compiles) return enqueue_kernel(will_record_ ? &last_kernel_ : nullptr);

    ExitDelay delay(CompilerJob::launch);
    Owned<cl_event> done;
    enqueue_kernel(&done);
    compiles = false;
    const auto on_done = [](cl_event, cl_int, void*) { allow_exit(CompilerJob::launch); };
    if (cl_.clSetEventCallback(done.get(), CL_COMPLETE, on_done, nullptr) == CL_SUCCESS) {
      delay.hand_over();
    }
    if (will_record_) last_kernel_ = std::move(done);
  }

  void submit() override { check(cl_.clFlush(queue_.get()), "flush the queue"); }

  void upload(const Memory& memory, std::span<const std::byte> bytes) override {
    last_kernel_.reset();
    // The list is in order of use, so if the oldest copy is busy then all are.
    if (staging_.empty() || !staging_.front().is_idle()) staging_.emplace_front();
    staging_.splice(staging_.end(), staging_, staging_.begin());
    Staging& staging = staging_.back();
    staging.bytes->assign(bytes.begin(), bytes.end());
    enqueue("write to the device", &staging.written, cl_.clEnqueueWriteBuffer, buffer(memory),
            CL_FALSE, 0, bytes.size(), staging.bytes->data());
  }

  void require_reachable(const Event& event) const override {
    const auto handle = static_cast<cl_event>(event.native());
    if (property<cl_context>(cl_.clGetEventInfo, handle, CL_EVENT_CONTEXT) != context_) {
      reject("an event to wait for belongs to another OpenCL context than the queue");
    }
  }

  void wait_for(const Event& event) override {
    last_kernel_.reset();
    const std::lock_guard lock(waits_mutex_);
    waits_.push_back(retained(static_cast<cl_event>(event.native())).release());
  }

  void begin_call(bool will_record) override {
    will_record_ = will_record;
    last_kernel_.reset();
  }

  std::unique_ptr<Event> record() override {
    will_record_ = false;
    // Each command runs after the one before it, so the last one's event covers them all.
    Owned<cl_event> last = std::move(last_kernel_);
    if (!last) enqueue("record an event", &last, cl_.clEnqueueMarkerWithWaitList);
    // Otherwise an event that is only polled, or awaited by another queue, might never complete.
    submit();
    return std::make_unique<OpenClEvent>(std::move(last));
  }

  void write(const Memory& memory, int64_t offset, std::span<const std::byte> bytes) override {
    if (bytes.empty()) return;
    Owned<cl_event> written;
    enqueue("write to the device", &written, cl_.clEnqueueWriteBuffer, buffer(memory), CL_FALSE,
            offset, bytes.size(), bytes.data());
    await_copy(written.get());
  }

  void read(const Memory& memory, int64_t offset, std::span<std::byte> bytes) override {
    if (bytes.empty()) return;
    Owned<cl_event> arrived;
    enqueue("read from the device", &arrived, cl_.clEnqueueReadBuffer, buffer(memory), CL_FALSE,
            offset, bytes.size(), bytes.data());
    await_copy(arrived.get());
  }

  void finish() override { check(cl_.clFinish(queue_.get()), "finish the queue's work"); }

  // By the host's clock, since OpenCL's own needs a queue that times every command.
  double time_on_device(const std::function<void()>& enqueue_work) override {
    using Clock = std::chrono::steady_clock;
    cl_int status = CL_SUCCESS;
    const OpenClEvent gate{Owned<cl_event>(cl_.clCreateUserEvent(context_, &status))};
    check(status, "hold the queue");
    std::future<Clock::time_point> start;
    {
      std::promise<void> queued;  // Its end opens the gate.
      start = std::async(std::launch::async, [&, future = queued.get_future()] {
        future.wait_for(kLongestHold);
        const Clock::time_point now = Clock::now();
        cl_.clSetUserEventStatus(static_cast<cl_event>(gate.native()), CL_COMPLETE);
        return now;
      });
      wait_for(gate);
      record();  // Other libraries' commands do not pass through `enqueue`.
      enqueue_work();
      submit();
    }
    const Clock::time_point opened = start.get();
    finish();
    return std::chrono::duration<double>(Clock::now() - opened).count();
  }

 private:
  static cl_mem buffer(const Memory& memory) { return static_cast<cl_mem>(memory.handle); }

  /// Calls a clEnqueue function, supplying its queue, wait list and event.
  template <typename Function, typename... Args>
  void enqueue(std::string_view action, Owned<cl_event>* done, Function* function, Args... args) {
    const std::lock_guard lock(waits_mutex_);
    cl_event event = nullptr;
    const cl_int status = function(queue_.get(), args..., static_cast<cl_uint>(waits_.size()),
                                   waits_.empty() ? nullptr : waits_.data(),
                                   done != nullptr || out_of_order_ ? &event : nullptr);
    if (status != CL_SUCCESS) {
      forget_failed_waits();
      fail_with(status, action);
    }
    forget_waits();
    if (done != nullptr) done->reset(event);
    if (!out_of_order_) return;
    if (done != nullptr) check_or_drain(cl_.clRetainEvent(event), action);
    waits_.push_back(event);
  }

  void await_copy(cl_event copied) {
    check_or_drain(cl_.clWaitForEvents(1, &copied), "wait for a copy");
  }

  /// For a failure that loses track of a command, which may yet use the host's memory.
  void check_or_drain(cl_int status, std::string_view action) {
    if (status != CL_SUCCESS) cl_.clFinish(queue_.get());
    check(status, action);
  }

  /// A driver may refuse every command that waits for one of them.
  void forget_failed_waits() {
    std::erase_if(waits_, [&](cl_event event) {
      const bool has_failed = status_or(CL_QUEUED, event) < 0;
      if (has_failed) cl_.clReleaseEvent(event);
      return has_failed;
    });
  }

  void forget_waits() {
    for (cl_event event : waits_) cl_.clReleaseEvent(event);
    waits_.clear();
  }

  const Api& cl_ = api();
  Owned<cl_command_queue> queue_;
  cl_context context_;
  bool out_of_order_;
  bool will_record_ = false;
  Owned<cl_event> last_kernel_;  ///< Of a call that will record, unless more of the call followed.
  std::list<Staging> staging_;
  std::mutex waits_mutex_;
  std::vector<cl_event> waits_;  ///< Retained. The next command waits for these.
};

}  // namespace

std::unique_ptr<Stream> make_stream(Owned<cl_command_queue> queue) {
  return std::make_unique<OpenClStream>(std::move(queue));
}

std::unique_ptr<Event> borrow_event(void* event) {
  if (event == nullptr) reject("the cl_event is null");
  return std::make_unique<OpenClEvent>(retained(static_cast<cl_event>(event)));
}

}  // namespace temper::impl::opencl
