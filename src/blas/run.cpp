#include "blas/run.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "dispatch/recorder.hpp"

namespace temper::impl {
namespace {

enum Table { kOffsetsTable, kAlphaTable, kBetaTable };

/// As many matrices as a queue's tables can describe. A larger batch runs in parts.
constexpr int64_t kMatricesPerTable = Queue::kTableBytes / (3 * sizeof(int64_t));

/// Kernels write down columns, so a row-major product becomes its transpose.
void make_output_column_major(MatMul& call) {
  const View& c = call.c;
  if (c.rows <= 1 || c.cols <= 1 || std::abs(c.row_stride) <= std::abs(c.col_stride)) return;
  std::swap(call.a, call.b);
  for (View* view : {&call.a, &call.b, &call.c}) *view = transposed(*view);
}

/// Of a matrix of the batch, from the view's offset. A batch of one stands for any.
int64_t offset_of_matrix(const View& view, int64_t matrix) {
  if (view.batch == 1) matrix = 0;
  return view.batch_offsets.empty() ? matrix * view.batch_stride : view.batch_offsets[matrix];
}

Operand operand_of(const View& view, int64_t batch, bool by_offsets) {
  Operand operand = {view};
  normalize_strides(operand);
  operand.conjugated = view.conjugated && is_complex(view.type);
  operand.batch = batch;
  if (view.empty()) return operand;

  // A power of two divides every start if it divides their bitwise or.
  int64_t starts = view.batch_offsets.empty() ? view.offset | operand.batch_stride : 0;
  for (const int64_t offset : view.batch_offsets) starts |= view.offset + offset;
  operand.alignment = std::min(power_of_two_factor(starts, kMaxAlignment) * size_of(view.type),
                               view.memory.alignment);
  if (by_offsets) operand.batch_stride = 0;
  return operand;
}

ScalarSource source_of(const Scalar& scalar) {
  return scalar.is_host_value() ? ScalarSource::argument : ScalarSource::memory;
}

/// Consecutive matrices of a call's batch.
struct Part {
  int64_t first;
  int64_t count;
};

Problem problem_of(const MatMul& call, int64_t batch, MathMode mode) {
  const bool by_offsets = !call.a.batch_offsets.empty() || !call.b.batch_offsets.empty() ||
                          !call.c.batch_offsets.empty();
  return {.mode = call.a.type == DType::f32 ? mode : MathMode::standard,
          .a = operand_of(call.a, batch, by_offsets),
          .b = operand_of(call.b, batch, by_offsets),
          .c = operand_of(call.c, batch, by_offsets),
          .alpha = source_of(call.alpha),
          .beta = source_of(call.beta),
          .batch_by_offsets = by_offsets};
}

ScalarBinding bind(Queue& queue, const Scalar& scalar, DType type, Table table, Part part) {
  if (const View* view = scalar.device) {
    return {.address = {view->memory.handle, view->offset + offset_of_matrix(*view, part.first)},
            .stride = view->batch > 1 ? view->batch_stride : 0};
  }
  if (scalar.per_matrix.empty()) return {.value = scalar.value};

  thread_local std::vector<std::byte> bytes;
  bytes.resize(part.count * size_of(type));
  for (int64_t i = 0; i < part.count; ++i) {
    store_element(type, scalar.per_matrix[part.first + i], &bytes[i * size_of(type)]);
  }
  return {.address = {queue.upload_table(table, bytes)}, .stride = 1};
}

void* upload_offsets(Queue& queue, const MatMul& call, Part part) {
  thread_local std::vector<int64_t> offsets;
  offsets.clear();
  for (int64_t matrix = part.first; matrix < part.first + part.count; ++matrix) {
    for (const View* view : {&call.a, &call.b, &call.c}) {
      offsets.push_back(view->empty() ? 0 : offset_of_matrix(*view, matrix));
    }
  }
  return queue.upload_table(kOffsetsTable, std::as_bytes(std::span(offsets)));
}

Bindings bind(Queue& queue, const MatMul& call, const Problem& problem, Part part) {
  const auto address_of = [&](const View& view) -> Address {
    if (view.empty()) return {};
    return {view.memory.handle,
            view.offset + (problem.batch_by_offsets ? 0 : offset_of_matrix(view, part.first))};
  };
  const DType scalar_type = accumulator_of(call.a.type);
  return {.a = address_of(call.a),
          .b = address_of(call.b),
          .c = address_of(call.c),
          .alpha = bind(queue, call.alpha, scalar_type, kAlphaTable, part),
          .beta = bind(queue, call.beta, scalar_type, kBetaTable, part),
          .batch_offsets = problem.batch_by_offsets ? upload_offsets(queue, call, part) : nullptr};
}

bool changes_nothing(const MatMul& call) {
  const bool adds_nothing =
      call.a.cols == 0 || (call.alpha.is_host_value() && call.alpha.value == 0.0);
  return call.c.empty() || (adds_nothing && call.beta.is_host_value() && call.beta.value == 1.0);
}

void wait_for_events(Queue& queue, const CallOptions& options) {
  for (const Event* event : options.wait_for) queue.stream().wait_for(*event);
}

void enqueue(Queue& queue, const MatMul& call, const CallOptions& options) {
  const int64_t batch = call.c.batch;
  Problem problem = problem_of(call, batch, options.mode);
  const bool uses_tables =
      problem.batch_by_offsets || !call.alpha.per_matrix.empty() || !call.beta.per_matrix.empty();
  // All is built before anything is enqueued, even a wait, so that a failure changes nothing.
  const int64_t full = uses_tables ? std::min(batch, kMatricesPerTable) : batch;
  if (batch % full != 0) queue.executable_for(problem_of(call, batch % full, options.mode));

  for (int64_t first = 0; first < batch; first += full) {
    const Part part = {first, std::min(full, batch - first)};
    problem.a.batch = problem.b.batch = problem.c.batch = part.count;
    const Executable& executable = queue.executable_for(problem);
    if (first == 0) wait_for_events(queue, options);
    queue.launch(executable, bind(queue, call, problem, part));
    if (Recorder* recorder = Recorder::shared()) recorder->note(problem);
  }
}

}  // namespace

Problem problem_of(MatMul call, MathMode mode) {
  make_output_column_major(call);
  return problem_of(call, call.c.batch, mode);
}

void run(Queue& queue, MatMul call, const CallOptions& options) {
  const Backend backend = queue.target().device.backend();
  for (const Event* event : options.wait_for) {
    if (event->backend() != backend) {
      reject("an event to wait for is of {}, but the queue is of {}", name_of(event->backend()),
             name_of(backend));
    }
    queue.stream().require_reachable(*event);
  }
  make_output_column_major(call);

  const auto lock = queue.lock();
  if (changes_nothing(call)) {
    wait_for_events(queue, options);
  } else {
    enqueue(queue, call, options);
  }
  if (options.completion != nullptr) *options.completion = queue.stream().record();
}

}  // namespace temper::impl
