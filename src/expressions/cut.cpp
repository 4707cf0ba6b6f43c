#include "expressions/cut.hpp"

#include <map>
#include <stdexcept>

namespace temper::impl::fused {
namespace {

using Kind = Node::Kind;

constexpr int kSeveral = -2;

class Cutter {
 public:
  Cutter(const Graph& graph, Stored& stored)
      : graph_(graph), stored_(stored), reader_(graph.size(), kNone) {
    // From the roots down, so that what no root needs is left out.
    std::vector<bool> feeds_fold(graph.size());
    for (int node = graph.size(); node-- > 0;) {
      if (!stored[node] && reader_[node] == kNone) continue;
      const Kind kind = graph[node].kind;
      if (kind == Kind::product && feeds_fold[node]) before_folds_.push_back(node);
      for (const int argument : graph[node].arguments) {
        if (argument == kNone) continue;
        reader_[argument] =
            reader_[argument] == kNone || reader_[argument] == node ? node : kSeveral;
        const bool passes_on =
            feeds_fold[node] && !stored[node] && kind != Kind::product && kind != Kind::view;
        if (kind == Kind::fold || passes_on) feeds_fold[argument] = true;
      }
    }
  }

  std::vector<Fusion> kernels(int first_late) {
    // Or the product would take the kernel, and leave each fold to one of its own.
    for (const int product : before_folds_) {
      if (!stored_[product]) store(product);
    }
    for (;;) {
      const Stored before = stored_;
      std::vector<Fusion> all = joined(one_for_each_root(), first_late);
      if (stored_ == before && !stores_repeated_anchor(all)) return all;
    }
  }

 private:
  /// A product takes along the element-wise work that only it feeds, as its epilogue.
  void store(int node) {
    int last = node;
    const bool has_epilogue =
        graph_[node].kind == Kind::product && !is_integer(graph_[node].element.type);
    for (int at = node; has_epilogue && reader_[at] >= 0 && !stored_[reader_[at]];) {
      at = reader_[at];
      const Node& next = graph_[at];
      if (next.kind == Kind::permutation) continue;
      if (next.kind != Kind::function || next.element != graph_[node].element ||
          element_count(next.shape) != element_count(graph_[node].shape))
        break;
      last = at;
    }
    if (stored_[last]) throw std::logic_error("a stored node does not fit in a kernel");
    stored_[last] = true;
  }

  /// Last root first, since it may need earlier nodes stored.
  std::vector<Fusion> one_for_each_root() {
    std::vector<Fusion> all;
    for (int root = graph_.size(); root-- > 0;) {
      while (stored_[root]) {
        auto outcome = fuse(graph_, stored_, {root});
        if (auto* fusion = std::get_if<Fusion>(&outcome)) {
          all.push_back(std::move(*fusion));
          break;
        }
        store(std::get<int>(outcome));
      }
    }
    std::ranges::reverse(all);
    return all;
  }

  std::optional<Fusion> joined(const Fusion& earlier, int root) const {
    if (earlier.product || earlier.roots.size() == kMostOutputs) return std::nullopt;
    for (const bool leads : {true, false}) {
      std::vector<int> roots = earlier.roots;
      roots.insert(leads ? roots.begin() : roots.end(), root);
      auto outcome = fuse(graph_, stored_, roots);
      if (auto* fusion = std::get_if<Fusion>(&outcome)) return std::move(*fusion);
    }
    return std::nullopt;
  }

  std::vector<Fusion> joined(std::vector<Fusion> single, int first_late) const {
    std::vector<Fusion> all;
    for (Fusion& next : single) {
      const int root = next.roots[0];
      std::optional<Fusion> both =
          all.empty() || root >= first_late ? std::nullopt : joined(all.back(), root);
      if (both) all.pop_back();
      all.push_back(both ? std::move(*both) : std::move(next));
    }
    return all;
  }

  bool stores_repeated_anchor(const std::vector<Fusion>& all) {
    std::map<int, const Fusion*> kernel_of;
    std::set<int> repeated;
    for (const Fusion& fusion : all) {
      for (const int anchor : fusion.anchors) {
        if (kernel_of.try_emplace(anchor, &fusion).first->second != &fusion)
          repeated.insert(anchor);
      }
    }
    if (!repeated.empty()) store(*repeated.rbegin());
    return !repeated.empty();
  }

  const Graph& graph_;
  Stored& stored_;
  std::vector<int> reader_;  ///< The only node that reads each, or kNone, or kSeveral.
  std::vector<int> before_folds_;
};

}  // namespace

std::vector<Fusion> cut(const Graph& graph, Stored& stored, int first_late) {
  return Cutter(graph, stored).kernels(first_late);
}

}  // namespace temper::impl::fused
