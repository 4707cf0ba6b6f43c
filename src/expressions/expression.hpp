#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/inline_vector.hpp"
#include "core/view.hpp"
#include "problems/functions.hpp"

// An expression as its caller states it. <temper/expression.h> says what each part means.
namespace temper::impl::fused {

inline constexpr size_t kMostRank = 8;
inline constexpr size_t kMostTerms = 4096;
inline constexpr size_t kMostArrays = 256;  ///< Of inputs, and of outputs.

using Extents = InlineVector<int64_t, kMostRank>;

/// A truth is 0 or 1, in an i8.
struct ElementType {
  DType type = DType::f32;
  bool is_truth = false;

  bool operator==(const ElementType&) const = default;
};

inline constexpr ElementType kTruth = {DType::i8, true};

struct Array {
  ElementType element;
  Extents sizes, strides;
  bool conjugated = false;
  Memory memory;
  int64_t offset = 0;

  bool empty() const { return std::ranges::count(sizes, 0) > 0; }
};

/// In the order of temper_operation, where `function` stands for many.
// clang-format off
enum class Operation : uint8_t {
  input, scalar, constant, cast, sum, mean, max, min, argmax, argmin, matmul, permute, reshape, slice, function,
  scaled
};
// clang-format on

struct Term {
  Operation operation;
  Function function = {};
  std::array<int, 3> arguments = {};  ///< Earlier terms. For an input or a scalar, its number.
  ElementType element;
  Extents integers;
  bool keeps_axes = false;
  Number value;

  int arity() const;
};

struct Expression {
  std::vector<Term> terms;
  std::vector<int> results;
  std::vector<std::string> input_names;
};

/// For a number that a kernel uses as an integer: it has come through a double.
void require_exact_integer(Number value);

/// A term's text, down to a few levels.
std::string to_string(const Expression& expression, int term, int depth = 4);

/// As Python prints a tuple.
std::string to_string(const Extents& shape);

std::string_view name_of(ElementType element);

}  // namespace temper::impl::fused
