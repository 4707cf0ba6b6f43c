#include "routines/run.hpp"

#include <algorithm>
#include <vector>

#include "core/error.hpp"
#include "dispatch/recorder.hpp"
#include "os/per_thread.hpp"
#include "routines/steps.hpp"

namespace temper::impl {
namespace {

enum Table { kOffsetsTable, kAlphaTable, kBetaTable };

/// As many matrices as a queue's tables can describe. A larger batch runs in slices.
constexpr int64_t kMatricesPerTable = Queue::kTableBytes / (3 * sizeof(int64_t));

/// Consecutive matrices of a batch.
struct Slice {
  int64_t first;
  int64_t count;
};

ScalarBinding bind(Queue& queue, const Scalar& scalar, DType type, Table table, Slice slice) {
  if (const View* view = scalar.device) {
    return {.address = {view->memory.handle, view->offset + offset_of_matrix(*view, slice.first)},
            .stride = view->batch > 1 ? view->batch_stride : 0};
  }
  if (scalar.per_matrix.empty()) return {.value = scalar.value};

  static const PerThread<std::vector<std::byte>> kept;
  std::vector<std::byte>& bytes = kept.get();
  bytes.resize(slice.count * size_of(type));
  for (int64_t i = 0; i < slice.count; ++i) {
    store_element(type, scalar.per_matrix[slice.first + i], &bytes[i * size_of(type)]);
  }
  return {.address = {queue.upload_table(table, bytes)}, .stride = 1};
}

void* upload_offsets(Queue& queue, const Work& work, Slice slice) {
  static const PerThread<std::vector<int64_t>> kept;
  std::vector<int64_t>& offsets = kept.get();
  offsets.clear();
  for (int64_t matrix = slice.first; matrix < slice.first + slice.count; ++matrix) {
    for (const View* view : {&work.a, &work.b, &work.c}) {
      offsets.push_back(view->empty() ? 0 : offset_of_matrix(*view, matrix));
    }
  }
  return queue.upload_table(kOffsetsTable, std::as_bytes(std::span(offsets)));
}

Bindings bind(Queue& queue, const Work& work, const Problem& problem, Slice slice) {
  const auto address_of = [&](const View& view) -> Address {
    if (view.empty()) return {};
    return {view.memory.handle,
            view.offset + (problem.batch_by_offsets ? 0 : offset_of_matrix(view, slice.first))};
  };
  const DType scalar_type = accumulator_of(work.a.type);
  return {.a = address_of(work.a),
          .b = address_of(work.b),
          .c = address_of(work.c),
          .alpha = bind(queue, work.alpha, scalar_type, kAlphaTable, slice),
          .beta = bind(queue, work.beta, scalar_type, kBetaTable, slice),
          .batch_offsets = problem.batch_by_offsets ? upload_offsets(queue, work, slice) : nullptr};
}

/// One call, under the queue's lock. All is built before anything is enqueued, even a wait, so that
/// a failure changes nothing.
class Submission {
 public:
  Submission(Queue& queue, const CallOptions& options) : queue_(queue), options_(options) {}

  void enqueue(const Work& work) {
    const Problem problem = problem_of(work, work.c.batch, options_.mode);
    if (has_steps(problem, queue_.target().scratch_limit)) {
      enqueue_steps(work, problem.mode);
    } else {
      launch(work, problem);
    }
    if (Recorder* recorder = Recorder::shared()) recorder->note(problem);
  }

  void wait_for_events() {
    if (std::exchange(has_waited_, true)) return;
    queue_.stream().begin_call(/*will_record=*/options_.completion != nullptr);
    for (const Event* event : options_.wait_for) queue_.stream().wait_for(*event);
  }

 private:
  void enqueue_steps(const Work& work, MathMode mode) {
    const Memory scratch = needs_workspace(work) ? queue_.scratch() : Memory{};
    for (const bool launches : {false, true}) {
      for_each_step(work, scratch, [&](Work step) {
        if (changes_nothing(step)) return;
        make_output_column_major(step);
        const Problem problem = problem_of_step(step, mode);
        if (launches) return launch(step, problem);
        queue_.executable_for(problem);
      });
    }
  }

  void launch(const Work& work, Problem problem) {
    const int64_t batch = work.c.batch;
    const bool uses_tables =
        problem.batch_by_offsets || !work.alpha.per_matrix.empty() || !work.beta.per_matrix.empty();
    const int64_t full = uses_tables ? std::min(batch, kMatricesPerTable) : batch;
    const auto executable_for = [&](int64_t count) -> const Executable& {
      problem.a.batch = problem.b.batch = problem.c.batch = count;
      return queue_.executable_for(problem);
    };
    if (batch % full != 0) executable_for(batch % full);

    for (int64_t first = 0; first < batch; first += full) {
      const Slice slice = {first, std::min(full, batch - first)};
      const Executable& executable = executable_for(slice.count);
      wait_for_events();
      queue_.launch(executable, bind(queue_, work, problem, slice));
    }
  }

  Queue& queue_;
  const CallOptions& options_;
  bool has_waited_ = false;
};

}  // namespace

void run(Queue& queue, Work work, const CallOptions& options) {
  const Backend backend = queue.target().device.backend();
  for (const Event* event : options.wait_for) {
    if (event->backend() != backend) {
      reject("an event to wait for is of {}, but the queue is of {}", name_of(event->backend()),
             name_of(backend));
    }
    queue.stream().require_reachable(*event);
  }
  make_output_column_major(work);

  const auto lock = queue.lock();
  Submission submission(queue, options);
  if (!changes_nothing(work)) submission.enqueue(work);
  submission.wait_for_events();
  if (options.completion != nullptr) *options.completion = queue.stream().record();
}

}  // namespace temper::impl
