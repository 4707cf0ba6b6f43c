#include "cli/peers/peer.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"

namespace temper::impl::cli {
namespace {

constexpr PeerKind kPeers[] = {
    {"cublas", "cuBLAS", [](const DeviceInfo& d) { return d.ptx_architecture() > 0; }, open_cublas},
    {"clblast", "CLBlast", [](const DeviceInfo& d) { return d.backend() == Backend::opencl; },
     open_clblast},
    {"openblas", "OpenBLAS", [](const DeviceInfo& d) { return d.strings.type == DeviceType::cpu; },
     open_openblas},
};

int narrowed(int64_t size) {
  if (!std::in_range<int>(size)) fail(ErrorKind::unsupported, "{} is too large for an int", size);
  return static_cast<int>(size);
}

}  // namespace

std::vector<const PeerKind*> find_peers(std::string_view names, const DeviceInfo& device) {
  std::vector<const PeerKind*> kinds;
  for (const PeerKind& kind : kPeers) {
    if (names.empty() && kind.is_usual_on(device)) kinds.push_back(&kind);
  }
  std::istringstream list(lowercase(names));
  for (std::string item; std::getline(list, item, ',');) {
    if (trimmed(item) == "none") continue;
    const PeerKind* kind = std::ranges::find(kPeers, trimmed(item), &PeerKind::name);
    if (kind == std::end(kPeers)) {
      reject("'{}' is not a peer; use cublas, clblast, openblas or none", item);
    }
    if (std::ranges::count(kinds, kind) == 0) kinds.push_back(kind);
  }
  return kinds;
}

Entrant entrant_for(Trial& trial, const std::function<void()>& call,
                    const std::function<void()>& finish) {
  return {trial.check(call), round_of(call, finish)};
}

BlasSizes::BlasSizes(const Shape& shape)
    : m(narrowed(shape.m)),
      n(narrowed(shape.n)),
      k(narrowed(shape.k)),
      batch(narrowed(shape.batch)),
      lda(shape.trans_a == Transpose::none ? m : k),
      ldb(shape.trans_b == Transpose::none ? k : n),
      ldc(m) {}

int cblas_transpose(Transpose transpose) {
  if (transpose == Transpose::none) return 111;
  return transpose == Transpose::transpose ? 112 : 113;
}

}  // namespace temper::impl::cli
