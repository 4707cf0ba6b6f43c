#include <algorithm>
#include <map>
#include <mutex>

#include "core/error.hpp"
#include "database/identity/identity.hpp"
#include "device/cuda/backend.hpp"
#include "device/cuda/compiler.hpp"
#include "device/cuda/stream.hpp"
#include "device/shared_devices.hpp"
#include "os/isolation.hpp"
#include "os/log.hpp"

namespace temper::impl::cuda {
namespace {

/// Each architecture has its own, because a release of NVRTC drops old ones as it adds new ones.
const std::optional<Compiler>& compiler_for(int architecture) {
  static auto& mutex = *new std::mutex;
  static auto& compilers = *new std::map<int, std::optional<Compiler>>;
  const std::lock_guard lock(mutex);
  if (!compilers.contains(architecture)) {
    compilers.emplace(architecture, Compiler::open(driver_version() / 1000, architecture));
  }
  return compilers.at(architecture);
}

std::string no_compiler_message(const DeviceStrings& device) {
  return fmt::format(
      "{} needs an NVRTC library that supports compute capability {}, of no later major "
      "version than the driver's CUDA {}; install one, or set CUDA_HOME to such a toolkit",
      device.name, device.compute_capability, device.driver_version);
}

DeviceInfo describe(Ordinal ordinal) {
  const auto attribute = [&](DeviceAttribute name) {
    int value = 0;
    check(api().cuDeviceGetAttribute(&value, name, ordinal), "query a CUDA device");
    return int64_t{value};
  };
  std::array<char, 256> name = {};
  check(api().cuDeviceGetName(name.data(), name.size() - 1, ordinal), "query a CUDA device");
  size_t memory = 0;
  check(api().cuDeviceTotalMem(&memory, ordinal), "query a CUDA device");
  const int version = driver_version();

  using enum DeviceAttribute;
  DeviceInfo info = {
      .id = fmt::format("cuda:{}", ordinal),
      .strings = {.platform = std::string(kCudaPlatform),
                  .vendor = "NVIDIA Corporation",
                  .name = name.data(),
                  .driver_version = fmt::format("{}.{}", version / 1000, version % 1000 / 10),
                  .compute_capability = fmt::format("{}.{}", attribute(capability_major),
                                                    attribute(capability_minor))},
      .limits = {.compute_units = attribute(multiprocessors),
                 .clock_mhz = attribute(clock_khz) / 1000,
                 .max_work_group = attribute(max_threads_per_block),
                 // Devices older than Volta have no opt-in, and report none.
                 .local_memory_bytes = std::max(attribute(max_shared_bytes_opt_in), 48 * kKiB),
                 .cache_bytes = attribute(l2_bytes),
                 .global_memory_bytes = static_cast<int64_t>(memory),
                 .max_allocation_bytes = static_cast<int64_t>(memory)},
  };
  info.hardware = hardware_of(info.strings);
  if (attribute(has_watchdog) != 0) info.hardware.watchdog_seconds = kNvidiaWatchdogSeconds;
  const std::optional<Compiler>& compiler = compiler_for(info.ptx_architecture());
  info.lacks_sm90a = info.ptx_architecture() == 90 && compiler && !compiler->targets_sm90a();
  return info;
}

class CudaHostMemory final : public HostMemory {
 public:
  CudaHostMemory(ContextHandle context, int64_t bytes) : context_(context) {
    const BesideCaptures current(context_);
    check(api().cuMemAllocHost(&data_, bytes), "allocate page-locked memory");
  }
  CudaHostMemory(CudaHostMemory&&) = delete;
  ~CudaHostMemory() override {
    const BesideCaptures current(context_, std::nothrow);
    api().cuMemFreeHost(data_);
  }

  void* data() const override { return data_; }

 private:
  ContextHandle context_;
  void* data_ = nullptr;
};

class CudaDevice final : public Device {
 public:
  CudaDevice(Ordinal ordinal, SharedContext context)
      : Device(describe(ordinal)),
        context_(std::move(context)),
        incarnation_(incarnation_of(context_.get())) {}

  ~CudaDevice() override {
    const BesideCaptures current(context_.get(), std::nothrow);
    api().cuCtxSynchronize();  // A module must not go while one of its kernels is queued.
    unload_kernels();
  }

  std::unique_ptr<Stream> create_stream() override { return make_own_stream(context_); }

  std::unique_ptr<HostMemory> allocate_on_host(int64_t bytes) override {
    return std::make_unique<CudaHostMemory>(context_.get(), bytes);
  }

  Memory borrow(void* handle, int64_t bytes) const override {
    const CurrentContext current(context_.get());
    void* on_device = nullptr;
    const Status status = api().cuPointerGetAttribute(&on_device, kPointerDevicePointer, handle);
    if (status == kInvalidValue || status == kInvalidContext) {
      reject("its pointer is not CUDA memory that {} can reach", info().id);
    }
    check(status, "query a CUDA pointer");
    const auto address = reinterpret_cast<intptr_t>(on_device);
    return {.handle = on_device,
            .bytes = bytes,
            .alignment = power_of_two_factor(address, kMaxAlignment),
            .parent = context_.get(),
            .start = address};
  }

 private:
  void* allocate(int64_t bytes, void* host) override {
    if (host != nullptr) fail(ErrorKind::unsupported, "only OpenCL has buffers over host memory");
    const BesideCaptures current(context_.get());
    void* pointer = nullptr;
    check(api().cuMemAlloc(&pointer, bytes), "allocate device memory");
    return pointer;
  }

  void release(void* handle) noexcept override {
    // After a reset, the address may be somebody else's.
    const uint64_t incarnation = incarnation_of(context_.get());
    if (incarnation != incarnation_ && incarnation != 0 && incarnation_ != 0) return;
    const BesideCaptures current(context_.get(), std::nothrow);
    api().cuMemFree(handle);
  }

  const Compiler& compiler() const {
    const std::optional<Compiler>& found = compiler_for(info().ptx_architecture());
    if (!found) fail(ErrorKind::no_device, "{}", no_compiler_message(info().strings));
    return *found;
  }

  std::string compile_options(const KernelSpec& /*spec*/) const override {
    return compiler().description();
  }

  std::string compile(const std::string& source, const KernelSpec& /*spec*/) override {
    return compiler().compile(source);
  }

  SourceCompiler concurrent_compiler() const override {
    return [&nvrtc = compiler()](const std::string& source) { return nvrtc.compile(source); };
  }

  std::unique_ptr<Kernel> load(const std::string& binary, const KernelSpec& spec) override {
    const BesideCaptures current(context_.get());
    auto kernel = std::make_unique<CudaKernel>();
    kernel->group_size = static_cast<unsigned>(spec.group_size);
    kernel->local_bytes = static_cast<unsigned>(spec.local_bytes);
    kernel->may_start_early = info().ptx_architecture() >= 90;
    check_load(api().cuModuleLoadData(&kernel->module, binary.data()), "load a kernel");
    check_load(api().cuModuleGetFunction(&kernel->function, kernel->module,
                                         std::string(spec.name).c_str()),
               "find a kernel's entry point");
    check_load(api().cuFuncSetAttribute(kernel->function, kFunctionMaxDynamicSharedBytes,
                                        static_cast<int>(spec.local_bytes)),
               "reserve a kernel's shared memory");
    return kernel;
  }

  SharedContext context_;
  uint64_t incarnation_;
};

SharedContext primary_context(Ordinal ordinal) {
  ContextHandle context = nullptr;
  run_isolated(DriverJob::start, [&] {
    check(api().cuDevicePrimaryCtxRetain(&context, ordinal), "create a CUDA context");
  });
  return {context, [ordinal](ContextHandle) { api().cuDevicePrimaryCtxRelease(ordinal); }};
}

/// The context of a caller's stream.
SharedContext context_of(StreamHandle stream) {
  ContextHandle context = nullptr;
  const Status status = api().cuStreamGetCtx(stream, &context);
  // Default streams have a context only while one is current.
  const bool lacks_context = status == kInvalidContext || status == kContextIsDestroyed;
  if (lacks_context && reinterpret_cast<uintptr_t>(stream) <= kPerThreadStream)
    return primary_context(0);
  check(status, "use the stream");
  return {context, [](ContextHandle) {}};
}

std::shared_ptr<CudaDevice> device_in(const SharedContext& context) {
  static auto& shared = *new SharedDevices<std::pair<ContextHandle, uint64_t>, CudaDevice>;
  return shared.find_or_make({context.get(), incarnation_of(context.get())}, [&] {
    const CurrentContext current(context.get());
    Ordinal ordinal = 0;
    check(api().cuCtxGetDevice(&ordinal), "query a CUDA context");
    return std::make_shared<CudaDevice>(ordinal, context);
  });
}

std::vector<DeviceInfo> find_devices() {
  std::vector<DeviceInfo> devices;
  try {
    int count = 0;
    check(api().cuDeviceGetCount(&count), "count CUDA devices");
    for (Ordinal ordinal = 0; ordinal < count; ++ordinal) {
      DeviceInfo device = describe(ordinal);
      if (compiler_for(device.ptx_architecture())) {
        devices.push_back(std::move(device));
      } else {
        log::debug("CUDA: {}", no_compiler_message(device.strings));
      }
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::no_device && devices.empty()) throw;
    log::debug("CUDA: {}", error.what());
  }
  return devices;
}

}  // namespace

const std::vector<DeviceInfo>& list_devices() {
  static const auto& all = *new auto(isolated(DriverJob::start, find_devices));
  return all;
}

std::shared_ptr<Device> open_device(const DeviceInfo& info) {
  // The device may have been made for a borrowed stream, and then does not retain its context.
  struct Retained {
    SharedContext context;
    std::shared_ptr<Device> device = device_in(context);
  };
  const Ordinal ordinal = std::stoi(info.id.substr(info.id.find(':') + 1));
  const auto retained = std::make_shared<Retained>(Retained{primary_context(ordinal)});
  return {retained, retained->device.get()};
}

DeviceStream borrow_stream(void* stream) {
  const auto handle = static_cast<StreamHandle>(stream);
  const SharedContext context = context_of(handle);
  return {device_in(context), make_borrowed_stream(context, handle)};
}

}  // namespace temper::impl::cuda
