#pragma once

#include <functional>

#include "expressions/schedule.hpp"
#include "routines/run.hpp"

namespace temper::impl::fused {

/// One call's arrays and numbers.
struct Bindings {
  std::span<const Array> inputs, outputs;
  std::span<const Number> scalars;
};

/// Rejects an array with an element outside its memory.
void require_in_bounds(const Array& array, std::string_view kind, size_t index);

/// Rejects outputs that share a byte, and says how each lies to each input.
void find_sharing(const Bindings& bindings, std::vector<Sharing>& sharing);

/// Enqueues the steps, and shows each to `note` as it does.
void evaluate(Queue& queue, const Schedule& schedule, const Bindings& bindings,
              const CallOptions& options, void (*note)(const Call&) = nullptr);

/// A line for each step, with what it computes and the config that would serve it.
std::string explain(Queue& queue, const Schedule& schedule, const Bindings& bindings);

}  // namespace temper::impl::fused
