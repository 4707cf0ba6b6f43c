#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "dispatch/task.hpp"
#include "problems/call.hpp"

// What a row of the routine table says. The table itself is in table.cpp.
namespace temper::impl {

/// One of a routine's arguments. Its place in the signature is its slot in the problem.
struct ArgumentSpec {
  enum class Form : uint8_t { scalar, vector, general, general_or_banded, mirrored, triangular };
  enum Flag : uint8_t {
    kWritten = 1,
    kReal = 2,  ///< Even where the other arguments are complex.
    kRealIfHermitian = 4,
    kIndex = 8,
    kConjugatedIfHermitian = 16,  ///< In the example of a Hermitian variant, such as dotc.
    kShared = 32,                 ///< In an example, one serves the whole batch.
  };

  std::string_view name;
  Form form;
  /// Its rows and columns: each a digit, or a letter that stands for one size throughout. Of an
  /// image, p is the pixels, q the window's positions and d the depth of the patches. l is the
  /// lesser of m and n.
  std::string_view extents;
  /// What workload files and records call it: a, b, or c for the result.
  char letter = ' ';
  unsigned flags = 0;

  bool is(Flag flag) const { return (flags & flag) != 0; }
};

/// One of BLAS's names for a routine. Calls tell them apart by their views: hpmv is a symv.
struct Variant {
  std::string_view name;
  /// What it takes from a Shape: any of "mnk", 'a' and 'b' for the transposes, '*' for the batch.
  std::string_view uses;
  Structure structure = Structure::general;
  Storage storage = Storage::dense;
  std::optional<DType> out_type;

  bool takes(char member) const { return uses.find(member) != std::string_view::npos; }
};

class Steps;

constexpr unsigned bit_of(DType type) { return 1U << static_cast<unsigned>(type); }

struct Definition {
  std::vector<Variant> variants;  ///< Of two names for one thing, the first is the one written.
  int level;                      ///< BLAS's. Only level 3 takes a math mode.
  std::vector<ArgumentSpec> signature;
  decltype(Problem::kind) kind;
  unsigned input_types = bit_of(DType::i8) - 1;  ///< By default, those with a floating point.
  bool widens = false;                           ///< The result may have the type of the sums.
  /// Pairs of extents, of which the first cannot exceed the second.
  std::vector<std::string_view> at_most;
  /// Finishes the problem where the kind alone does not say all.
  void (*prepare)(Call&) = nullptr;
  /// For a routine that no one kernel family solves: it emits calls that one does.
  void (*steps)(const Call&, Steps&) = nullptr;
  /// Without this, a routine that has steps always takes them.
  bool (*needs_steps)(const Problem&, int64_t scratch_limit) = nullptr;
};

struct Routine final : Variant, Definition, RecordKeys {
  Routine(const Variant& variant, const Definition& definition);

  /// kNoSlot if it has no such argument.
  Slot slot_of(char letter) const;

  Task task_of(const Problem& problem) const override;
  std::optional<Problem> problem_of(const Task& task) const override;
  Problem with_vector_as_matrix(const Problem& problem) const override;
  bool is_on_vectors() const override { return level == 1; }

  Slot a, c;                      ///< A routine that works in place on one array has it as both.
  const Routine* base = nullptr;  ///< The first variant, which problems point to.
};

/// Every variant of every routine.
std::span<const Routine> all_routines();

/// Null for an unknown name.
const Routine* routine_named(std::string_view name);

/// Ignores case. Rejects an unknown name, listing the known ones.
const Routine& find_routine(std::string_view name);

struct RoutineName {
  consteval RoutineName(const char* name) { std::ranges::copy(std::string_view(name), text); }
  char text[12] = {};
};

/// Looks the name up only once.
template <RoutineName name>
const Routine& routine() {
  static const Routine& found = find_routine(name.text);
  return found;
}

inline const Routine& base_routine_of(const Problem& problem) {
  return static_cast<const Routine&>(*problem.keys);
}

/// The variant that the problem's views make it.
const Routine& routine_of(const Problem& problem);

/// Rejects types that the routine does not take.
void require_types(const Routine& routine, DType input, DType output);

/// The type of the result where the caller names none.
DType usual_out_type(const Routine& routine, DType input);

/// Gives a call its problem. Its arguments are those of the routine's signature, and valid. They
/// may be turned so that the result lies by columns, but stay arguments of the same routine.
void lower(const Routine& routine, Call& call, MathMode mode, const Window& window = {});

/// A row for each routine. <temper/temper.h> says what they compute.
std::vector<Definition> routine_table();

/// The same for <temper/lapack.h>, and for the steps of its routines.
std::vector<Definition> lapack_table();

/// Rejects arguments that the routine's signature does not allow: their forms, sizes, types,
/// batches and overlaps. A vector that is given as a row becomes a column.
void check_call(const Routine& routine, Arguments& arguments, const Window& window);

}  // namespace temper::impl
