#pragma once

#include "families/plan.hpp"

// How kernels find the codes and the scales of a quantised product.
namespace temper::impl {

/// The values along k that are decoded together.
inline constexpr int64_t kRun = 32;

/// How a factor's scales change along k; mirrors kernels/matmul/quantized/scales.h.
enum class Scaling : uint8_t { none, of_lines, of_blocks };

/// A line is a row of a, or a column of b.
struct FactorScales {
  Scaling scaling = Scaling::none;
  bool has_one_per_line = false;
};

FactorScales scales_of_a(const Product& product);
FactorScales scales_of_b(const Product& product);

/// With the buffers, sizes and defines that the kernel finds them by.
void add_scales(const Product& product, Launch& launch);

/// All that kernels/matmul/quantized/factors.h needs.
void add_factors(const Product& product, Launch& launch);

double code_loads_per_run(const Product& product);

/// For each value of a, roughly, from its load until it is an f32.
double decoding_instructions(const Product& product);

}  // namespace temper::impl
