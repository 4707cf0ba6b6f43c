#include "device/opencl/describe.hpp"

#include <CL/cl_ext.h>
#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "core/capabilities.hpp"
#include "database/identity/identity.hpp"

namespace temper::impl::opencl {
namespace {

/// Empty where the driver does not know the property.
template <typename Getter, typename Object>
std::string text_property(Getter* getter, Object object, cl_uint name) {
  size_t size = 0;
  const cl_int status = getter(object, name, 0, nullptr, &size);
  if (may_pass(status)) fail_with(status, "query an OpenCL device");
  if (status != CL_SUCCESS) return {};
  std::string text(size, '\0');
  check(getter(object, name, size, text.data(), nullptr), "query an OpenCL device");
  return text.substr(0, text.find('\0'));
}

DeviceType type_of(cl_device_type bits) {
  if ((bits & CL_DEVICE_TYPE_GPU) != 0) return DeviceType::gpu;
  return (bits & CL_DEVICE_TYPE_CPU) != 0 ? DeviceType::cpu : DeviceType::accelerator;
}

int64_t max_work_group(cl_device_id device) {
  const auto getter = api().clGetDeviceInfo;
  std::vector<size_t> along(property<cl_uint>(getter, device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS));
  check(getter(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, along.size() * sizeof(size_t), along.data(),
               nullptr),
        "query an OpenCL device");
  // Temper's work-groups are one-dimensional.
  return static_cast<int64_t>(
      std::min(along.at(0), property<size_t>(getter, device, CL_DEVICE_MAX_WORK_GROUP_SIZE)));
}

}  // namespace

bool is_too_old(cl_device_id device) {
  // OpenCL 1.0 has no such property.
  const std::string language =
      text_property(api().clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_VERSION);
  return language.empty() || language.starts_with("OpenCL C 1.0") ||
         language.starts_with("OpenCL C 1.1");
}

DeviceInfo describe(cl_device_id device) {
  const auto getter = api().clGetDeviceInfo;
  const auto text = [&](cl_uint name) { return text_property(getter, device, name); };
  const auto count = [&](cl_uint name) { return int64_t{property<cl_uint>(getter, device, name)}; };
  const auto bytes = [&](cl_uint name) { return property<cl_long>(getter, device, name); };
  const std::string extensions = text(CL_DEVICE_EXTENSIONS);
  const auto has = [&](std::string_view name) {
    return extensions.find(name) != std::string::npos;
  };

  const auto platform = property<cl_platform_id>(getter, device, CL_DEVICE_PLATFORM);
  DeviceInfo info;
  info.strings = {
      .platform = text_property(api().clGetPlatformInfo, platform, CL_PLATFORM_NAME),
      .vendor = text(CL_DEVICE_VENDOR),
      .name = text(CL_DEVICE_NAME),
      .device_version = text(CL_DEVICE_VERSION),
      .driver_version = text(CL_DRIVER_VERSION),
      .board_name = has("cl_amd_device_attribute_query") ? text(CL_DEVICE_BOARD_NAME_AMD) : "",
      .type = type_of(property<cl_device_type>(getter, device, CL_DEVICE_TYPE)),
  };
  if (has("cl_nv_device_attribute_query")) {
    info.strings.compute_capability =
        fmt::format("{}.{}", count(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV),
                    count(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
  }
  info.hardware = hardware_of(info.strings);
  info.extensions = extensions_in(extensions);
  if (has("cl_nv_device_attribute_query") && count(CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV) != 0) {
    info.hardware.watchdog_seconds = kNvidiaWatchdogSeconds;
  }
  info.limits = {
      .compute_units = std::max<int64_t>(count(CL_DEVICE_MAX_COMPUTE_UNITS), 1),
      .clock_mhz = count(CL_DEVICE_MAX_CLOCK_FREQUENCY),
      .max_work_group = max_work_group(device),
      .local_memory_bytes = bytes(CL_DEVICE_LOCAL_MEM_SIZE),
      .cache_bytes = bytes(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
      .global_memory_bytes = bytes(CL_DEVICE_GLOBAL_MEM_SIZE),
      .max_allocation_bytes = bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .vector_bytes = 4 * count(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT),
      .fp64 = has("cl_khr_fp64"),
  };
  // Deprecated since OpenCL 2.0, so a driver may lack it.
  cl_bool is_unified = CL_FALSE;
  const cl_int status =
      getter(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_unified, &is_unified, nullptr);
  if (may_pass(status)) fail_with(status, "query an OpenCL device");
  info.shares_host_memory = is_unified != CL_FALSE;
  if (quirks_of(info.strings).needs_simple_kernels) {
    info.limits.max_work_group = std::min<int64_t>(info.limits.max_work_group, 32);
  }
  return info;
}

}  // namespace temper::impl::opencl
