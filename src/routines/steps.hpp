#pragma once

#include <vector>

#include "core/function_ref.hpp"
#include "families/family.hpp"
#include "routines/work.hpp"

// The routines that no one kernel family solves, as sequences of work that one does.
namespace temper::impl {

bool has_steps(const Problem& problem, int64_t scratch_limit);

/// Whether the steps keep an operand in the upper half of the scratch memory.
bool needs_workspace(const Work& work);

/// In order. `scratch` is as large as the limit, and needs a handle only to be launched on.
void for_each_step(const Work& work, const Memory& scratch,
                   const FunctionRef<void(const Work&)>& visit);

/// A step's problem, in a call under `mode`.
Problem problem_of_step(const Work& step, MathMode mode);

/// A problem that a family solves, and how often a call runs it.
struct Part {
  Problem problem;
  int64_t count = 1;
};

/// Most arithmetic first. A problem without steps is its own only part.
std::vector<Part> parts_of(const Problem& problem, const Target& target);

}  // namespace temper::impl
