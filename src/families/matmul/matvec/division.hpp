#pragma once

#include <cstdint>

#include "families/family.hpp"

// What the families of the matrix-vector product share.
namespace temper::impl {

/// Where the terms of a row are; mirrors kernels/matmul/matvec/matvec_rows.cl.
enum class Terms : uint8_t { partials, matrix, staged };

/// How the matrix is cut up; kernels/matmul/matvec/terms.h describes the members.
struct Division {
  Operand lines;
  bool spreads = false, gathers = false;
  int64_t segment = 1, segments = 1, range = 1, ranges = 1;
  int64_t spread_pitch = 0, gathered_start = 0, gathered_pitch = 0, partials = 0;
};

/// Finds the matrix's lines, and what is done with them.
Division undivided(const Operand& a);

inline int64_t value_bytes(const Product& product) {
  return size_of(accumulator_of(product.a().type));
}

/// With the sizes that kernels/matmul/matvec/terms.h needs. `stages` leaves the result in scratch
/// memory for a later launch, since it overwrites b.
Launch matvec_launch(std::string_view kernel, const Product& product, const Division& division,
                     int64_t groups, int64_t group_size = 1, int64_t local_bytes = 0,
                     bool stages = false);

/// Adds the launch of matvec_rows.cl that sums so many terms for each row.
void add_rows_launch(const Product& product, const Target& target, const Division& division,
                     int64_t terms, Terms source, bool stages, Plan& plan);

}  // namespace temper::impl
