#pragma once

#include <string_view>

#include "core/view.hpp"

// What a product asks of factors that it decodes, whether a routine or an expression makes it.
namespace temper::impl {

/// For factors of which one is decoded: rejects types that do not go together.
void require_quantized_pair(DType a, DType b);

/// Rejects a length along k that is no whole number of the type's blocks.
void require_whole_blocks(DType type, int64_t length, std::string_view name);

/// The same for a factor with a row for each of the product's, and also rejects blocks that do not
/// lie one after another along its rows, or that are not aligned for their scales.
void require_blocks_along_rows(const View& factor, std::string_view name);

}  // namespace temper::impl
