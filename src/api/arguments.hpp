#pragma once

#include <temper/temper.h>

#include <array>
#include <memory>
#include <string_view>
#include <vector>

#include "api/handles.hpp"
#include "routines/run.hpp"

// The arguments of routines, from their C form.
namespace temper::impl::api {

/// Nothing for TEMPER_BOOL, and for a number that is no temper_type.
std::optional<DType> dtype_of(int64_t type);
temper_type public_type_of(DType type);

MathMode math_mode_of(int64_t mode, const temper_queue& queue);

/// Rejects a buffer of another device or context.
Memory memory_of(const temper_buffer& buffer, const Queue& queue, std::string_view name);

/// As a temper_view names it.
Memory memory_of(void* memory, int64_t bytes, temper_memory_kind kind, const Queue& queue,
                 std::string_view name);

View view_of(const temper_view* view, const Queue& queue, std::string_view name);

Window window_of(const temper_window* window);

Argument scalar_of(const temper_scalar* scalar, const Queue& queue, std::string_view name);

class OptionsArgument {
 public:
  OptionsArgument(const temper_options* options, const temper_queue& queue);

  const CallOptions& get() const { return options_; }

  /// After a call succeeds, gives the caller the completion event that it asked for.
  void deliver_completion();

 private:
  CallOptions options_;
  /// Room for the usual few events, so that a warm call need not allocate.
  std::array<const Event*, 8> few_events_;
  std::vector<const Event*> many_events_;
  std::unique_ptr<temper_event> completion_;
  temper_event** completion_target_ = nullptr;
};

}  // namespace temper::impl::api
