#include <CL/cl_ext.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "core/capabilities.hpp"
#include "core/error.hpp"
#include "device/opencl/backend.hpp"
#include "device/opencl/describe.hpp"
#include "device/opencl/program.hpp"
#include "device/opencl/stream.hpp"
#include "device/shared_devices.hpp"
#include "os/isolation.hpp"
#include "os/log.hpp"

namespace temper::impl::opencl {
namespace {

/// OpenCL has no call that locks pages, but drivers lock those of a mapped buffer of this kind.
class MappedMemory final : public HostMemory {
 public:
  MappedMemory(cl_context context, Owned<cl_command_queue> queue, int64_t bytes)
      : queue_(std::move(queue)) {
    cl_int status = CL_SUCCESS;
    buffer_.reset(api().clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes,
                                       nullptr, &status));
    check(status, "allocate page-locked memory");
    data_ =
        api().clEnqueueMapBuffer(queue_.get(), buffer_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                 0, bytes, 0, nullptr, nullptr, &status);
    check(status, "map page-locked memory");
  }
  ~MappedMemory() override {
    api().clEnqueueUnmapMemObject(queue_.get(), buffer_.get(), data_, 0, nullptr, nullptr);
    api().clFinish(queue_.get());
  }

  void* data() const override { return data_; }

 private:
  Owned<cl_command_queue> queue_;  ///< Its own, so that mapping waits for nobody's work.
  Owned<cl_mem> buffer_;
  void* data_;
};

class OpenClDevice final : public Device {
 public:
  OpenClDevice(DeviceInfo info, cl_device_id device, Owned<cl_context> context)
      : Device(std::move(info)), device_(device), context_(std::move(context)) {}

  ~OpenClDevice() override { unload_kernels(); }

  cl_context context() const { return context_.get(); }

  std::unique_ptr<Stream> create_stream() override { return make_stream(create_queue()); }

  std::unique_ptr<HostMemory> allocate_on_host(int64_t bytes) override {
    return std::make_unique<MappedMemory>(context(), create_queue(), bytes);
  }

  Memory borrow(void* handle, int64_t /*bytes*/) const override {
    const auto getter = api().clGetMemObjectInfo;
    const auto buffer = static_cast<cl_mem>(handle);
    cl_context owner = nullptr;
    const cl_int status = getter(buffer, CL_MEM_CONTEXT, sizeof(cl_context), &owner, nullptr);
    if (status == CL_INVALID_MEM_OBJECT) reject("its cl_mem is not valid");
    check(status, "query an OpenCL buffer");
    if (owner != context()) reject("its cl_mem belongs to another OpenCL context than the queue");
    // A buffer over host memory is only as aligned as that memory.
    const auto host_address = property<intptr_t>(getter, buffer, CL_MEM_HOST_PTR);
    const auto parent = property<cl_mem>(getter, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
    return {.handle = handle,
            .bytes = property<int64_t>(getter, buffer, CL_MEM_SIZE),
            .alignment = power_of_two_factor(host_address, kMaxAlignment),
            .parent = parent,
            .start = parent != nullptr ? property<int64_t>(getter, buffer, CL_MEM_OFFSET) : 0};
  }

 private:
  Owned<cl_command_queue> create_queue() const {
    cl_int status = CL_SUCCESS;
    Owned<cl_command_queue> queue(isolated(DriverJob::start, [&] {
      return api().clCreateCommandQueue(context(), device_, 0, &status);
    }));
    check(status, "create a queue");
    return queue;
  }

  void* allocate(int64_t bytes, void* host) override {
    cl_int status = CL_SUCCESS;
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (host != nullptr ? CL_MEM_USE_HOST_PTR : 0);
    cl_mem buffer = api().clCreateBuffer(context(), flags, bytes, host, &status);
    check(status, "allocate device memory");
    return buffer;
  }

  void release(void* handle) noexcept override {
    api().clReleaseMemObject(static_cast<cl_mem>(handle));
  }

  bool is_nvidia() const { return info().ptx_architecture() > 0; }

  std::string compile_options(const KernelSpec& spec) const override {
    std::string options = "-w";
    if (spec.sub_group_size > 0 && !info().extensions.intel_sub_groups) {
      // OpenCL C 1.2, the default, has no sub-groups.
      const bool is_version_2 = info().strings.device_version.starts_with("OpenCL 2");
      options += is_version_2 ? " -cl-std=CL2.0" : " -cl-std=CL3.0";
    }
    // Leaves the inlining to the back end; see Quirks::keeps_casts_in_memory.
    const Quirks quirks = quirks_of(info().strings);
    if (quirks.miscompiles_calls && quirks.accepts_llvm_options) options += " -disable-llvm-passes";
    if (!is_nvidia()) return options;
    constexpr int64_t kRegistersPerUnit = 65536;
    const int64_t threads = round_up(round_up(spec.group_size, 32) * spec.resident_groups, 128);
    return fmt::format("{} -cl-nv-maxrregcount={}", options,
                       std::min<int64_t>(kRegistersPerUnit / threads / 8 * 8, 255));
  }

  ProgramBuilder builder(const KernelSpec& spec) const {
    return {context(), device_, compile_options(spec)};
  }

  std::string compile(const std::string& source, const KernelSpec& spec) override {
    const std::string binary = builder(spec).compile(source);
    return spec.needs_sm90a ? retargeted_to_sm90a(binary) : binary;
  }

  std::unique_ptr<Kernel> load(const std::string& binary, const KernelSpec& spec) override {
    auto kernel = std::make_unique<OpenClKernel>();
    kernel->handle = builder(spec).load(binary, std::string(spec.name));
    kernel->group_size = static_cast<size_t>(spec.group_size);
    kernel->compiles_at_launch.fill(quirks_of(info().strings).compiles_at_first_launch);

    const auto query = [&]<typename Number>(cl_kernel_work_group_info name, Number number) {
      check(api().clGetKernelWorkGroupInfo(kernel->handle.get(), device_, name, sizeof number,
                                           &number, nullptr),
            "query a kernel");
      return static_cast<int64_t>(number);
    };
    // NVIDIA's answer is a constant. There, the limit on registers makes the group fit.
    if (!quirks_of(info().strings).understates_group_size) {
      kernel->largest_group = query(CL_KERNEL_WORK_GROUP_SIZE, size_t{});
    }
    // Where a kernel cannot ask for a size, this is the one that its sub-groups have.
    if (spec.sub_group_size > 1 && !info().extensions.required_sub_group_size &&
        query(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, size_t{}) < spec.sub_group_size) {
      fail(ErrorKind::build_failed, "as compiled, {} has sub-groups of fewer than {} items",
           spec.name, spec.sub_group_size);
    }
    if (!capabilities_of(info()).reports_spills) return kernel;
    kernel->spilled_bytes = query(CL_KERNEL_PRIVATE_MEM_SIZE, cl_ulong{});
    if (info().extensions.required_sub_group_size) {
      // Intel counts spills apart, and for a whole sub-group.
      constexpr int64_t kSmallestSubGroup = 8;
      kernel->spilled_bytes +=
          query(CL_KERNEL_SPILL_MEM_SIZE_INTEL, cl_ulong{}) / kSmallestSubGroup;
    }
    return kernel;
  }

  cl_device_id device_;
  Owned<cl_context> context_;
};

struct Installed {
  std::vector<cl_device_id> handles;
  std::vector<DeviceInfo> devices;
  size_t ids = 0;  ///< A device that is skipped has one too, so that the others keep theirs.
};

/// Calls a function that gives a count when asked first, and the handles when asked again.
template <typename Handle, typename Function>
std::vector<Handle> enumerate(const Function& function) {
  cl_uint count = 0;
  const cl_int status = function(0, nullptr, &count);
  if (may_pass(status)) fail_with(status, "list OpenCL devices");
  if (status != CL_SUCCESS || count == 0) return {};
  std::vector<Handle> handles(count);
  check(function(count, handles.data(), nullptr), "list OpenCL devices");
  return handles;
}

void add_devices(cl_platform_id platform, Installed& found) {
  const auto get_devices = [&](cl_uint room, cl_device_id* devices, cl_uint* count) {
    return api().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, devices, count);
  };
  for (cl_device_id device : enumerate<cl_device_id>(get_devices)) {
    const std::string id = fmt::format("opencl:{}", found.ids++);
    if (is_too_old(device)) {
      log::debug("{} is skipped: it lacks OpenCL C 1.2", id);
      continue;
    }
    DeviceInfo info = describe(device);
    info.id = id;
    found.devices.push_back(std::move(info));
    found.handles.push_back(device);
  }
}

Installed find_installed() {
  Installed found;
  std::exception_ptr failure;
  // One broken driver must not hide the others.
  const auto tolerate_failure = [&](const auto& action) {
    try {
      action();
    } catch (const Error& error) {
      log::debug("OpenCL: {}", error.what());
      if (error.kind() != ErrorKind::no_device) failure = std::current_exception();
    }
  };
  tolerate_failure([&] {
    for (cl_platform_id platform : enumerate<cl_platform_id>(api().clGetPlatformIDs)) {
      tolerate_failure([&] { add_devices(platform, found); });
    }
  });
  if (failure && found.devices.empty()) std::rethrow_exception(failure);
  return found;
}

const Installed& installed() {
  static const Installed& all = *new Installed(isolated(DriverJob::start, find_installed));
  return all;
}

/// The device within a context, which it retains.
std::shared_ptr<OpenClDevice> device_in(cl_context context, cl_device_id device) {
  static auto& shared = *new SharedDevices<std::pair<cl_context, cl_device_id>, OpenClDevice>;
  return shared.find_or_make({context, device}, [&] {
    const Installed& all = installed();
    const auto listed = std::ranges::find(all.handles, device);
    // A sub-device is in no list.
    DeviceInfo info =
        listed != all.handles.end() ? all.devices[listed - all.handles.begin()] : describe(device);
    check(api().clRetainContext(context), "use the context");
    return std::make_shared<OpenClDevice>(std::move(info), device, Owned<cl_context>(context));
  });
}

}  // namespace

const std::vector<DeviceInfo>& list_devices() { return installed().devices; }

std::shared_ptr<Device> open_device(const DeviceInfo& info) {
  const Installed& all = installed();
  cl_device_id device = all.handles.at(std::ranges::find(all.devices, info.id, &DeviceInfo::id) -
                                       all.devices.begin());
  static auto& in_own_contexts = *new SharedDevices<cl_device_id, OpenClDevice>;
  return in_own_contexts.find_or_make(device, [&] {
    cl_int status = CL_SUCCESS;
    const Owned<cl_context> context(isolated(DriverJob::start, [&] {
      return api().clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    }));
    check(status, "create a context");
    return device_in(context.get(), device);
  });
}

DeviceStream borrow_stream(void* queue) {
  if (queue == nullptr) reject("the cl_command_queue is null");
  const auto handle = static_cast<cl_command_queue>(queue);
  check(api().clRetainCommandQueue(handle), "use the queue");
  Owned<cl_command_queue> owned(handle);
  const auto getter = api().clGetCommandQueueInfo;
  return {device_in(property<cl_context>(getter, handle, CL_QUEUE_CONTEXT),
                    property<cl_device_id>(getter, handle, CL_QUEUE_DEVICE)),
          make_stream(std::move(owned))};
}

}  // namespace temper::impl::opencl
