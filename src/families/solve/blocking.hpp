#pragma once

#include <cstdint>

namespace temper::impl::triangular {

/// The parameters of the trisolve family; trisolve.cpp says what each means.
struct Blocking {
  int64_t threads, block, cols, step_rows, item_rows, item_cols, one_pass;
};

}  // namespace temper::impl::triangular
