#pragma once

#include "routines/steps.hpp"

// The steps of the routines that have them.
namespace temper::impl {

void symm_steps(const Call& call, Steps& steps);
void syr2k_steps(const Call& call, Steps& steps);
void convgemm_steps(const Call& call, Steps& steps);
void triangle_steps(const Call& call, Steps& steps);
void trmv_steps(const Call& call, Steps& steps);

bool trmv_needs_steps(const Problem& problem, int64_t scratch_limit);
bool has_narrow_result(const Problem& problem, int64_t scratch_limit);

}  // namespace temper::impl
