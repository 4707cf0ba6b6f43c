#include "device/device.hpp"

#include <algorithm>
#include <chrono>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "device/kernel_source.hpp"
#include "os/exit_delay.hpp"
#include "os/isolation.hpp"
#include "os/log.hpp"
#include "os/settings.hpp"

namespace temper::impl {

Device::Device(DeviceInfo info)
    : info_(std::move(info)),
      cache_(Settings::from_environment().cache_dir, CacheFolder::Shelf::kernels) {}

const Kernel& Device::kernel(const KernelSpec& spec) {
  const std::string source = kernel_source(spec, info_);
  const std::string key = cache_key(spec, source);

  std::unique_lock all_kernels(kernels_mutex_);
  Slot& slot = kernels_[key];
  all_kernels.unlock();

  const std::lock_guard this_kernel(slot.building);
  if (slot.kernel) return *slot.kernel;
  const std::string refusal_key = "refusal\n" + key;
  if (const auto refusal = cache_.find(refusal_key)) fail(ErrorKind::build_failed, "{}", *refusal);
  std::unique_ptr<Kernel> built = isolated(DriverJob::build, [&] {
    const ExitDelay delay(CompilerJob::build);
    if (const auto binary = cache_.find(key)) {
      try {
        std::unique_ptr<Kernel> loaded = load(*binary, spec);
        log::debug("loaded {} from the disk cache", spec.name);
        return loaded;
      } catch (const Error& error) {
        log::debug("the cached {} does not load: {}", spec.name, error.what());
      }
    }
    return load(compile_and_cache(spec, source, key), spec);
  });
  if (built->largest_group < spec.group_size) {
    const std::string refusal = fmt::format("as compiled, {} allows work-groups of {}, not {}",
                                            spec.name, built->largest_group, spec.group_size);
    cache_.store(refusal_key, refusal);
    fail(ErrorKind::build_failed, "{}", refusal);
  }
  slot.kernel = std::move(built);
  return *slot.kernel;
}

int64_t Device::spilled_bytes(const KernelSpec& spec) {
  return std::stoll(verdict("spills\n" + key_of(spec), [&] {
    return CheckResult{std::to_string(kernel(spec).spilled_bytes)};
  }));
}

void Device::precompile(const KernelSpec& spec) {
  const std::string source = kernel_source(spec, info_);
  const std::string key = cache_key(spec, source);
  if (cache_.find(key)) return;
  run_isolated(DriverJob::build, [&] {
    const ExitDelay delay(CompilerJob::build);
    const std::string binary = compile_and_cache(spec, source, key);
    // An OpenCL binary may be intermediate code, which the driver finishes and caches on loading.
    if (info_.backend() == Backend::opencl) load(binary, spec);
  });
}

bool Device::is_cached(const KernelSpec& spec) const {
  return cache_.find(key_of(spec)).has_value();
}

std::string Device::key_of(const KernelSpec& spec) const {
  return cache_key(spec, kernel_source(spec, info_));
}

std::string Device::verdict(const std::string& question,
                            const std::function<CheckResult()>& check) {
  const std::string key = "verdict\n" + digest(question);
  std::unique_lock all_checks(checks_mutex_);
  CheckSlot& slot = checks_[key];
  all_checks.unlock();

  const std::lock_guard this_check(slot.running);
  if (!slot.verdict) slot.verdict = cache_.find(key);
  if (!slot.verdict) {
    // It runs kernels for the first time, and some drivers finish compiling them only then.
    const CheckResult result = isolated(DriverJob::build, check);
    slot.verdict = result.verdict;
    if (result.binds_other_processes) cache_.store(key, result.verdict);
  }
  return *slot.verdict;
}

std::string Device::cache_key(const KernelSpec& spec, const std::string& source) const {
  const DeviceStrings& strings = info_.strings;
  return fmt::format("{}\n{}\n{}\n{}\n{}\n{}", digest(source), compile_options(spec),
                     strings.platform, strings.name, strings.device_version,
                     strings.driver_version);
}

std::string Device::compile_and_cache(const KernelSpec& spec, const std::string& source,
                                      const std::string& key) {
  const auto start = std::chrono::steady_clock::now();
  std::string binary = compile(source, spec);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  log::debug("compiled {} in {:.2f} s", spec.name, taken.count());
  cache_.store(key, binary);
  return binary;
}

Buffer::Buffer(const std::shared_ptr<Device>& device, int64_t bytes, void* host)
    : handle_(nullptr, Release{device}) {
  if (bytes < 0) reject("a buffer cannot have {} bytes", bytes);
  const DeviceInfo& info = device->info();
  if (bytes > info.limits.max_allocation_bytes) {
    fail(ErrorKind::out_of_memory, "cannot allocate {} bytes; {} allows at most {} in one buffer",
         bytes, info.strings.name, info.limits.max_allocation_bytes);
  }
  // Drivers refuse empty buffers.
  handle_.reset(device->allocate(std::max<int64_t>(bytes, 1), host));
  memory_ = device->borrow(handle_.get(), bytes);
  memory_.bytes = bytes;
}

}  // namespace temper::impl
