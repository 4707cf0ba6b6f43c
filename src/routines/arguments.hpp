#pragma once

#include <initializer_list>
#include <string_view>

#include "core/error.hpp"
#include "routines/run.hpp"

// What routines have in common in taking their arguments.
namespace temper::impl {

/// Runs a routine's body, and starts the message of any error with the routine's name.
template <typename Body>
void as_routine(std::string_view name, const Body& body) try {
  body();
} catch (const Error& error) {
  fail(error.kind(), "{}: {}", name, error.what());
}

/// The kinds of view that an argument may be. Each rejects any other, and one that is out of
/// bounds.
View general(const View& view, std::string_view name);
View general_or_banded(const View& view, std::string_view name);
View symmetric_or_hermitian(const View& view, std::string_view name);
View triangular(const View& view, std::string_view name);
/// A row becomes a column.
View column(const View& view, std::string_view name);
View column_of(int64_t size, const View& view, std::string_view name);

void require_dense(const View& view, std::string_view name);
void require_real(const Scalar& scalar, std::string_view name);
void require_type(const View& view, std::string_view name, DType type);

/// What the caller calls the members of a Work. An operand without a name is not an argument.
struct Names {
  std::string_view a, b, c;
  std::string_view alpha = "alpha";
  std::string_view beta = "beta";
};

/// Checks the types, batches, scalars and overlaps, as every routine must, and runs the work.
void check_and_run(Queue& queue, const Work& work, const Names& names, const CallOptions& options);

}  // namespace temper::impl
