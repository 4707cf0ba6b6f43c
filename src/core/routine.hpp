#pragma once

#include <span>
#include <string_view>

#include "core/problem.hpp"

// The routines as workload files, commands and records name them.
namespace temper::impl {

/// A call in BLAS's terms, with column-major operands and tight leading dimensions. A triangle is
/// the lower one, and stands on the left.
struct Shape {
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  int64_t batch = 1;
  DType type = DType::f32;
  DType out_type = DType::f32;
  MathMode mode = MathMode::standard;
  Transpose trans_a = Transpose::none;
  Transpose trans_b = Transpose::none;
};

struct Routine {
  std::string_view name;
  Operation operation;
  /// What it takes from a Shape: any of "mnk", 'a' and 'b' for the transposes, '*' for the batch.
  std::string_view uses;
  /// Of its matrix. A Hermitian dot or ger conjugates one vector.
  Structure structure = Structure::general;
  Storage storage = Storage::dense;

  bool takes(char member) const { return uses.find(member) != std::string_view::npos; }
};

std::span<const Routine> all_routines();

/// Null for an unknown name.
const Routine* routine_named(std::string_view name);

/// Ignores case. Rejects an unknown name, listing the known ones.
const Routine& find_routine(std::string_view name);

const Routine& routine_of(const Problem& problem);

/// Rejects types that the operation does not take.
void require_types(Operation operation, DType input, DType output);

/// The type of the result where the caller names none.
DType usual_out_type(const Routine& routine, DType input);

}  // namespace temper::impl
