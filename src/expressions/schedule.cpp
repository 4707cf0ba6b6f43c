#include "expressions/schedule.hpp"

#include <fmt/format.h>

#include <map>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "expressions/cut.hpp"

namespace temper::impl::fused {
namespace {

using Home = Schedule::Home;

/// What an earlier attempt has shown to be needed.
struct Remedies {
  std::set<int> split_terms;
  std::set<size_t> late_outputs;  ///< Computed apart, and copied at the end.
};

/// Gives each temporary the lowest bytes that no living one has.
class Temporaries {
 public:
  int64_t allocate(int64_t bytes, size_t step, size_t last_step) {
    constexpr int64_t kAlignment = 256;
    std::erase_if(living_, [&](const auto& entry) { return entry.second.last_step < step; });
    int64_t start = 0;
    for (const auto& [first, block] : living_) {
      if (start + bytes <= first) break;
      start = block.end;
    }
    living_[start] = {start + round_up(std::max<int64_t>(bytes, 1), kAlignment), last_step};
    bytes_ = std::max(bytes_, living_[start].end);
    if (bytes_ > int64_t{1} << 60)
      fail(ErrorKind::out_of_memory, "the intermediate results fit in no memory");
    return start;
  }

  int64_t bytes() const { return bytes_; }

 private:
  struct Block {
    int64_t end;
    size_t last_step;
  };

  std::map<int64_t, Block> living_;
  int64_t bytes_ = 0;
};

class Attempt {
 public:
  Attempt(const Expression& expression, std::span<const Array> inputs,
          std::span<const Array> outputs, const Remedies& remedies)
      : expression_(expression),
        inputs_(inputs),
        outputs_(outputs),
        graph_(expression, inputs, remedies.split_terms) {
    std::map<size_t, int> late;
    for (size_t i = 0; i < outputs.size(); ++i) {
      const bool is_late = remedies.late_outputs.contains(i);
      const int root = root_for(i, is_late);
      (is_late ? late[i] : root_of_[i]) = root;
    }
    const int first_late = graph_.size();
    for (const auto& [i, early] : late)
      root_of_[i] = graph_.copy(early, outputs[i].element, outputs[i].sizes);
    Stored stored(graph_.size());
    for (const auto& [i, early] : late) stored[early] = true;
    for (const auto& [i, root] : root_of_) {
      stored[root] = true;
      graph_.lay_out(root, outputs[i].strides);
      homes_[root] = {Home::Kind::output, static_cast<int64_t>(i)};
    }
    kernels_ = cut(graph_, stored, first_late);
  }

  /// Nothing if it has added a remedy.
  std::optional<Schedule> schedule(std::span<const Sharing> sharing, MathMode mode,
                                   Remedies& remedies) {
    const size_t late_before = remedies.late_outputs.size();
    for (const auto& [i, root] : root_of_) {
      if (spoils_an_input(root, sharing.subspan(i * inputs_.size(), inputs_.size())))
        remedies.late_outputs.insert(i);
    }
    if (remedies.late_outputs.size() > late_before) return std::nullopt;

    Schedule schedule;
    place_numbers(schedule);
    place_temporaries(schedule);
    bool is_whole = true;
    for (const Fusion& kernel : kernels_) {
      if (std::ranges::count(kernel.axes, 0) > 0) continue;
      if (std::optional<Lowered> lowered = lower(graph_, kernel, mode)) {
        schedule.steps.push_back(step_of(kernel, std::move(*lowered)));
        continue;
      }
      for (const int fold : kernel.anchors) remedies.split_terms.insert(graph_[fold].term);
      is_whole = false;
    }
    return is_whole ? std::optional(std::move(schedule)) : std::nullopt;
  }

 private:
  /// The result itself where it can lie in the output, or else a cast of it.
  int root_for(size_t i, bool is_late) {
    const int result = graph_.results()[i];
    const Node& node = graph_[result];
    const Array& output = outputs_[i];
    try {
      graph_.require_ordinary(result);
      if (broadcast(node.shape, output.sizes) != output.sizes)
        reject("the result has {}", to_string(node.shape));
      if (has_blocks(output.element.type)) reject("blocks can only be read");
      if (is_complex(node.element.type) && !is_complex(output.element.type))
        reject("the result is complex");
    } catch (const Error& error) {
      reject("output {} is {} with the shape {}, and cannot take {}: {}", i,
             name_of(output.element), to_string(output.sizes),
             to_string(expression_, expression_.results[i]), error.what());
    }
    bool is_shared = std::count(graph_.results().begin(), graph_.results().end(), result) > 1;
    for (int other = result + 1; other < graph_.size(); ++other)
      is_shared |= graph_[other].base == result;
    const bool fits = node.is_computed() && node.element == output.element &&
                      node.stored_type() == output.element.type && node.shape == output.sizes;
    return fits && !is_shared && !is_late ? result
                                          : graph_.copy(result, output.element, output.sizes);
  }

  /// Whether an input that shares the output's memory is read once that is written, or other than
  /// in the place that is being written.
  bool spoils_an_input(int root, std::span<const Sharing> sharing) const {
    const Use* written = nullptr;
    for (const Fusion& kernel : kernels_) {
      const auto own = std::ranges::find(kernel.roots, root);
      const bool writes = own != kernel.roots.end();
      if (writes) written = &kernel.operands[own - kernel.roots.begin()];
      if (written == nullptr) continue;
      const bool is_per_line =
          writes && !kernel.line_axes.empty() && written->strides[kernel.line_axes[0]] == 0;
      for (size_t slot = kernel.roots.size(); slot < kernel.operands.size(); ++slot) {
        const Use& use = kernel.operands[slot];
        const Node& node = graph_[use.node];
        if (node.kind != Node::Kind::input || sharing[node.index] == Sharing::apart) continue;
        const bool is_factor =
            kernel.product && slot + kernel.product->operand_count >= kernel.operands.size();
        if (!writes || is_factor || is_per_line || sharing[node.index] != Sharing::same_elements ||
            use.offset != 0 || use.strides != written->strides)
          return true;
      }
    }
    return false;
  }

  void place_numbers(Schedule& schedule) {
    for (int index = 0; index < graph_.size(); ++index) {
      Node node = graph_[index];
      if (node.kind == Node::Kind::input) homes_[index] = {Home::Kind::input, node.index};
      if (!node.is_number()) continue;
      for (int& argument : node.arguments)
        argument = argument != kNone ? static_cast<int>(homes_.at(argument).place) : 0;
      homes_[index] = {Home::Kind::number, std::ssize(schedule.numbers)};
      schedule.numbers.push_back(node);
    }
  }

  void place_temporaries(Schedule& schedule) {
    std::map<int, size_t> last_use;
    for (size_t step = 0; step < kernels_.size(); ++step) {
      for (const Use& use : kernels_[step].operands) last_use[use.node] = step;
    }
    Temporaries temporaries;
    for (size_t step = 0; step < kernels_.size(); ++step) {
      for (const int root : kernels_[step].roots) {
        if (homes_.contains(root)) continue;
        const int64_t bytes =
            element_count(graph_[root].shape) * size_of(graph_[root].stored_type());
        homes_[root] = {Home::Kind::temporary, temporaries.allocate(bytes, step, last_use[root])};
      }
    }
    schedule.temporary_bytes = temporaries.bytes();
  }

  Schedule::Step step_of(const Fusion& kernel, Lowered lowered) const {
    Schedule::Step step = {std::move(lowered)};
    for (const Use& use : kernel.operands) {
      const Home& home = step.homes.emplace_back(homes_.at(use.node));
      if (home.kind == Home::Kind::input)
        step.call.arguments[step.homes.size() - 1].conjugated = inputs_[home.place].conjugated;
    }
    std::vector<std::string> texts;
    texts.reserve(kernel.roots.size());
    for (const int root : kernel.roots) texts.push_back(to_string(expression_, graph_[root].term));
    step.text = fmt::format("{}", fmt::join(texts, "; "));
    return step;
  }

  const Expression& expression_;
  std::span<const Array> inputs_, outputs_;
  Graph graph_;
  std::map<size_t, int> root_of_;  ///< By output.
  std::map<int, Home> homes_;      ///< By node.
  std::vector<Fusion> kernels_;
};

}  // namespace

Schedule schedule_of(const Expression& expression, std::span<const Array> inputs,
                     std::span<const Array> outputs, std::span<const Sharing> sharing,
                     MathMode mode) {
  for (Remedies remedies;;) {
    const size_t before = remedies.split_terms.size() + remedies.late_outputs.size();
    if (auto schedule =
            Attempt(expression, inputs, outputs, remedies).schedule(sharing, mode, remedies))
      return std::move(*schedule);
    if (remedies.split_terms.size() + remedies.late_outputs.size() == before)
      throw std::logic_error("an expression has no schedule");
  }
}

}  // namespace temper::impl::fused
