// An OpenCL layer that hides who made a device, so that Temper has only its portable kernels and
// its guesses. See docs/performance.md.

#include <CL/cl_layer.h>

#include <algorithm>
#include <cstring>
#include <string_view>

namespace {

cl_icd_dispatch driver, layer;

cl_int answer(const void* value, size_t bytes, size_t room, void* to, size_t* needed) {
  if (to != nullptr && room < bytes) return CL_INVALID_VALUE;
  if (to != nullptr) std::memcpy(to, value, bytes);
  if (needed != nullptr) *needed = bytes;
  return CL_SUCCESS;
}

cl_int CL_API_CALL device_info(cl_device_id device, cl_device_info name, size_t room, void* to,
                               size_t* needed) {
  const char* text = nullptr;
  if (name == CL_DEVICE_NAME || name == CL_DEVICE_VENDOR) text = "Nameless";
  if (name == CL_DEVICE_VERSION) text = "OpenCL 3.0";
  if (name == CL_DEVICE_EXTENSIONS) text = "cl_khr_fp64";
  return text != nullptr ? answer(text, std::strlen(text) + 1, room, to, needed)
                         : driver.clGetDeviceInfo(device, name, room, to, needed);
}

cl_int CL_API_CALL platform_info(cl_platform_id platform, cl_platform_info name, size_t room,
                                 void* to, size_t* needed) {
  constexpr std::string_view kName = "Nameless";
  return name == CL_PLATFORM_NAME || name == CL_PLATFORM_VENDOR
             ? answer(kName.data(), kName.size() + 1, room, to, needed)
             : driver.clGetPlatformInfo(platform, name, room, to, needed);
}

}  // namespace

#pragma GCC visibility push(default)

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void* param_value,
                      size_t* param_value_size_ret) {
  constexpr cl_layer_api_version kVersion = CL_LAYER_API_VERSION_100;
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  return answer(&kVersion, sizeof kVersion, param_value_size, param_value, param_value_size_ret);
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                   cl_uint* num_entries_ret, const cl_icd_dispatch** layer_dispatch_ret) {
  *num_entries_ret = std::min<cl_uint>(num_entries, sizeof driver / sizeof(void*));
  std::memcpy(&driver, target_dispatch, *num_entries_ret * sizeof(void*));
  layer = driver;
  layer.clGetDeviceInfo = device_info;
  layer.clGetPlatformInfo = platform_info;
  *layer_dispatch_ret = &layer;
  return CL_SUCCESS;
}
