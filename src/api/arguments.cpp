#include "api/arguments.hpp"

#include "api/boundary.hpp"
#include "core/arithmetic.hpp"

namespace temper::impl::api {
namespace {

// Sizes in the first release. These never change.
constexpr size_t kFirstViewSize = 136;
constexpr size_t kFirstWindowSize = 96;
constexpr size_t kFirstScalarSize = 48;
constexpr size_t kFirstOptionsSize = 40;

void set_batch(const temper_view& given, View& view, std::string_view name) {
  switch (given.batch_kind) {
    case TEMPER_BATCH_NONE:
      if (given.batch != 0 && given.batch != 1) {
        reject("{} has a batch of {} but no batch_kind", name, given.batch);
      }
      return;
    case TEMPER_BATCH_STRIDED:
      view.batch = given.batch;
      view.batch_stride = given.batch_stride;
      return;
    case TEMPER_BATCH_OFFSETS:
      view.batch = given.batch;
      if (given.batch <= 0) return;
      if (given.batch_offsets == nullptr) reject("{}'s batch_offsets is null", name);
      view.batch_offsets = {given.batch_offsets, static_cast<size_t>(given.batch)};
      return;
    case TEMPER_BATCH_POINTERS:
      view.batch = given.batch;
      view.by_pointers = true;
      return;
  }
  reject("{}'s batch_kind is not a temper_batch_kind", name);
}

/// The view's memory is its array of pointers.
void set_pointer_alignment(int64_t bytes, View& view, const Queue& queue, std::string_view name) {
  if (queue.target().device.backend() != Backend::cuda) {
    fail(ErrorKind::unsupported, "{} is a batch by pointers, which only CUDA has; give offsets",
         name);
  }
  if (view.memory.alignment < int64_t{sizeof(uint64_t)}) {
    reject("{}'s array of pointers does not start at a multiple of 8 bytes", name);
  }
  if (bytes < 0) reject("{}'s pointer_alignment is {}; it cannot be negative", name, bytes);
  view.memory.alignment =
      bytes == 0 ? size_of(view.type) : power_of_two_factor(bytes, kMaxAlignment);
}

void set_structure(const temper_view& given, View& view, std::string_view name) {
  if (given.structure < TEMPER_GENERAL || given.structure > TEMPER_TRIANGULAR) {
    reject("{}'s structure is not a temper_structure", name);
  }
  if (given.storage < TEMPER_DENSE || given.storage > TEMPER_PACKED_BY_ROWS) {
    reject("{}'s storage is not a temper_storage", name);
  }
  if (given.unit_diagonal != 0 && given.structure != TEMPER_TRIANGULAR) {
    reject("{} has a unit diagonal, but is not triangular", name);
  }
  if (given.storage == TEMPER_BANDED) {
    if (given.sub_diagonals < 0 || given.super_diagonals < 0) {
      reject("{} has {} diagonals below the main one and {} above; neither can be negative", name,
             given.sub_diagonals, given.super_diagonals);
    }
    view.below = std::min(given.sub_diagonals, kAllDiagonals - 1);
    view.above = std::min(given.super_diagonals, kAllDiagonals - 1);
  }
  const bool is_packed = given.storage >= TEMPER_PACKED_BY_COLUMNS;
  if (given.structure == TEMPER_GENERAL) {
    if (!is_packed && given.triangle == TEMPER_NO_TRIANGLE) return;
    reject("{} keeps one triangle, so it must be symmetric, Hermitian or triangular", name);
  }
  if (given.triangle != TEMPER_LOWER && given.triangle != TEMPER_UPPER) {
    reject("{} has a structure, so its triangle must be TEMPER_LOWER or TEMPER_UPPER", name);
  }
  const bool is_real_hermitian = given.structure == TEMPER_HERMITIAN && !is_complex(view.type);
  view.structure =
      is_real_hermitian ? Structure::symmetric : static_cast<Structure>(given.structure);
  view.unit_diagonal = given.unit_diagonal != 0;
  (given.triangle == TEMPER_LOWER ? view.above : view.below) = 0;
  if (!is_packed) return;
  if (given.storage == TEMPER_PACKED_BY_ROWS) view = transposed(view);
  pack_by_columns(view);
  if (given.storage == TEMPER_PACKED_BY_ROWS) view = transposed(view);
}

}  // namespace

std::optional<DType> dtype_of(int64_t type) {
  if (type < TEMPER_F16 || type == TEMPER_BOOL || type > TEMPER_MXFP4) return std::nullopt;
  return static_cast<DType>(type - TEMPER_F16 - (type > TEMPER_BOOL ? 1 : 0));
}

temper_type public_type_of(DType type) {
  return static_cast<temper_type>(TEMPER_F16 + static_cast<int>(type) +
                                  (type > DType::i64 ? 1 : 0));
}

MathMode math_mode_of(int64_t mode, const temper_queue& queue) {
  switch (mode) {
    case TEMPER_MATH_OF_QUEUE: return queue.mode;
    case TEMPER_MATH_DEFAULT: return MathMode::standard;
    case TEMPER_MATH_TF32: return MathMode::tf32;
    case TEMPER_MATH_SPLIT: return MathMode::split;
    default: reject("{} is not a temper_math_mode", mode);
  }
}

Memory memory_of(const temper_buffer& buffer, const Queue& queue, std::string_view name) {
  if (&buffer.buffer.device() != queue.device().get()) {
    reject("{} belongs to another device or context than the queue", name);
  }
  return buffer.buffer.memory();
}

Memory memory_of(void* memory, int64_t bytes, temper_memory_kind kind, const Queue& queue,
                 std::string_view name) {
  if (memory == nullptr) return {};
  if (kind == TEMPER_MEMORY_BUFFER) {
    return memory_of(*static_cast<const temper_buffer*>(memory), queue, name);
  }
  const Backend backend = queue.target().device.backend();
  if (kind != (backend == Backend::cuda ? TEMPER_MEMORY_CUDA : TEMPER_MEMORY_OPENCL)) {
    reject("{}'s kind of memory is not the queue's; give a Temper buffer or {}", name,
           backend == Backend::cuda ? "a CUDA pointer" : "a cl_mem");
  }
  try {
    return queue.device()->borrow(memory, bytes);
  } catch (const Error& error) {
    fail(error.kind(), "{} cannot be used: {}", name, error.what());
  }
}

View view_of(const temper_view* view, const Queue& queue, std::string_view name) {
  const temper_view given = read_struct(view, kFirstViewSize, name);
  if (given.type == TEMPER_BOOL) reject("{} holds truths, which only expressions take", name);
  const std::optional<DType> type = dtype_of(given.type);
  if (!type) {
    reject("{}'s type is {}, which is not a temper_type", name, static_cast<int>(given.type));
  }
  View result = {{.rows = given.rows,
                  .cols = given.cols,
                  .row_stride = given.row_stride,
                  .col_stride = given.col_stride,
                  .type = *type,
                  .conjugated = given.conjugated != 0}};
  result.offset = given.offset;
  set_batch(given, result, name);
  set_structure(given, result, name);
  if (result.empty()) return result;
  result.memory = memory_of(given.memory, given.memory_bytes, given.memory_kind, queue, name);
  if (result.by_pointers) set_pointer_alignment(given.pointer_alignment, result, queue, name);
  return result;
}

Window window_of(const temper_window* window) {
  const temper_window given = read_struct(window, kFirstWindowSize, "the window");
  const auto sweep = [&](size_t i) {
    return Sweep{given.image[i], given.kernel[i], given.padding[i], given.stride[i],
                 given.dilation[i]};
  };
  return {sweep(0), sweep(1), given.flipped != 0};
}

Argument scalar_of(const temper_scalar* scalar, const Queue& queue, std::string_view name) {
  const temper_scalar given = read_struct(scalar, kFirstScalarSize, name);
  if (given.on_device != nullptr && given.per_matrix != nullptr) {
    reject("{} has both on_device and per_matrix; set at most one", name);
  }
  if (given.on_device != nullptr) return {view_of(given.on_device, queue, name), Source::device};
  if (given.per_matrix == nullptr && given.per_matrix_count == 0)
    return Number(given.real, given.imag);
  if (given.per_matrix_count < 0 || given.per_matrix == nullptr) {
    reject("{}'s per_matrix must point to per_matrix_count pairs of doubles", name);
  }
  return std::span(reinterpret_cast<const Number*>(given.per_matrix),
                   static_cast<size_t>(given.per_matrix_count));
}

OptionsArgument::OptionsArgument(const temper_options* options, const temper_queue& queue) {
  const temper_options given =
      options != nullptr ? read_struct(options, kFirstOptionsSize, "options") : temper_options{};
  options_.mode = math_mode_of(given.math_mode, queue);
  if (given.wait_count > few_events_.size()) many_events_.resize(given.wait_count);
  const Event** events = many_events_.empty() ? few_events_.data() : many_events_.data();
  for (size_t i = 0; i < given.wait_count; ++i) {
    const temper_event* event = (&required(given.wait_for, "wait_for"))[i];
    events[i] = required(event, "an event to wait for").event.get();
  }
  options_.wait_for = {events, given.wait_count};
  if (given.completion != nullptr) {
    completion_ = std::make_unique<temper_event>();
    completion_target_ = given.completion;
    options_.completion = &completion_->event;
  }
}

void OptionsArgument::deliver_completion() {
  if (completion_) *completion_target_ = completion_.release();
}

}  // namespace temper::impl::api
