#pragma once

#include "verify/inputs.hpp"

// The reference and the miniature of a product that decodes its factors.
namespace temper::impl {

/// As the functions of sums.hpp. Where a has blocks, its contents are their bytes.
Repeating<Bounded> quantized_sums(const Product& product, Inputs& inputs);

/// Gives a miniature, whose other operands have shrunk already, its depth and its scales.
void fit_quantized(const Product& original, Problem& small);

}  // namespace temper::impl
