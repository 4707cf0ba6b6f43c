#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <span>
#include <string_view>
#include <vector>

#include "core/capabilities.hpp"
#include "core/config.hpp"
#include "families/plan.hpp"

namespace temper::impl {

inline constexpr int64_t kDefaultScratchLimit = 64 * kMiB;

/// What a plan must fit.
struct Target {
  DeviceInfo device;
  int64_t scratch_limit = kDefaultScratchLimit;
  /// If not 0, a product divides k into this many parts. A check thus reaches each way of storing.
  int64_t forced_k_splits = 0;
  bool forces_stream_k = false;  ///< Likewise, in a family that has it.
  /// Only the plan's time and limits are wanted, so a family may leave its launches in outline.
  bool only_estimates = false;
  /// The time is that of a short round, as in records, where the device is not yet at its limit on
  /// power. A program's calls go on for longer.
  bool is_burst = false;
};

inline bool is_cpu(const Target& target) { return capabilities_of(target.device).runs_like_cpu; }

struct Parameter {
  std::string_view name;
  std::vector<int64_t> values;  ///< All that are allowed, ascending.
  int64_t safe;                 ///< The safe values together run on any device.
};

/// A kernel with its parameters and its rules.
struct Family {
  std::string_view name;
  int64_t version;  ///< Raised when a change to the kernel outdates its measured times.
  std::vector<Parameter> parameters;

  /// Whether the problem is of a kind that its kernels compute.
  bool (*solves)(const Problem&);

  // These three are asked only about a problem that it solves, so they may take it as its kind.

  /// Whether it is worth considering here. `plan` may accept more, for overrides and tests.
  std::function<bool(const Problem&, const Target&)> suits;
  std::function<Planned(const Problem&, const Config&, const Target&)> plan;
  /// Plausible configs for the cost model to rank. Some may be refused.
  std::function<std::vector<Config>(const Problem&, const Target&)> starting_points;
};

// Each is defined in its folder. docs/architecture.md says what they are for.
const Family& gemm_family();
const Family& gemm_registers_family();
const Family& gemm_cpu_family();
const Family& gemm_sm90_family();
const Family& gemm_direct_family();
const Family& gemm_quantized_family();
const Family& gemm_skinny_family();
const Family& matvec_family();
const Family& matvec_band_family();
const Family& trisolve_family();
const Family& map_family();
const Family& transpose_family();
const Family& reduce_family();
const Family& fold_lines_family();
const Family& givens_family();
const Family& panel_family();
const Family& interchange_family();
const Family& unpack_reflectors_family();

std::span<const Family* const> all_families();

/// Null for an unknown name.
const Family* find_family(std::string_view name);

/// The families that solve the problem, and suit it and the target.
std::vector<const Family*> families_for(const Problem& problem, const Target& target);

/// The launches that solve the problem with this config, or why it cannot. A pure function.
Planned plan(const Problem& problem, const Config& config, const Target& target);

/// The safe values, but for the changes.
Config safe_config(const Family& family, const NamedIntegers& changes = {});

/// Drawn evenly from the family's configs that `plan` accepts; nothing if none turns up.
std::optional<Config> random_accepted_config(const Family& family, const Problem& problem,
                                             const Target& target, std::mt19937_64& random);

}  // namespace temper::impl
