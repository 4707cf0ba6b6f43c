#include "support/setup.hpp"

#include <fmt/core.h>

#include <map>

#include "device/discovery.hpp"

namespace temper::testing {

using namespace impl;

const std::shared_ptr<Device>& test_device() {
  // Never closed: Oclgrind cannot be called once the process has begun to exit.
  static const auto* const device = new std::shared_ptr<Device>([] {
    auto opened = open_device("");
    fmt::print("Testing on {}: {}\n", opened->info().id, opened->info().strings.name);
    return opened;
  }());
  return *device;
}

bool on_cpu() { return test_device()->info().strings.type == DeviceType::cpu; }

Queue new_queue() { return Queue(test_device(), std::make_shared<Database>(Database::Sources{})); }

void force(Queue& queue, const Config& config) {
  queue.database().clear_overrides("gemm");
  queue.database().add_override({.kernel = "gemm", .config = config});
}

std::vector<std::pair<DType, DType>> product_types(const DeviceInfo& device) {
  using enum DType;
  std::vector<std::pair<DType, DType>> types = {{f32, f32},  {f16, f16}, {f16, f32}, {bf16, bf16},
                                                {bf16, f32}, {c32, c32}, {i8, i32}};
  if (device.limits.fp64) types.insert(types.end(), {{f64, f64}, {c64, c64}});
  return types;
}

DeviceInfo described(const DeviceInfo& device) {
  static const auto* const shipped = new IdentityRules("");
  return shipped->completed(device);
}

DeviceInfo described_nvidia_gpu(int architecture) {
  const std::map<int, int64_t> local_kib = {{75, 64}, {80, 163}, {86, 99}, {90, 227}};
  const std::map<int, std::string> names = {
      {75, "Test GPU"}, {80, "A100 Test GPU"}, {86, "Test GPU"}, {90, "H100 Test GPU"}};
  return described({.strings = {.platform = std::string(kCudaPlatform),
                                .vendor = "NVIDIA Corporation",
                                .name = "NVIDIA " + names.at(architecture),
                                .compute_capability =
                                    fmt::format("{}.{}", architecture / 10, architecture % 10)},
                    .limits = {.compute_units = 108,
                               .max_work_group = 1024,
                               .local_memory_bytes = local_kib.at(architecture) * kKiB,
                               .cache_bytes = 40 * kMiB}});
}

}  // namespace temper::testing
