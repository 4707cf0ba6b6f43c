#include "faults/drivers/graph.hpp"

#include <atomic>

namespace temper::testing {
namespace {

std::atomic<StandInGraph*> capturing = nullptr;
std::atomic<const void*> captured_stream = nullptr;
uint64_t graphs = 0;

}  // namespace

StandInGraph::StandInGraph(const void* captured) : stream(captured), id(graphs++) {
  capturing = this;
  captured_stream = captured;
}

void StandInGraph::end() {
  if (capturing == this) captured_stream = capturing = nullptr;
}

StandInGraph* StandInGraph::of(const void* stream) {
  return stream != nullptr && stream == captured_stream ? capturing.load() : nullptr;
}

bool StandInGraph::is_any_capturing() { return capturing != nullptr; }

}  // namespace temper::testing
