#pragma once

#include <cstdint>
#include <vector>

#include "families/family.hpp"

// What the families of the matrix-vector product share.
namespace temper::impl {

/// Mirrors kernels/matmul/matvec/matvec_rows.cl.
enum class Source : uint8_t { partials, matrix, staged };

/// How the matrix is cut up; mirrors kernels/matmul/matvec/terms.h.
struct Division {
  Operand lines;
  bool spreads = false, gathers = false;
  int64_t segment = 1, segments = 1, range = 1, ranges = 1;
  int64_t spread_pitch = 0, gathered_start = 0, gathered_pitch = 0, partials = 0;
};

/// Finds the matrix's lines, and what is done with them.
Division undivided(const Operand& a);

inline int64_t value_bytes(const Problem& problem) {
  return size_of(accumulator_of(problem.a.type));
}

std::vector<int64_t> sizes_of(const Problem& problem, const Division& division, int64_t team,
                              Source source, bool stages);

/// Adds the launch of matvec_rows.cl that sums so many terms for each row.
void add_rows_launch(const Problem& problem, const Target& target, const Division& division,
                     int64_t terms, Source source, bool stages, Plan& plan);

}  // namespace temper::impl
