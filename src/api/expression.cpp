#include <temper/expression.h>

#include "api/arguments.hpp"
#include "api/boundary.hpp"
#include "core/text.hpp"
#include "expressions/evaluate.hpp"
#include "expressions/keys.hpp"
#include "os/large_stack.hpp"
#include "os/per_thread.hpp"
#include "workload/recorder.hpp"

using namespace temper::impl;
using namespace temper::impl::api;
using namespace temper::impl::fused;

namespace {

// Sizes in the first release. These never change.
constexpr size_t kFirstArraySize = 176;
constexpr size_t kFirstExpressionSize = 88;

static_assert(TEMPER_OP_NEGATIVE == static_cast<int>(Operation::function) &&
              TEMPER_OP_WHERE - TEMPER_OP_NEGATIVE == static_cast<int>(Function::where));

ElementType element_type_of(temper_type type, std::string_view kind, size_t index) {
  if (type == TEMPER_BOOL) return kTruth;
  const std::optional<DType> known = dtype_of(type);
  if (!known)
    reject("{} {} has the type {}, which is not a temper_type", kind, index,
           static_cast<int>(type));
  return {*known};
}

temper_expression checked(const temper_expression* pointer) {
  const temper_expression given = read_struct(pointer, kFirstExpressionSize, "the expression");
  if (given.node_count > kMostTerms || given.scalar_count > kMostTerms ||
      std::max(given.input_count, given.output_count) > kMostArrays) {
    fail(ErrorKind::unsupported,
         "an expression may have {} nodes, {} inputs and {} outputs; this has {}, {} and {}",
         kMostTerms, kMostArrays, kMostArrays, given.node_count, given.input_count,
         given.output_count);
  }
  if (given.node_count > 0) required(given.nodes, "nodes");
  if (given.scalar_count > 0) required(given.scalars, "scalars");
  if (given.output_count > 0) required(given.results, "results");
  return given;
}

/// The caller's structs may be of another release, and so of another size.
template <typename Struct>
Struct* nth(Struct* first, size_t index, std::string_view name) {
  using Byte = std::conditional_t<std::is_const_v<Struct>, const char, char>;
  return reinterpret_cast<Struct*>(reinterpret_cast<Byte*>(first) +
                                   index * required(first, name).struct_size);
}

/// Without a queue, their memory is left out.
void read_arrays(const temper_array* first, size_t count, std::string_view kind, const Queue* queue,
                 std::vector<Array>& arrays) {
  arrays.clear();
  for (size_t i = 0; i < count; ++i) {
    const temper_array given = read_struct(nth(first, i, kind), kFirstArraySize, kind);
    if (given.rank < 0 || given.rank > TEMPER_MAX_RANK)
      reject("{} {} has {} axes; it may have up to {}", kind, i, given.rank, TEMPER_MAX_RANK);
    Array& array = arrays.emplace_back(
        Array{.element = element_type_of(given.type, kind, i), .offset = given.offset});
    array.conjugated = given.conjugated != 0 && is_complex(array.element.type);
    for (int axis = 0; axis < given.rank; ++axis) {
      if (given.sizes[axis] < 0)
        reject("{} {} has an axis of size {}; sizes cannot be negative", kind, i,
               given.sizes[axis]);
      array.sizes.push_back(given.sizes[axis]);
      array.strides.push_back(given.sizes[axis] > 1 && queue != nullptr ? given.strides[axis] : 0);
    }
    if (array.empty()) std::ranges::fill(array.strides, 0);
    if (queue == nullptr || array.empty()) continue;
    array.memory = memory_of(given.memory, given.memory_bytes, given.memory_kind, *queue, kind);
    require_in_bounds(array, kind, i);
  }
}

Term term_of(const temper_expression& given, size_t index) {
  const temper_node& node = given.nodes[index];
  if (node.operation < 0 || node.operation > TEMPER_OP_SCALED)
    reject("node {} has the operation {}, which is not a temper_operation", index,
           static_cast<int>(node.operation));
  if (node.integer_count < 0 || node.integer_count > TEMPER_MAX_RANK)
    reject("node {} has {} integers; it may have up to {}", index, node.integer_count,
           TEMPER_MAX_RANK);
  Term term = {.operation = static_cast<Operation>(std::min(node.operation, TEMPER_OP_NEGATIVE)),
               .function = static_cast<Function>(std::max(node.operation - TEMPER_OP_NEGATIVE, 0)),
               .arguments = std::to_array(node.arguments),
               .keeps_axes = node.keeps_axes != 0,
               .value = {node.real, node.imag}};
  if (node.operation == TEMPER_OP_SCALED) term.operation = Operation::scaled;
  term.integers.assign({node.integers, static_cast<size_t>(node.integer_count)});
  if (term.operation >= Operation::scalar && term.operation <= Operation::cast)
    term.element = element_type_of(node.type, "node", index);
  if (!is_complex(term.element.type)) term.value.imag(0);

  const bool is_leaf = term.operation <= Operation::scalar;
  const size_t count =
      !is_leaf ? index
               : (term.operation == Operation::input ? given.input_count : given.scalar_count);
  for (int i = 0; i < (is_leaf ? 1 : term.arity()); ++i) {
    if (static_cast<size_t>(node.arguments[i]) < count) continue;
    reject("node {} has the argument {}; it must be below {}, and not negative", index,
           node.arguments[i], count);
  }
  return term;
}

Expression expression_of(const temper_expression& given) {
  Expression expression;
  for (size_t i = 0; i < given.node_count; ++i) expression.terms.push_back(term_of(given, i));
  for (size_t i = 0; i < given.output_count; ++i) {
    if (static_cast<size_t>(given.results[i]) >= given.node_count)
      reject("result {} is node {}, but there are {}", i, given.results[i], given.node_count);
    expression.results.push_back(given.results[i]);
  }
  for (size_t i = 0; i < given.input_count; ++i) {
    const bool has_name = given.input_names != nullptr && given.input_names[i] != nullptr;
    expression.input_names.push_back(has_name ? printable(given.input_names[i])
                                              : fmt::format("input{}", i));
  }
  return expression;
}

/// One call's arrays and its schedule. A thread keeps one, so that a warm call need not allocate.
class Evaluation {
 public:
  std::shared_ptr<const Schedule> schedule_for(temper_queue& queue, const temper_expression& given,
                                               MathMode mode) {
    read_arrays(given.inputs, given.input_count, "input", &queue.queue, inputs_);
    read_arrays(given.outputs, given.output_count, "output", &queue.queue, outputs_);
    bindings = {
        inputs_, outputs_, {reinterpret_cast<const Number*>(given.scalars), given.scalar_count}};
    find_sharing(bindings, sharing_);
    key_.clear();
    append<size_t>({{given.node_count, given.input_count, given.output_count, given.scalar_count,
                     static_cast<size_t>(mode)}});
    append<temper_node>({given.nodes, given.node_count});
    append<int32_t>({given.results, given.output_count});
    append<Sharing>(sharing_);
    for (const std::vector<Array>* arrays : {&inputs_, &outputs_}) {
      for (const Array& array : *arrays) {
        append<size_t>({{static_cast<size_t>(array.element.type), array.element.is_truth,
                         array.conjugated, array.sizes.size()}});
        append<int64_t>(array.sizes);
        append<int64_t>(array.strides);
      }
    }
    return queue.schedules.find_or_make(key_, [&] { return new_schedule(given, mode); });
  }

  Schedule new_schedule(const temper_expression& given, MathMode mode) const {
    Schedule schedule;
    run_on_large_stack(
        [&] { schedule = schedule_of(expression_of(given), inputs_, outputs_, sharing_, mode); });
    return schedule;
  }

  Bindings bindings;

 private:
  template <typename T>
  void append(std::span<const T> values) {
    if (!values.empty())
      key_.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  }

  std::vector<Array> inputs_, outputs_;
  std::vector<Sharing> sharing_;
  std::string key_;
};

void record_kin(const Call& call) {
  if (Recorder* recorder = Recorder::shared()) recorder->note(kin_of(call.problem));
}

}  // namespace

temper_status temper_expression_describe(const temper_expression* expression) {
  return guarded([&] {
    const temper_expression given = checked(expression);
    std::vector<Array> inputs;
    read_arrays(given.inputs, given.input_count, "input", nullptr, inputs);
    const Graph graph(expression_of(given), inputs);
    for (size_t i = 0; i < given.output_count; ++i) {
      const Node& result = graph[graph.results()[i]];
      temper_array* output = nth(given.outputs, i, "output");
      temper_array array = read_struct(output, kFirstArraySize, "output");
      array.type = result.element.is_truth ? TEMPER_BOOL : public_type_of(result.element.type);
      array.rank = static_cast<int32_t>(result.shape.size());
      std::ranges::copy(result.shape, array.sizes);
      std::ranges::copy(strides_by_rows(result.shape), array.strides);
      write_struct(array, output, kFirstArraySize, "output");
    }
  });
}

temper_status temper_evaluate(temper_queue* queue, const temper_expression* expression,
                              const temper_options* options) {
  return guarded([&] {
    Queue& on = required(queue, "the queue").queue;
    OptionsArgument own(options, *queue);
    static const PerThread<Evaluation> evaluations;
    Evaluation& evaluation = evaluations.get();
    const auto schedule = evaluation.schedule_for(*queue, checked(expression), own.get().mode);
    evaluate(on, *schedule, evaluation.bindings, own.get(), record_kin);
    own.deliver_completion();
  });
}

temper_status temper_expression_explain(temper_queue* queue, const temper_expression* expression,
                                        const char** text) {
  return guarded([&] {
    const char*& result = required(text, "text");
    const temper_expression given = checked(expression);
    Evaluation evaluation;
    evaluation.schedule_for(required(queue, "the queue"), given, queue->mode);
    // A cached schedule may have other names for the inputs.
    const Schedule schedule = evaluation.new_schedule(given, queue->mode);
    static const PerThread<std::string> texts;
    std::string& lines = texts.get();
    run_on_large_stack([&] { lines = explain(queue->queue, schedule, evaluation.bindings); });
    result = lines.c_str();
  });
}
