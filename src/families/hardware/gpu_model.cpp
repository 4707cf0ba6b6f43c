#include "families/hardware/gpu_model.hpp"

#include <algorithm>
#include <initializer_list>

#include "core/capabilities.hpp"

namespace temper::impl {
namespace {

GpuModel nvidia(const DeviceInfo& device) {
  const int capability = device.compute_capability();
  const auto among = [&](std::initializer_list<int> all) {
    return std::ranges::count(all, capability) > 0;
  };
  const bool data_centre = among({60, 70, 80, 90, 100});
  const bool has_ampere_instructions = capabilities_of(device).async_copy;
  int64_t local_kib = capability >= 80 ? 100 : 64;
  if (data_centre && capability >= 80) local_kib = capability == 80 ? 164 : 228;

  GpuModel model = {.lanes = among({60, 70, 72, 75, 80}) ? 64.0 : 128.0,
                    .fp64_share = data_centre ? 0.5 : 1.0 / 64,
                    .registers_per_unit = 65536,
                    .registers_per_item = 255,
                    .items_per_unit = data_centre ? 2048 : 1024,
                    .local_bytes_per_unit = local_kib * kKiB,
                    .local_bytes_per_cycle = 128,
                    .cache_bytes_per_cycle = data_centre ? 40.0 : 24.0,
                    .memory_bytes_per_cycle = data_centre ? 12.5 : 6.0,
                    .launch_seconds = 2.5e-6,
                    .async_copy = has_ampere_instructions,
                    .matrix_lanes = has_ampere_instructions ? 128.0 : 0.0};
  if (has_ampere_instructions && data_centre) {
    model.matrix_lanes = capability == 80 ? 512 : 600;
    model.fp64_matrix_lanes = model.lanes;
  }
  // NVIDIA's OpenCL reports the sum of the first-level caches.
  if (device.backend() == Backend::opencl) {
    model.cache_bytes_per_unit = (capability >= 80 && !among({86, 87}) ? 384 : 64) * kKiB;
  }
  return model;
}

// The rest are rough figures for each vendor's recent GPUs. None has been checked against a
// measurement.

constexpr GpuModel kAmd = {.warp = 64,
                           .registers_per_unit = 65536,
                           .registers_per_item = 256,
                           .items_per_unit = 2048,
                           .local_bytes_per_unit = 64 * kKiB,
                           .local_bytes_per_cycle = 128,
                           .cache_bytes_per_cycle = 32,
                           .launch_seconds = 5e-6};

// Intel counts each vector engine as a unit; sixteen of them share a work-group's local memory.
constexpr GpuModel kIntel = {.warp = 16,
                             .schedulers = 16,
                             .lanes = 128,
                             .fp64_share = 0.25,
                             .engines_per_unit = 16,
                             .registers_per_unit = 114688,
                             .registers_per_item = 112,
                             .local_bytes_per_unit = 64 * kKiB,
                             .local_bytes_per_cycle = 128,
                             .cache_bytes_per_cycle = 32};

constexpr GpuModel kApple = {.lanes = 128,
                             .registers_per_unit = 53248,
                             .local_bytes_per_unit = 60 * kKiB,
                             .local_bytes_per_cycle = 128,
                             .memory_bytes_per_cycle = 10,
                             .launch_seconds = 20e-6};

// Mali has no memory set aside as local: it is the cache under another name.
constexpr GpuModel kMali = {.warp = 16,
                            .schedulers = 2,
                            .lanes = 32,
                            .registers_per_item = 64,
                            .memory_bytes_per_cycle = 4,
                            .launch_seconds = 30e-6};

constexpr GpuModel kAdreno = {.warp = 64,
                              .schedulers = 2,
                              .lanes = 128,
                              .registers_per_item = 96,
                              .local_bytes_per_cycle = 128,
                              .launch_seconds = 30e-6};

GpuModel vendors_model(const DeviceInfo& device) {
  if (device.strings.type != DeviceType::gpu) return {};
  switch (vendor_of(device.strings)) {
    case Vendor::nvidia: return nvidia(device);
    case Vendor::amd: return kAmd;
    case Vendor::intel: return kIntel;
    case Vendor::apple: return kApple;
    case Vendor::arm: return kMali;
    case Vendor::qualcomm: return kAdreno;
    default: return {};
  }
}

}  // namespace

GpuModel gpu_model_of(const DeviceInfo& device) {
  GpuModel model = vendors_model(device);
  const DeviceLimits& limits = device.limits;
  model.units = std::max<int64_t>(limits.compute_units / model.engines_per_unit, 1);
  // Some drivers report no clock, or 1 MHz.
  model.hertz = 1e6 * real(std::max<int64_t>(limits.clock_mhz, 300));
  model.local_bytes_per_unit = std::max(model.local_bytes_per_unit, limits.local_memory_bytes);
  model.cache_bytes = std::max(model.cache_bytes_per_unit * model.units, limits.cache_bytes);
  return model;
}

}  // namespace temper::impl
