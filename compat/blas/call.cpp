// Decides where a call runs, and what happens when it cannot.

#include "compat/blas/call.hpp"

#include <fmt/core.h>

#include "compat/blas/floating_point.hpp"
#include "compat/blas/host.hpp"
#include "compat/blas/settings.hpp"
#include "compat/common/report.hpp"

namespace temper::system_blas {
namespace {

double bytes_to_copy(std::span<const Operand> operands) {
  int64_t bytes = 0;
  for (const Operand& operand : operands) {
    const int64_t ways = operand.access == Access::update ? 2 : 1;
    if (operand.access != Access::none) {
      bytes += ways * operand.rows * operand.cols * size_of(operand.type);
    }
  }
  return static_cast<double>(bytes);
}

Device& device_for(Type type) {
  Device& device = Device::shared();
  if (is_double(type) && device.info().has_fp64 == 0) {
    throw Error(TEMPER_UNSUPPORTED, fmt::format("{} has no double precision", device.info().name));
  }
  return device;
}

/// Such an obstacle will meet every call of the function.
bool is_lasting(temper_status status) {
  return status == TEMPER_NO_DEVICE || status == TEMPER_UNSUPPORTED;
}

}  // namespace

/// Each host library has a pace of its own.
Forecast& BlasCall::forecast() const {
  static auto& mutex = *new std::mutex;
  static auto& by_host = *new std::map<const Gemms*, Forecast>;
  std::unique_lock lock(mutex);
  if (const auto found = by_host.find(entry_.gemms); found != by_host.end()) return found->second;
  lock.unlock();
  const double flops = host_flops_per_core(entry_.gemms);
  lock.lock();
  return by_host.try_emplace(entry_.gemms, flops, settings().cores).first->second;
}

bool BlasCall::has_host() {
  return find_host_function(entry_) || (allows_any_host_ && has_host_blas());
}

void BlasCall::forward_small_calls() {
  // The report counts each call.
  if (has_host_function() && !compat::is_reporting()) entry_.forwards_small_calls = true;
}

bool BlasCall::leave_to_host() {
  is_for_host_ = has_host();
  if (is_for_host_) compat::count_call(entry_.name, "host");
  return is_for_host_;
}

void BlasCall::offload(std::span<const Operand> operands, const Routine& routine) {
  offload(operands, [&](Device& device) { device.run(operands, routine); });
}

void BlasCall::offload(std::span<const Operand> operands, const std::function<void(Device&)>& job) {
  work_.routine = &entry_;
  if (!is_small()) work_.bytes = bytes_to_copy(operands);
  try {
    if (tries_device(job)) return;
    if (settings().offload != Offload::always) forward_small_calls();
  } catch (const OutputSpoilt& error) {
    stop(fmt::format("{} was cut off while its result was being copied: {}", entry_.name,
                     error.what()));
  } catch (const Error& error) {
    explain_fallback(error.status(), error.what());
  } catch (const std::exception& error) {
    explain_fallback(TEMPER_INTERNAL_ERROR, error.what());
  }
  leave_to_host();
}

/// Returns false if the host BLAS is there and is the better choice. Throws if the device fails.
bool BlasCall::tries_device(const std::function<void(Device&)>& job) {
  const Offload mode = settings().offload;
  if (mode == Offload::never && !has_host())
    throw Error(TEMPER_NO_DEVICE, "TEMPER_OFFLOAD is never");
  if (mode == Offload::never || (Device::is_risky() && has_host())) return false;
  const bool chooses = mode == Offload::automatic && has_host();
  if (chooses && is_small()) return false;
  // Kernels round to nearest, keep subnormal numbers and never trap.
  if (!has_default_floating_point_modes() && has_host()) return false;
  if (!rounds_to_nearest()) throw Error(TEMPER_UNSUPPORTED, "a device can only round to nearest");

  // The exceptions of Temper's own arithmetic are not the program's.
  const DefaultFloatingPoint default_environment;
  const auto lock =
      chooses ? claim_device_if_it_wins() : std::unique_lock(device_for(type()).mutex());
  if (!lock) return false;
  Device& device = Device::shared();
  device.set_waits_for_kernels(!chooses);
  try {
    job(device);
  } catch (const Error& error) {
    if (error.status() == TEMPER_NOT_READY) {
      trial_.reset();
      return false;
    }
    device.drop_buffers();
    if (error.status() == TEMPER_DRIVER_ERROR) device.give_up();
    throw;
  } catch (...) {
    device.drop_buffers();
    throw;
  }
  compat::count_call(entry_.name, device.info().id);
  return true;
}

/// Starts a trial on one side or the other. It ends with the call, so a device that fails is
/// charged with the host's time too.
std::unique_lock<std::mutex> BlasCall::claim_device_if_it_wins() {
  std::unique_lock<std::mutex> lock;
  bool is_cpu = false;
  if (Device::is_open() || forecast().repays_opening(work_)) {
    Device& device = device_for(type());
    is_cpu = device.info().type == TEMPER_CPU;
    // While another thread has the device, the host is free.
    if (forecast().choose(work_, is_cpu) == Place::device) {
      lock = std::unique_lock(device.mutex(), std::try_to_lock);
    }
  }
  trial_ = {lock ? Place::device : Place::host, is_cpu};
  return lock;
}

void BlasCall::end_trial() noexcept try {
  const DefaultFloatingPoint default_environment;
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - trial_->start;
  forecast().note(work_, trial_->place, trial_->device_is_cpu, taken.count());
} catch (const std::bad_alloc&) {
  debug("there is no memory to note a call's time");
}

void BlasCall::explain_fallback(temper_status status, const char* reason) {
  if (!has_host()) {
    stop(fmt::format(
        "cannot compute {}: {}. There is no other BLAS with that function to fall back on: install "
        "one (apt install libopenblas0), or name one in TEMPER_HOST_BLAS",
        entry_.name, reason));
  }
  if (is_lasting(status)) forward_small_calls();

  static std::atomic<unsigned> explained = 0;
  if ((explained.fetch_or(1U << status) & (1U << status)) != 0) return;
  const bool wants_device = settings().offload == Offload::always || !settings().device.empty();
  (wants_device || !is_lasting(status) ? warn : debug)(
      fmt::format("{} goes to the host BLAS: {}", entry_.name, reason));
}

}  // namespace temper::system_blas
