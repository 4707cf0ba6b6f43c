#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/peers/peer.hpp"
#include "cli/support/progress.hpp"
#include "cli/support/report.hpp"
#include "database/query.hpp"

namespace temper::impl::cli {

/// What one library did with one row.
struct Measurement {
  std::optional<double> seconds;  ///< Only for a right result.
  std::optional<Verdict> verdict;
  std::string failure;  ///< Why there is no time.

  /// "wrong" or "refused", for a table's cell.
  const char* failure_in_a_word() const { return verdict ? "wrong" : "refused"; }
};

/// A workload timed with Temper and with its peers.
struct Comparison {
  struct PeerStatus {
    const PeerKind* kind;
    std::string missing;  ///< Why it could not be opened; empty if it was.
    std::string version;
  };
  struct Row {
    WorkloadRow call;
    std::optional<Candidate> chosen;
    Measurement ours;
    std::vector<Measurement> theirs;  ///< By peer.
    std::optional<double> noise;      ///< See noise_of.

    /// The peer's time over ours.
    std::optional<double> ratio(size_t peer) const;
  };

  std::vector<PeerStatus> peers;
  std::vector<Row> rows;
  std::optional<double> copy_bytes_per_second;  ///< Read plus written.

  /// For a routine whose speed is that of the memory: the rate at which it moves what it must.
  std::optional<double> share_of_copy(const Row& row) const;

  /// Of the rows that both have timed.
  std::vector<double> ratios(size_t peer) const;
};

/// Checks each library's result on each row, and then times those that are right, turn by turn.
Comparison compare(const Workload& workload, Queue& queue, std::span<const PeerKind* const> peers,
                   Progress& progress, Timing timing = Timing::wall);

/// In sentences: the mean ratio to each peer, and why a peer is missing or has no time on a row.
std::vector<std::string> findings_against_peers(const Comparison& comparison);

Chart chart_of(const Comparison& comparison);

/// In GFLOP/s.
double rate_of(const WorkloadRow& call, double seconds);

}  // namespace temper::impl::cli
