#pragma once

#include <vector>

#include "routines/routine.hpp"
#include "routines/workspace.hpp"

// A call that no one kernel family solves runs as steps: calls that one does.
namespace temper::impl {

/// Where a composite routine puts its steps, in order.
class Steps {
 public:
  // A warm call gives lambdas that capture one reference, which these hold without allocating.
  using Visit = std::function<void(const Call&)>;
  using Scratch = std::function<Memory()>;

  /// `scratch` is as large as the limit, and needs a handle only to be launched on.
  Steps(MathMode mode, const Scratch& scratch, const Visit& visit)
      : mode_(mode), scratch_(scratch), visit_(visit) {}

  Memory scratch() const { return scratch_(); }

  Call call_of(const Routine& routine, const Arguments& arguments, const Window& window = {}) const;

  void emit(const Call& call) const;
  void emit(const Routine& routine, const Arguments& arguments) const {
    emit(call_of(routine, arguments));
  }

  /// Set while the steps keep an operand in a Workspace, so that their kernels keep out of it.
  bool uses_workspace = false;

 private:
  MathMode mode_;
  const Scratch& scratch_;
  const Visit& visit_;
};

/// Consecutive matrices of the call's batch.
Call slice_of(Call call, int64_t first, int64_t count);

bool has_steps(const Problem& problem, int64_t scratch_limit);

void for_each_step(Call call, int64_t scratch_limit, const Steps::Scratch& scratch,
                   const Steps::Visit& visit);

/// What kernels get of a problem that is small enough to be a step of its own routine.
Problem as_step(Problem problem);

/// A problem that a family solves, and how often a call runs it.
struct Part {
  Problem problem;
  int64_t count = 1;
};

/// Most arithmetic first. A problem without steps is its own only part. Steps are left out only
/// where a host scalar is 0 or 1, so any other value gives all that the problem may run.
std::vector<Part> parts_of(const Problem& problem, const Target& target, double scalars = 1);

}  // namespace temper::impl
