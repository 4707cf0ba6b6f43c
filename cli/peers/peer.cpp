#include "cli/peers/peer.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

#include "cli/peers/factor_trial.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace temper::impl::cli {
namespace {

constexpr PeerKind kPeers[] = {
    {"cublas", "cuBLAS", [](const DeviceInfo& d) { return d.ptx_architecture() > 0; }, open_cublas},
    {"cusolver", "cuSOLVER", [](const DeviceInfo& d) { return d.ptx_architecture() > 0; },
     open_cusolver, false, true},
    {"clblast", "CLBlast", [](const DeviceInfo& d) { return d.backend() == Backend::opencl; },
     open_clblast},
    {"openblas", "OpenBLAS", [](const DeviceInfo& d) { return d.strings.type == DeviceType::cpu; },
     open_openblas, true, true},
};

}  // namespace

std::vector<const PeerKind*> find_peers(std::string_view names, const DeviceInfo& device,
                                        const Workload& workload) {
  std::vector<const PeerKind*> kinds;
  for (const PeerKind& kind : kPeers) {
    const auto is_served = [&](const WorkloadRow& call) {
      return is_factorization(call) ? kind.has_lapack : kind.has_blas;
    };
    if (names.empty() && kind.is_usual_on(device) && std::ranges::any_of(workload, is_served))
      kinds.push_back(&kind);
  }
  std::istringstream list(lowercase(names));
  for (std::string item; std::getline(list, item, ',');) {
    if (trimmed(item) == "none") continue;
    const PeerKind* kind = std::ranges::find(kPeers, trimmed(item), &PeerKind::name);
    if (kind == std::end(kPeers)) {
      reject("'{}' is not a peer; use cublas, cusolver, clblast, openblas or none", item);
    }
    if (std::ranges::count(kinds, kind) == 0) kinds.push_back(kind);
  }
  return kinds;
}

Entrant Peer::enter_factorization(const WorkloadRow& /*call*/, FactorTrial& /*trial*/,
                                  Timing /*timing*/) {
  fail(ErrorKind::unsupported, "it has no factorisations");
}

Round round_of(const Binder& bind, Trial& trial, Stream& stream, Timing timing) {
  if (timing == Timing::wall) return impl::round_of(bind(), [&stream] { stream.finish(); });
  trial.replicate(256 * kMiB);
  return device_round_of([bind] { bind()(); }, stream, trial);
}

Entrant entrant_for(const Binder& bind, Trial& trial, Stream& stream, Timing timing) {
  return {trial.check([&] { bind()(); }), round_of(bind, trial, stream, timing)};
}

BlasArguments::BlasArguments(const Trial& trial) {
  const Routine& routine = base_routine_of(trial.problem());
  const Arguments& given = trial.arguments();
  a = given[routine.a];
  c = given[routine.c];
  if (const Slot slot = routine.slot_of('b'); slot != kNoSlot) b = given[slot];
  Number* next = &alpha;
  for (const Argument& argument : given) {
    if (argument.source == Source::host) *std::exchange(next, &beta) = argument.value;
  }
}

std::string lapack_name_of(const WorkloadRow& call) {
  return "sdcz"[static_cast<int>(call.shape.type) - static_cast<int>(DType::f32)] + call.routine;
}

int narrowed(int64_t size) {
  if (!std::in_range<int>(size)) fail(ErrorKind::unsupported, "{} is too large for an int", size);
  return static_cast<int>(size);
}

int leading_dimension_of(View matrix, bool is_transposed) {
  if (is_transposed) matrix = transposed(matrix);
  if (matrix.rows > 1 && matrix.row_stride != 1)
    fail(ErrorKind::unsupported, "it needs matrices with adjacent elements");
  if (matrix.storage() != Storage::banded)
    return narrowed(std::max(matrix.col_stride, matrix.rows));
  return narrowed(std::max(matrix.col_stride, matrix.below + matrix.above) + 1);
}

int increment_of(const View& vector) {
  return narrowed(std::max({vector.row_stride, vector.col_stride, int64_t{1}}));
}

int cblas_transpose(Transpose transpose) {
  if (transpose == Transpose::none) return 111;
  return transpose == Transpose::transpose ? 112 : 113;
}

}  // namespace temper::impl::cli
