#include "compat/blas/device.hpp"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <string>
#include <variant>

#include "compat/blas/settings.hpp"

namespace temper::system_blas {
namespace {

std::atomic<bool> has_tried_to_open = false;
std::atomic<bool> is_driver_inherited = false;
std::atomic<bool> is_forked_or_ending = false;

/// The main thread's own objects are destroyed before any exit handler runs.
struct ExitWatch {
  ~ExitWatch() {
    if (syscall(SYS_gettid) == getpid()) is_forked_or_ending = true;
  }
};

[[gnu::constructor]] void watch_for_forks_and_exit() {
  thread_local const ExitWatch watch;
  pthread_atfork(nullptr, nullptr, [] {
    is_forked_or_ending = true;
    is_driver_inherited = has_tried_to_open.load();
  });
}

/// The ranks on a machine take turns among the devices that are like the one they would all choose.
std::string device_of_this_rank() {
  const std::string& selector = settings().device;
  const std::optional<int64_t> rank = settings().local_rank;
  const bool is_id = selector.find(':') != std::string::npos;
  if (!rank || is_id) return selector;
  const DeviceInfo best = find_device(selector);
  std::vector<DeviceInfo> alike = devices();
  std::erase_if(alike, [&](const DeviceInfo& device) {
    return device.backend != best.backend || std::string_view(device.name) != best.name;
  });
  return alike[*rank % alike.size()].id;
}

}  // namespace

Device::Device() : queue_(device_of_this_rank()), info_(queue_.device()) {}

Device& Device::shared() {
  if (is_driver_inherited) {
    throw Error(TEMPER_NO_DEVICE, "a forked child cannot use the device that its parent opened");
  }
  has_tried_to_open = true;
  using Opened = std::variant<Device*, std::string>;
  static const Opened& opened = *new Opened([]() -> Opened {
    try {
      auto* device = new Device;
      // For an exit on another thread. Handlers run in reverse, so this precedes the driver's.
      std::atexit([] { is_forked_or_ending = true; });
      return device;
    } catch (const Error& error) {
      return error.what();
    }
  }());
  if (const auto* reason = std::get_if<std::string>(&opened))
    throw Error(TEMPER_NO_DEVICE, *reason);
  Device& device = *std::get<Device*>(opened);
  if (device.has_failed_) throw Error(TEMPER_NO_DEVICE, "the device's driver has failed");
  return device;
}

bool Device::is_open() { return has_tried_to_open; }

bool Device::is_risky() { return is_forked_or_ending; }

Queue& Device::copy_queue() {
  if (!copy_queue_) copy_queue_.emplace(info_.id);
  return *copy_queue_;
}

Buffer& Device::buffer(size_t index, int64_t bytes) {
  std::optional<Buffer>& buffer = buffers_.at(index);
  if (buffer && buffer->size() >= bytes) return *buffer;
  // Spare room saves a program whose sizes grow from allocating at every call.
  const auto doubled = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(bytes)));
  const int64_t roomy = std::min(doubled, info_.max_buffer_bytes / 16);
  return buffer.emplace(queue_, Type::i8, std::max(bytes, roomy));
}

void Device::require_ready(const std::function<void(Queue&)>& routine) {
  if (waits_for_kernels_) return;
  queue_.set_call_mode(CallMode::prepares);
  const auto restore = [](Queue* queue) {
    temper_queue_set_call_mode(queue->handle(), TEMPER_CALL_WAITS);
  };
  const std::unique_ptr<Queue, decltype(restore)> restores_mode(&queue_, restore);
  routine(queue_);
}

void Device::run(std::span<const Operand> operands, const Routine& routine) {
  const PackedOperands packed = PackedOperands::of_call(operands);
  Buffer& memory = buffer(0, packed.size());
  std::vector<View> views(operands.size());
  for (size_t i = 0; i < views.size(); ++i) views[i] = packed.view(i, memory);
  require_ready([&](Queue& queue) { routine(queue, views); });
  transfer_.send(queue_, packed, memory);
  routine(queue_, views);
  transfer_.fetch(queue_, packed, memory);
}

}  // namespace temper::system_blas
