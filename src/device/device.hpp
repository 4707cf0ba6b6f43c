#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "core/device_info.hpp"
#include "core/kernel.hpp"
#include "core/view.hpp"
#include "device/stream.hpp"
#include "os/cache_folder.hpp"

namespace temper::impl {

/// Page-locked host memory. It must not outlive its Device.
class HostMemory {
 public:
  virtual ~HostMemory() = default;
  virtual void* data() const = 0;
};

struct CheckResult {
  std::string verdict;
  bool binds_other_processes = true;  ///< Otherwise it holds only while the Device lives.
};

/// While this lives, its thread does not wait for a compile or a check. Where a Device would, it
/// throws NotReady.
class WithoutWaiting {
 public:
  WithoutWaiting();
  ~WithoutWaiting();
  WithoutWaiting(WithoutWaiting&&) = delete;
};

/// One device in one driver context. Thread-safe. Kernels and Streams must not outlive it.
class Device {
 public:
  explicit Device(DeviceInfo info);
  virtual ~Device() = default;

  const DeviceInfo& info() const { return info_; }

  /// The loaded kernel: from memory, else from the disk cache, else compiled now.
  /// Fails with ErrorKind::build_failed, and at once if the driver has refused its group before.
  /// Threads may build different kernels at once.
  const Kernel& kernel(const KernelSpec& spec);

  /// Kernel::spilled_bytes. Only the first process to ask has to build the kernel.
  int64_t spilled_bytes(const KernelSpec& spec);

  /// Puts the kernel in the disk cache without loading it.
  void precompile(const KernelSpec& spec);

  /// The same in the background, if `can_compile_ahead`. The Device need not outlive that.
  void compile_ahead(const KernelSpec& spec);
  bool can_compile_ahead() const;

  /// Whether the disk cache holds the kernel.
  bool is_cached(const KernelSpec& spec) const;

  /// Equal only for kernels whose binaries are interchangeable.
  std::string key_of(const KernelSpec& spec) const;

  /// What `check` once said to this question, in any process that shares the disk cache. The
  /// question holds the keys of the kernels that it is about. If `check` throws, there is no
  /// verdict.
  std::string verdict(const std::string& question, const std::function<CheckResult()>& check);

  virtual std::unique_ptr<Stream> create_stream() = 0;

  virtual std::unique_ptr<HostMemory> allocate_on_host(int64_t bytes) = 0;

  /// Describes a caller's memory, and rejects what this device cannot use. `bytes` counts only
  /// where the driver cannot tell the size.
  virtual Memory borrow(void* handle, int64_t bytes) const = 0;

 protected:
  /// A subclass calls this from its destructor, while its context still lives.
  void unload_kernels() { kernels_.clear(); }

  using SourceCompiler = std::function<std::string(const std::string&)>;

 private:
  friend class Buffer;

  virtual void* allocate(int64_t bytes, void* host) = 0;
  virtual void release(void* handle) noexcept = 0;
  virtual std::string compile(const std::string& source, const KernelSpec& spec) = 0;
  virtual std::unique_ptr<Kernel> load(const std::string& binary, const KernelSpec& spec) = 0;
  /// Whatever shapes a binary besides the source, the device and the driver.
  virtual std::string compile_options(const KernelSpec& spec) const = 0;
  /// One that needs no context, and runs beside other compiles. OpenCL's drivers promise neither,
  /// so there a guess could hold up a kernel that is needed.
  virtual SourceCompiler concurrent_compiler() const { return {}; }

  struct Slot {
    std::string key;  ///< In the disk cache.
    std::mutex building;
    std::unique_ptr<Kernel> kernel;
  };

  struct CheckSlot {
    std::mutex running;
    std::optional<std::string> verdict;
  };

  Slot& slot_of(const KernelSpec& spec) const;
  std::unique_ptr<Kernel> load_cached(const KernelSpec& spec, const std::string& key);
  std::string compile_and_cache(const KernelSpec& spec, const std::string& key);

  DeviceInfo info_;
  std::shared_ptr<const CacheFolder> cache_;
  mutable std::mutex kernels_mutex_;
  /// By spec, since putting a source together takes longer than the rest of a first call.
  mutable std::unordered_map<KernelSpec, Slot, KernelSpecHash> kernels_;
  std::mutex checks_mutex_;
  std::map<std::string, CheckSlot> checks_;
};

/// Device memory that Temper owns.
class Buffer {
 public:
  /// With `host`, the bytes there are its contents.
  Buffer(const std::shared_ptr<Device>& device, int64_t bytes, void* host = nullptr);

  const Memory& memory() const { return memory_; }
  Device& device() const { return *handle_.get_deleter().device; }

 private:
  struct Release {
    std::shared_ptr<Device> device;
    void operator()(void* handle) const { device->release(handle); }
  };

  std::unique_ptr<void, Release> handle_;
  Memory memory_;
};

/// A stream with the device that it runs on.
struct DeviceStream {
  std::shared_ptr<Device> device;
  std::unique_ptr<Stream> stream;
};

}  // namespace temper::impl
