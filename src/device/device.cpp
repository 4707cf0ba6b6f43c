#include "device/device.hpp"

#include <algorithm>
#include <chrono>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "device/compiles_ahead.hpp"
#include "device/kernel_source.hpp"
#include "os/background.hpp"
#include "os/exit_delay.hpp"
#include "os/isolation.hpp"
#include "os/log.hpp"
#include "os/settings.hpp"

namespace temper::impl {

namespace {

thread_local bool may_wait = true;

void require_patience() {
  if (!may_wait) throw NotReady();
}

/// Whoever holds the mutex may be compiling.
std::unique_lock<std::mutex> lock_patiently(std::mutex& mutex) {
  std::unique_lock lock(mutex, std::try_to_lock);
  if (lock) return lock;
  require_patience();
  return std::unique_lock(mutex);
}

std::string timed_compile(std::string_view name, const std::function<std::string()>& compile) {
  const auto start = std::chrono::steady_clock::now();
  std::string binary = compile();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  log::debug("compiled {} in {:.2f} s{}", name, taken.count(),
             is_background_thread() ? ", in the background" : "");
  return binary;
}

}  // namespace

WithoutWaiting::WithoutWaiting() { may_wait = false; }
WithoutWaiting::~WithoutWaiting() { may_wait = true; }

Device::Device(DeviceInfo info)
    : info_(std::move(info)),
      cache_(std::make_shared<CacheFolder>(Settings::from_environment().cache_dir,
                                           CacheFolder::Shelf::kernels)) {}

Device::Slot& Device::slot_of(const KernelSpec& spec) const {
  std::unique_lock lock(kernels_mutex_);
  if (const auto found = kernels_.find(spec); found != kernels_.end()) return found->second;
  lock.unlock();
  const DeviceStrings& strings = info_.strings;
  std::string key = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", digest(kernel_source(spec, info_)),
                                compile_options(spec), strings.platform, strings.name,
                                strings.device_version, strings.driver_version);
  lock.lock();
  const auto [slot, is_new] = kernels_.try_emplace(spec);
  if (is_new) slot->second.key = std::move(key);
  return slot->second;
}

const Kernel& Device::kernel(const KernelSpec& spec) {
  Slot& slot = slot_of(spec);
  const auto lock = lock_patiently(slot.building);
  if (slot.kernel) return *slot.kernel;
  const std::string refusal_key = "refusal\n" + slot.key;
  if (const auto refusal = cache_->find(refusal_key)) fail(ErrorKind::build_failed, "{}", *refusal);
  std::unique_ptr<Kernel> built = load_cached(spec, slot.key);
  if (!built) require_patience();
  if (!built && claim_compile(slot.key)) built = load_cached(spec, slot.key);
  if (!built) {
    built = isolated(DriverJob::build, [&] {
      const ExitDelay delay(CompilerJob::build);
      return load(compile_and_cache(spec, slot.key), spec);
    });
  }
  if (built->largest_group < spec.group_size) {
    const std::string refusal = fmt::format("as compiled, {} allows work-groups of {}, not {}",
                                            spec.name, built->largest_group, spec.group_size);
    cache_->store(refusal_key, refusal);
    fail(ErrorKind::build_failed, "{}", refusal);
  }
  slot.kernel = std::move(built);
  return *slot.kernel;
}

std::unique_ptr<Kernel> Device::load_cached(const KernelSpec& spec, const std::string& key) {
  const std::optional<std::string> binary = cache_->find(key);
  if (!binary) return nullptr;
  return isolated(DriverJob::build, [&]() -> std::unique_ptr<Kernel> {
    const ExitDelay delay(CompilerJob::build);
    try {
      std::unique_ptr<Kernel> loaded = load(*binary, spec);
      log::debug("loaded {} from the disk cache", spec.name);
      return loaded;
    } catch (const Error& error) {
      log::debug("the cached {} does not load: {}", spec.name, error.what());
      return nullptr;
    }
  });
}

int64_t Device::spilled_bytes(const KernelSpec& spec) {
  return std::stoll(verdict("spills\n" + key_of(spec), [&] {
    return CheckResult{std::to_string(kernel(spec).spilled_bytes)};
  }));
}

void Device::precompile(const KernelSpec& spec) {
  if (is_cached(spec)) return;
  run_isolated(DriverJob::build, [&] {
    const ExitDelay delay(CompilerJob::build);
    const std::string binary = compile_and_cache(spec, key_of(spec));
    // An OpenCL binary may be intermediate code, which the driver finishes and caches on loading.
    if (info_.backend() == Backend::opencl) load(binary, spec);
  });
}

bool Device::can_compile_ahead() const {
  return cache_->exists() && concurrent_compiler() && spare_cores() > 0;
}

void Device::compile_ahead(const KernelSpec& spec) {
  const std::string key = key_of(spec);
  schedule_compile(
      key, [spec, key, info = info_, cache = cache_, compiler = concurrent_compiler()] {
        if (cache->find(key)) return;  // From another process.
        run_isolated(DriverJob::build, [&] {
          cache->store(
              key, timed_compile(spec.name, [&] { return compiler(kernel_source(spec, info)); }));
        });
      });
}

bool Device::is_cached(const KernelSpec& spec) const {
  return cache_->find(key_of(spec)).has_value();
}

std::string Device::key_of(const KernelSpec& spec) const { return slot_of(spec).key; }

std::string Device::verdict(const std::string& question,
                            const std::function<CheckResult()>& check) {
  const std::string key = "verdict\n" + digest(question);
  std::unique_lock all_checks(checks_mutex_);
  CheckSlot& slot = checks_[key];
  all_checks.unlock();

  const auto lock = lock_patiently(slot.running);
  if (!slot.verdict) slot.verdict = cache_->find(key);
  if (!slot.verdict) {
    require_patience();
    // It runs kernels for the first time, and some drivers finish compiling them only then.
    const CheckResult result = isolated(DriverJob::build, check);
    slot.verdict = result.verdict;
    if (result.binds_other_processes) cache_->store(key, result.verdict);
  }
  return *slot.verdict;
}

std::string Device::compile_and_cache(const KernelSpec& spec, const std::string& key) {
  std::string binary =
      timed_compile(spec.name, [&] { return compile(kernel_source(spec, info_), spec); });
  cache_->store(key, binary);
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
