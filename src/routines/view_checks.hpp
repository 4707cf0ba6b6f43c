#pragma once

#include <string_view>

#include "problems/call.hpp"

// Checks of single arguments. Each rejects with a message that starts with the view's name.
namespace temper::impl {

/// Sizes are not negative, and every element lies inside the view's memory.
void require_in_bounds(const View& view, std::string_view name);

/// No two elements of an output, which is in bounds, are the same.
void require_distinct_elements(const View& output, std::string_view name);

/// Rejects an input that shares a byte with the output. Their elements may interleave.
void require_apart(const View& input, std::string_view input_name, const View& output,
                   std::string_view output_name);

/// The view has one matrix for each of the batch, or one for all.
void require_batch(const View& view, std::string_view name, int64_t batch);

/// The scalar suits a batch of results whose sums have this type.
void require_scalar(const Argument& scalar, std::string_view name, DType type, int64_t batch);

}  // namespace temper::impl
