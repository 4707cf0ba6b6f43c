#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "dispatch/queue.hpp"
#include "verify/timing.hpp"
#include "verify/trial.hpp"
#include "workload/workload.hpp"

namespace temper::impl::cli {

enum class Timing : uint8_t {
  wall,    ///< Calls back to back, on the same operands, by the host's clock.
  device,  ///< The device alone, on operands that come from memory.
};

/// Gives a call on the trial's arguments as they are now.
using Binder = std::function<std::function<void()>()>;

/// A library's call on a trial's operands: checked once, and ready to be timed.
struct Entrant {
  Verdict verdict;
  Round round;
};

class FactorTrial;

/// Another BLAS or LAPACK, opened at run time for `temper bench` alone.
class Peer {
 public:
  virtual ~Peer() = default;

  /// Fails with the reason if the library refuses the call. The entrant is valid while the trial
  /// lives, and until the next call of this function.
  virtual Entrant enter(const WorkloadRow& call, Trial& trial, Timing timing) = 0;

  /// The same for getrf, potrf or geqrf.
  virtual Entrant enter_factorization(const WorkloadRow& call, FactorTrial& trial, Timing timing);

  /// As the library gives it.
  virtual std::string version() const = 0;
};

struct PeerKind {
  std::string_view name;   ///< As in flags and JSON.
  std::string_view title;  ///< As its makers spell it.
  /// Whether it is compared with this device when no peer is named.
  bool (*is_usual_on)(const DeviceInfo&);
  /// Fails with the reason if the library is missing or cannot use the queue's device.
  std::unique_ptr<Peer> (*open)(Queue&);
  bool has_blas = true, has_lapack = false;
};

/// The kinds that a comma-separated list names, or "none"; for an empty list, the usual ones
/// that have some of the workload's routines.
std::vector<const PeerKind*> find_peers(std::string_view names, const DeviceInfo& device,
                                        const Workload& workload);

std::unique_ptr<Peer> open_cublas(Queue& queue);
std::unique_ptr<Peer> open_cusolver(Queue& queue);
std::unique_ptr<Peer> open_clblast(Queue& queue);
std::unique_ptr<Peer> open_openblas(Queue& queue);

/// For calls that work in order with `stream`.
Round round_of(const Binder& bind, Trial& trial, Stream& stream, Timing timing);

/// The same, after a check of the call.
Entrant entrant_for(const Binder& bind, Trial& trial, Stream& stream, Timing timing);

/// A trial's arguments by the names that BLAS gives them. Those that the routine lacks are empty.
struct BlasArguments {
  explicit BlasArguments(const Trial& trial);

  View a, b, c;
  Number alpha = 1, beta = 0;
};

/// With LAPACK's letter for the type, as in "dgetrf".
std::string lapack_name_of(const WorkloadRow& call);

/// Fails if the size is too large.
int narrowed(int64_t size);

/// Fails if BLAS cannot describe the matrix.
int leading_dimension_of(View matrix, bool is_transposed);
int increment_of(const View& vector);

/// CBLAS's numbers, which CLBlast uses too.
inline constexpr int kCblasColumnMajor = 102;
int cblas_transpose(Transpose transpose);

}  // namespace temper::impl::cli
