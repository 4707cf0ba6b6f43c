// Graphs, changes of stream and workspaces, on the stand-in for CUDA. It notes each call that would
// spoil a capture.

#include <thread>

#include "api/fixture.hpp"
#include "faults/drivers/graph.hpp"
#include "faults/drivers/ledger.hpp"
#include "faults/sweep.hpp"

namespace temper::testing {
namespace {

constexpr int64_t kLength = 1 << 20;  // Its sum takes scratch memory.

class Streams : public ::testing::Test {
 protected:
  void SetUp() override { empty_disk_cache(); }

  /// True once the count of the driver's objects has fallen to this.
  static bool objects_fall_to(size_t count) {
    for (int tries = 0; tries < 10'000 && ledger::live_objects() > count; ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return ledger::live_objects() == count;
  }

  static CUstream_st* stream_of(const Queue& other) {
    return static_cast<CUstream_st*>(other.native());
  }

  static std::vector<std::string> misuse() {
    std::vector<std::string> found = ledger::audit();
    std::erase_if(found,
                  [](const std::string& line) { return line.find("captur") == std::string::npos; });
    return found;
  }
};

struct Scene {
  void sum_all() { sum(queue, vector_of(x, kLength), element_of(total)); }

  void add_batch() {
    const std::array<int64_t, 2> offsets = {8, 0};
    axpy(queue, 2, batched(vector_of(x, 8), offsets), batched(vector_of(x, 8, 1, 16), offsets));
  }

  Queue queue{"cuda:0"};
  Buffer x{queue, Type::f32, kLength}, total{queue, Type::f32, 1};
};

// A captured call keeps its device for ever, so such a test has a process to itself.

TEST_F(Streams, FirstCallsAndTablesSpoilNoCapture) {
  in_fresh_process([] {
    Scene scene;
    StandInGraph graph(scene.queue.native());
    scene.sum_all();
    scene.add_batch();
    scene.add_batch();
    graph.end();
    EXPECT_THAT(misuse(), ::testing::IsEmpty());
    EXPECT_EQ(graph.objects.size(), 1);
  });
}

TEST_F(Streams, EachGraphHasMemoryOfItsOwnForAsLongAsItLives) {
  in_fresh_process([] {
    Scene scene;
    scene.sum_all();
    scene.add_batch();
    const size_t without_graphs = ledger::live_objects();
    std::optional<StandInGraph> first, second;
    for (std::optional<StandInGraph>* graph : {&first, &second}) {
      graph->emplace(scene.queue.native());
      scene.sum_all();
      scene.sum_all();
      scene.add_batch();
      scene.add_batch();
      (*graph)->end();
    }
    constexpr size_t kScratchAndTwoTables = 3;
    EXPECT_EQ(ledger::live_objects(), without_graphs + 2 * kScratchAndTwoTables);
    first.reset();
    EXPECT_TRUE(objects_fall_to(without_graphs + kScratchAndTwoTables));
    second.reset();
    EXPECT_TRUE(objects_fall_to(without_graphs));
  });
}

TEST_F(Streams, AWorkspaceTakesThePlaceOfScratchMemoryUntilTheStreamChanges) {
  Scene scene;
  const Queue other("cuda:0");
  const Buffer workspace(scene.queue, Type::i8, 1 << 20);
  scene.queue.set_workspace(workspace);
  scene.sum_all();
  const size_t with_workspace = ledger::live_objects();
  scene.queue.set_cuda_stream(stream_of(scene.queue));
  scene.sum_all();
  EXPECT_EQ(ledger::live_objects(), with_workspace);

  scene.queue.set_cuda_stream(stream_of(other));
  scene.sum_all();
  EXPECT_EQ(ledger::latest_stream(), other.native());
  EXPECT_GT(ledger::live_objects(), with_workspace);
}

TEST_F(Streams, EachStreamHasScratchMemoryOfItsOwn) {
  Scene scene;
  const Queue other("cuda:0");
  CUstream_st* own = stream_of(scene.queue);
  scene.sum_all();
  const size_t with_one_stream = ledger::live_objects();
  for (CUstream_st* stream : {stream_of(other), own, stream_of(other)}) {
    scene.queue.set_cuda_stream(stream);
    scene.sum_all();
    EXPECT_EQ(ledger::latest_stream(), stream);
    EXPECT_EQ(ledger::live_objects(), with_one_stream + 1);
  }
}

TEST_F(Streams, AMisalignedWorkspaceIsRefused) {
  Scene scene;
  void* pointer = static_cast<float*>(scene.x.native()) + 4;
  EXPECT_TRUE(throws(TEMPER_INVALID_ARGUMENT, "multiple of 128",
                     [&] { scene.queue.set_cuda_workspace(pointer, 1024); }));
}

TEST_F(Streams, ABatchByPointersNeedsOneForEachMatrix) {
  Scene scene;
  const auto vectors = [&](int64_t count, int64_t pointers) {
    const Memory array = Memory::from_cuda_pointers(scene.x.native(), Type::f32, pointers);
    return batched_by_pointers(vector_of(array, 1000), count);
  };
  const int64_t before = scene.queue.launch_count();
  axpy(scene.queue, 2, vectors(3, 3), vectors(3, 3));
  EXPECT_EQ(scene.queue.launch_count(), before + 1);
  EXPECT_TRUE(throws(TEMPER_INVALID_ARGUMENT, "needs 3 pointers",
                     [&] { axpy(scene.queue, 2, vectors(3, 2), vectors(3, 3)); }));
  EXPECT_TRUE(throws(TEMPER_INVALID_ARGUMENT, "one for each matrix",
                     [&] { axpy(scene.queue, 2, vectors(1, 1), vectors(3, 3)); }));
}

}  // namespace
}  // namespace temper::testing
