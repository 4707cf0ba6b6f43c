// Decides who serves a call, and what happens when Temper cannot.

#include "compat/cublas/call.hpp"

#include <cmath>
#include <cstring>

#include "compat/common/offload.hpp"
#include "compat/common/report.hpp"
#include "compat/cublas/workspaces.hpp"
#include "os/environment.hpp"
#include "os/log.hpp"

namespace temper::cublas_face {
namespace {

using compat::Offload;

/// NVIDIA's own settings, as of the first call.
struct Environment {
  /// A program that sets this depends on getting the same bits each time.
  bool repeats_bits = !impl::environment_variable("CUBLAS_WORKSPACE_CONFIG").empty();
  bool forbids_tf32 = impl::environment_variable("NVIDIA_TF32_OVERRIDE") == "0";
  bool forces_tf32 = impl::environment_variable("NVIDIA_TF32_OVERRIDE") == "1";
};

const Environment& environment() {
  static const Environment shared;
  return shared;
}

bool takes_all() { return compat::offload_setting() == Offload::always; }

/// Then who serves a problem must not depend on what has happened before.
bool is_steady() { return takes_all() || environment().repeats_bits; }

double value_of_f16(uint16_t bits) {
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double magnitude =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? HUGE_VAL : std::nan("");
  return bits >> 15 != 0 ? -magnitude : magnitude;
}

template <typename Value>
Value read(const void* address) {
  Value value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

}  // namespace

Memory unbounded(const void* data, Type type) {
  return Memory::from_cuda(data, type, int64_t{1} << 56);
}

int64_t CublasCall::next_size() {
  const int64_t size = function().has_64_bit_sizes ? next_long() : next_int();
  require(size > 0);
  return size;
}

int CublasCall::next_option(int count) {
  const int32_t option = next_int();
  require(option >= 0 && option < count);
  return option;
}

Transpose CublasCall::transpose_of(int32_t code) {
  require(code >= 0 && code <= 2);
  return {.transposes = code != 0, .conjugates = code == 2};
}

Type CublasCall::type_of(int32_t code) {
  const std::optional<Type> type = cublas_face::type_of(code);
  require(type.has_value());
  return type.value_or(Type::f32);
}

bool CublasCall::may_take(const Work& work) const {
  return is_usual_ && handle_ != nullptr && (takes_all() || temper_wins(work));
}

bool CublasCall::takes(const Work& work, const std::optional<Computation>& computation) {
  constexpr int kDefaultMath = 0, kTf32Math = 3, kFullPrecisionSums = 16;
  if (!may_take(work)) return false;
  const Cublas& cublas = binding_.cublas;
  Settings own;
  int math = 0, pointer_mode = 0, units = 0;
  if (cublas.cublasGetMathMode(handle_, &math) != kSuccess ||
      cublas.cublasGetPointerMode_v2(handle_, &pointer_mode) != kSuccess ||
      cublas.cublasGetSmCountTarget(handle_, &units) != kSuccess ||
      cublas.cublasGetStream_v2(handle_, &own.stream) != kSuccess) {
    return false;
  }
  math &= ~kFullPrecisionSums;  // Temper's always are.
  if ((math != kDefaultMath && math != kTf32Math) || units != 0) return false;
  own.workspace = workspace_of(handle_);
  own.scalars_are_on_device = pointer_mode != 0;
  own.may_round = computation ? computation->may_round : math == kTf32Math;
  own.cublas_may_round = math == kTf32Math;
  return takes_under(work, own);
}

bool CublasCall::takes_under(const Work& work, const Settings& given) {
  // Choosing a kernel takes a fraction of the time of so much work.
  constexpr double kWorthChoosing = 0x1p35;
  settings_ = given;
  if (environment().forbids_tf32) settings_.may_round = settings_.cublas_may_round = false;
  const bool is_rounded =
      settings_.may_round || settings_.cublas_may_round || environment().forces_tf32;
  if (!may_take(work) || (!takes_all() && is_rounded && work.routine >= Routine::syrk))
    return false;
  gpu_ = Gpu::current();
  if (!gpu_ || (!takes_all() && !gpu_->is_measured())) return false;
  lock_ = std::unique_lock(gpu_->mutex());
  if (is_steady()) return true;
  return (work.multiply_adds() >= kWorthChoosing || gpu_->has_seen(work)) && !gpu_->is_resting();
}

View CublasCall::matrix(Transpose op, const void* data, Type type, int64_t rows, int64_t cols,
                        int64_t lead) {
  return compat::matrix_after(op, rows, cols, [&](int64_t height, int64_t width) {
    require(data != nullptr && lead >= height);
    return strided(unbounded(data, type), height, width, 1, lead);
  });
}

View CublasCall::vector(const void* data, int64_t size, int64_t increment) {
  require(data != nullptr);
  return vector_of(unbounded(data, function().type), size, increment);
}

std::complex<double> CublasCall::number_at(const void* scalar, Type type) {
  require(scalar != nullptr);
  if (scalar == nullptr) return 0;
  switch (type) {
    case Type::f16: return value_of_f16(read<uint16_t>(scalar));
    case Type::f32: return read<float>(scalar);
    case Type::f64: return read<double>(scalar);
    case Type::c32: return read<std::complex<float>>(scalar);
    default: return read<std::complex<double>>(scalar);
  }
}

Scalar CublasCall::scalar(const void* scalar, Type type) {
  if (!settings_.scalars_are_on_device) return number_at(scalar, type);
  require(scalar != nullptr && type != Type::f16);
  return Scalar::on_device(scalars_.at(scalar_count_++) = element_of(unbounded(scalar, type)));
}

Scalar CublasCall::factor(const void* scalar, Type type) {
  require(settings_.scalars_are_on_device || number_at(scalar, type) != 0.0);
  return this->scalar(scalar, type);
}

bool CublasCall::is_captured() const {
  int state = 0;
  return settings_.stream != nullptr &&
         (driver().cuStreamIsCapturing(settings_.stream, &state) != kSuccess || state != 0);
}

Status CublasCall::enqueue_and_count(const std::function<void(Queue&)>& enqueue) {
  constexpr uintptr_t kWorkspaceAlignment = 256;
  if (!is_usual_) return kLeftToCublas;
  std::optional<int64_t> launches_before;
  try {
    Queue& queue = gpu_->queue();
    queue.set_cuda_stream(settings_.stream);
    // Graphs that were captured with one workspace may replay side by side, so each gets its own.
    const auto [memory, bytes] = settings_.workspace;
    const bool has_workspace = bytes >= Gpu::kScratchBytes && !is_captured() &&
                               reinterpret_cast<uintptr_t>(memory) % kWorkspaceAlignment == 0;
    queue.set_cuda_workspace(has_workspace ? memory : nullptr, Gpu::kScratchBytes);
    queue.set_math_mode(settings_.may_round ? MathMode::tf32 : MathMode::standard);
    queue.set_call_mode(is_steady() ? CallMode::waits : CallMode::if_ready);
    launches_before = queue.launch_count();
    enqueue(queue);
  } catch (const Error& error) {
    if (error.status() == TEMPER_NOT_READY) return kLeftToCublas;
    if (!launches_before || gpu_->queue().launch_count() == *launches_before) {
      impl::log::debug("{} goes to cuBLAS: {}", function().name, error.what());
      if (error.status() != TEMPER_INVALID_ARGUMENT) gpu_->note_failure();
      return kLeftToCublas;
    }
    has_run_ = true;
    impl::log::warn("{} failed after its work had begun: {}", function().name, error.what());
    return kExecutionFailed;
  }
  has_run_ = true;
  gpu_->note_success();
  compat::count_call(function().name, gpu_->id());
  return kSuccess;
}

Status CublasCall::run_for_result(void* result, Type type,
                                  const std::function<void(Queue&, const View&)>& enqueue) {
  require(result != nullptr);
  if (settings_.scalars_are_on_device) {
    return run([&](Queue& queue) { enqueue(queue, element_of(unbounded(result, type))); });
  }
  require(!is_captured());
  std::optional<HostBuffer> buffer;
  Status status = run([&](Queue& queue) {
    buffer = gpu_->take_result_buffer();
    enqueue(queue, element_of(unbounded(buffer->bytes().data(), type)));
  });
  if (status == kSuccess) {
    lock_.unlock();
    if (driver().cuStreamSynchronize(settings_.stream) != kSuccess) status = kExecutionFailed;
    const auto size = static_cast<size_t>(detail::bytes_of(type, 1));
    if (status == kSuccess) std::memcpy(result, buffer->bytes().data(), size);
    lock_.lock();
  }
  if (buffer) gpu_->give_back(std::move(*buffer));
  return status;
}

}  // namespace temper::cublas_face
