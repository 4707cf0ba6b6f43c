#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/kernel.hpp"
#include "problems/problem.hpp"

namespace temper::impl {

/// The 64-bit integers that a kernel finds by name in its argument `sizes`.
class NamedSizes {
 public:
  /// A member with a type opens a struct, and one without a name ends it.
  struct Member {
    std::string_view name;
    int64_t value = 0;
    std::string_view type;

    bool operator==(const Member&) const = default;
  };

  NamedSizes() = default;
  NamedSizes(std::initializer_list<Member> members) : members_(members) {}

  NamedSizes& add(std::initializer_list<Member> members);
  /// As a struct, of a type that the kernel can name.
  NamedSizes& add(std::string_view name, std::string_view type, const NamedSizes& inner);

  const std::vector<Member>& members() const { return members_; }
  size_t value_count() const;
  void append_values(std::vector<int64_t>& values) const;

  bool operator==(const NamedSizes&) const = default;

 private:
  std::vector<Member> members_;
};

/// The members of a kernel's Band: all that places the elements of any structure and storage.
NamedSizes band_of(const Layout& layout);

/// How a run of elements down a column is loaded and stored; mirrors kernels/common/run.h.
enum class Access : uint8_t { strided, adjacent, chunked, repeated };

/// An operand as a kernel gets it: as `operands.NAME`, with its layout in `sizes.NAME`.
struct BufferArgument {
  enum class Use : uint8_t {
    input,    ///< The kernel's own code reads it.
    output,   ///< A formula may read its old value.
    element,  ///< A formula reads it element by element.
    scalar,   ///< A formula reads one value for each matrix.
  };

  std::string_view name;
  Slot slot;
  Use use;
  Operand operand;       ///< The plan may have cut, turned or reversed it...
  int64_t shift = 0;     ///< ...so that it starts this many elements further on.
  bool is_band = false;  ///< Its layout is a Band, not only Strides.
  bool by_offsets = false;
  bool is_shared_column = false;  ///< It has one column, which repeats.
  Access access = Access::strided;
  Formula leaf;  ///< What stands for it in formulas.

  bool operator==(const BufferArgument&) const = default;
};

BufferArgument reads(std::string_view name, const Problem& problem, Slot slot);
BufferArgument writes(std::string_view name, const Problem& problem, Slot slot);
BufferArgument as_band(BufferArgument buffer);

inline constexpr int64_t kFlagCount = 16384;

struct Launch {
  KernelSpec kernel;  ///< Without its generated parts; see spec_of.
  int64_t groups = 1;
  NamedSizes sizes;
  std::vector<BufferArgument> buffers;
  /// As the argument `flags`: kFlagCount words that are 0 between kernels, for groups to signal by.
  bool takes_flags = false;
  bool takes_scratch = false;                                  ///< As its last argument, `scratch`.
  std::vector<std::pair<std::string_view, Formula>> formulas;  ///< Each becomes a function.
  std::vector<TensorMap> tensor_maps;  ///< Up to five; they become one more argument.
  int64_t repeats = 1;                 ///< If more, the first of `sizes` counts them from 0.
  /// If not 0, it runs in parts of so many groups. The last of `sizes` is each part's first group.
  int64_t groups_at_once = 0;
  bool needs_all_groups = false;  ///< They wait for each other, so it never runs in parts.

  DType value_type() const;

  void define(std::initializer_list<Define> defines);

  /// Also adds the buffers that the formula reads. Any output is among the buffers already.
  void add_formula(std::string_view name, Formula formula, const Problem& problem);

  /// As the buffers c, d, e and f, with the formulas new_c and so on.
  void add_outputs(std::span<const Map::Output> outputs, const Problem& problem, bool as_bands);

  bool operator==(const Launch&) const = default;
};

/// With the defines that kernels/common/types.h needs: for the problem's arithmetic, and for a
/// kernel whose own code reads one type and writes another.
KernelSpec kernel_for(std::string_view name, const Problem& problem, DType input, DType output,
                      int64_t group_size = 1, int64_t local_bytes = 0);

/// With no more than a device's limits apply to; see Target::only_estimates.
inline Launch outline_of_launch(int64_t groups, int64_t group_size, int64_t local_bytes) {
  return {.kernel = {.group_size = group_size, .local_bytes = local_bytes}, .groups = groups};
}

/// The launches that solve one problem, in order.
struct Plan {
  std::vector<Launch> launches;
  int64_t scratch_bytes = 0;
  double estimated_seconds = 0;  ///< From the family's cost model; never a measurement.
  /// An instruction or extension that the driver may turn out to lack or to get wrong.
  std::string_view relies_on;
};

/// Why a config cannot solve a problem on a device.
struct Refusal {
  std::string reason;
};

using Planned = std::variant<Plan, Refusal>;

}  // namespace temper::impl
