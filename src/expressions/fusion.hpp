#pragma once

#include <optional>
#include <variant>

#include "expressions/graph.hpp"
#include "problems/problem.hpp"

namespace temper::impl::fused {

/// An array or a number, as one kernel sees it.
struct Use {
  int node;  ///< An input, a number, or a node that is stored.
  int64_t offset = 0;
  std::vector<int64_t> strides;  ///< Along each axis of the kernel.

  bool operator==(const Use&) const = default;
};

/// The nodes that one kernel computes. It loops over axes of its own, to which theirs are tied.
struct Fusion {
  std::vector<int> roots;     ///< That it stores.
  std::vector<int64_t> axes;  ///< Their sizes, of which none is 1.
  std::vector<Use> operands;  ///< By slot, from the roots on.
  InlineVector<Map::Output, kMostOutputs> outputs;
  DType value_type = DType::i8;

  InlineVector<LineFolds::Pass, kMostPasses> passes;
  std::vector<int> line_axes;

  /// Its factors are the last two operands, after their scales. It has the axis k, and those of m
  /// and n that are not 1.
  struct Product {
    struct Scales {
      Slot slot = kNoSlot;
      bool has_blocks_of_lines = false;  ///< Of the factor's rows or columns.
    };

    int m = kNone, n = kNone, k = kNone;
    size_t operand_count = 2;
    std::array<Scales, 2> scales;
  };
  std::optional<Product> product;

  std::vector<int>
      anchors;  ///< Its folds, or its product: the nodes that are dear to compute twice.
};

/// Which nodes go to memory.
using Stored = std::vector<bool>;

/// One kernel for the roots, which it computes from stored nodes. Failing that, a node that must be
/// stored first.
std::variant<Fusion, int> fuse(const Graph& graph, const Stored& stored,
                               const std::vector<int>& roots);

}  // namespace temper::impl::fused
