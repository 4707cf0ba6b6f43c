#include "expressions/evaluate.hpp"

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "os/per_thread.hpp"
#include "routines/overlap.hpp"
#include "routines/quantized.hpp"
#include "routines/steps.hpp"

namespace temper::impl::fused {
namespace {

using Home = Schedule::Home;

/// For a type with blocks, the axis that they run along counts bytes.
Extents stored_sizes(const Array& array) {
  Extents sizes = array.sizes;
  const DTypeTraits& type = traits(array.element.type);
  for (size_t i = 0; i < sizes.size() && type.block_values > 1; ++i) {
    if (array.strides[i] == 1) sizes[i] = sizes[i] / type.block_values * type.block_bytes;
  }
  return sizes;
}

Region region_of(const Array& array) {
  const Extents sizes = stored_sizes(array);
  Region region;
  region.element_bytes = size_of(array.element.type);
  region.start = array.memory.start + array.offset * region.element_bytes;
  for (size_t i = 0; i < array.sizes.size(); ++i) {
    if (sizes[i] > 1) region.axes.push_back({sizes[i], array.strides[i] * region.element_bytes});
  }
  return region;
}

Sharing sharing_of(const Array& x, const Array& y) {
  if (x.empty() || y.empty() || x.memory.whole() != y.memory.whole()) return Sharing::apart;
  const Region one = region_of(x), other = region_of(y);
  if (one.start == other.start && x.element == y.element && x.sizes == y.sizes &&
      x.strides == y.strides)
    return Sharing::same_elements;
  return overlap(one, other) ? Sharing::overlapping : Sharing::apart;
}

/// Kept, so that a warm call need not allocate.
std::vector<Number>& kept_numbers() {
  static const PerThread<std::vector<Number>> kept;
  return kept.get();
}

/// Gives a schedule's steps the memory and the numbers of one call.
class Binder {
 public:
  Binder(const Schedule& schedule, const Bindings& bindings) : bindings_(bindings) {
    numbers_.resize(schedule.numbers.size());
    for (size_t i = 0; i < numbers_.size(); ++i) {
      const Node& node = schedule.numbers[i];
      const auto& [x, y, z] = node.arguments;
      numbers_[i] = node.index != kNone ? bindings.scalars[node.index] : node.value;
      if (node.kind == Node::Kind::host_function)
        numbers_[i] =
            value_of(node.function, node.on_complex, {numbers_[x], numbers_[y], numbers_[z]});
      require_fit(node, numbers_[i]);
    }
  }

  /// They lie in the queue's scratch memory if they fit in its upper half.
  void place_temporaries(int64_t bytes, int64_t scratch_limit,
                         const std::function<Memory(bool in_scratch)>& memory) {
    if (bytes == 0) return;
    const Workspace workspace(Memory{.bytes = scratch_limit});
    shares_scratch_ = bytes <= workspace.elements(DType::i8);
    temporaries_ = memory(shares_scratch_);
    first_temporary_ = shares_scratch_ ? workspace.matrix(DType::i8, 1, 1).offset : 0;
  }

  Call call_of(const Schedule::Step& step) const {
    Call call = step.call;
    for (size_t slot = 0; slot < step.homes.size(); ++slot) {
      const auto [kind, place] = step.homes[slot];
      Argument& argument = call.arguments[slot];
      if (kind == Home::Kind::number) {
        argument.value = numbers_[place];
        if (is_integer(call.problem.value_type)) require_exact_integer(argument.value);
      } else if (kind == Home::Kind::temporary) {
        argument.memory = temporaries_;
        argument.offset += (first_temporary_ + place) / size_of(argument.type);
      } else {
        const Array& array =
            (kind == Home::Kind::input ? bindings_.inputs : bindings_.outputs)[place];
        argument.memory = array.memory;
        argument.offset += array.offset;
      }
    }
    if (const auto* product = call.problem.as<MatMul>())
      require_blocks_along_rows(call.arguments[product->a], "a factor");
    call.problem.shares_scratch = shares_scratch_;
    describe_operands(call);
    return call;
  }

 private:
  std::vector<Number>& numbers_ = kept_numbers();
  const Bindings& bindings_;
  Memory temporaries_;
  int64_t first_temporary_ = 0;
  bool shares_scratch_ = false;
};

}  // namespace

void require_in_bounds(const Array& array, std::string_view kind, size_t index) {
  if (element_count(array.sizes) == 0) return;
  if (has_blocks(array.element.type)) {
    if (std::ranges::count(array.strides, 1) != 1)
      reject("{} {} has blocks, so the axis that they run along, and no other, needs a stride of 1",
             kind, index);
    const int64_t length = array.sizes[std::ranges::find(array.strides, 1) - array.strides.begin()];
    if (length % traits(array.element.type).block_values != 0)
      require_whole_blocks(array.element.type, length, fmt::format("{} {}", kind, index));
  }
  const Extents sizes = stored_sizes(array);
  std::optional<int64_t> lowest = array.offset, highest = array.offset;
  for (size_t i = 0; i < array.sizes.size() && lowest && highest; ++i) {
    std::optional<int64_t>& end = array.strides[i] < 0 ? lowest : highest;
    const std::optional<int64_t> distance = exact_product(sizes[i] - 1, array.strides[i]);
    end = distance ? exact_sum(*end, *distance) : std::nullopt;
  }
  if (array.memory.handle == nullptr)
    reject("{} {} has elements, but its memory is null", kind, index);
  if (!lowest || !highest || *lowest < 0 ||
      *highest >= array.memory.bytes / size_of(array.element.type)) {
    reject("{} {} has elements outside its memory of {} bytes", kind, index, array.memory.bytes);
  }
  if (array.memory.alignment < size_of(array.element.type))
    reject("{} {} does not start at a multiple of its elements' size", kind, index);
}

void find_sharing(const Bindings& bindings, std::vector<Sharing>& sharing) {
  sharing.clear();
  for (size_t i = 0; i < bindings.outputs.size(); ++i) {
    const Array& output = bindings.outputs[i];
    if (output.conjugated) reject("output {} is conjugated; only inputs can be", i);
    if (!output.empty() && overlaps_itself(region_of(output)))
      reject("output {} has strides that make its elements overlap", i);
    for (size_t other = 0; other < i; ++other) {
      if (sharing_of(bindings.outputs[other], output) != Sharing::apart)
        reject("outputs {} and {} overlap; each needs memory of its own", other, i);
    }
    for (const Array& input : bindings.inputs) sharing.push_back(sharing_of(input, output));
  }
}

void evaluate(Queue& queue, const Schedule& schedule, const Bindings& bindings,
              const CallOptions& options, void (*note)(const Call&)) {
  struct State {
    Binder binder;
    std::shared_ptr<Buffer> own;  ///< Released after the queue's lock, since CUDA then waits.
    const Schedule& schedule;
    Queue& queue;
    void (*note)(const Call&);
  } state = {{schedule, bindings}, {}, schedule, queue, note};

  run_steps(queue, options, [&state](const Steps::Visit& visit, bool launches) {
    const Steps::Scratch no_scratch;
    if (!launches) {
      state.binder.place_temporaries(state.schedule.temporary_bytes,
                                     state.queue.target().scratch_limit, [&state](bool in_scratch) {
                                       if (in_scratch) return state.queue.scratch();
                                       state.own =
                                           state.queue.temporary(state.schedule.temporary_bytes);
                                       return state.own->memory();
                                     });
    }
    for (const Schedule::Step& step : state.schedule.steps) {
      const Call call = state.binder.call_of(step);
      Steps(call.problem.mode, no_scratch, visit).emit(call);
      if (launches && state.note != nullptr) state.note(call);
    }
  });
}

std::string explain(Queue& queue, const Schedule& schedule, const Bindings& bindings) {
  const auto lock = queue.lock();
  Binder binder(schedule, bindings);
  binder.place_temporaries(schedule.temporary_bytes, queue.target().scratch_limit,
                           [](bool /*in_scratch*/) { return Memory{}; });
  std::string text;
  for (const Schedule::Step& step : schedule.steps) {
    const Problem problem = binder.call_of(step).problem;
    const Candidate chosen = choose(problem, queue.target(), queue.database()).winner;
    text += fmt::format("{} | {} | {} ({})\n", step.text, to_string(task_of(problem)),
                        to_string(chosen.config), name_of(chosen.level));
  }
  return text;
}

}  // namespace temper::impl::fused
