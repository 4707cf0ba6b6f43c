#pragma once

#include "dispatch/task.hpp"

namespace temper::impl::fused {

/// The routine's problem that moves memory as this one does, whatever its formulas: gemm or gemv,
/// softmax, omatcopy or axpy. Its records serve this one.
Problem kin_of(const Problem& problem);

const RecordKeys& expression_keys(bool on_vectors);

}  // namespace temper::impl::fused
