// Threads, queues, contexts and events.
#include <latch>
#include <thread>

#include "clblast/fixture.hpp"
#include "support/checks.hpp"

namespace temper::testing {
namespace {

constexpr cl_command_queue_properties kOutOfOrder = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
constexpr cl_command_queue_properties kProfiling = CL_QUEUE_PROFILING_ENABLE;

void expect_an_axpy(Program& program) {
  cl_mem y = program.buffer({10, 20});
  cl_event done = nullptr;
  ASSERT_EQ(Axpy<float>(2, 2, program.buffer({1, 2}), 0, 1, y, 0, 1, &program.queue, &done),
            kSuccess);
  clWaitForEvents(1, &done);
  clReleaseEvent(done);
  EXPECT_EQ(program.read(y), (Floats{12, 24}));
}

/// Keeps one reference to each of some contexts, to see who else does.
class Watch {
 public:
  ~Watch() {
    for (cl_context context : contexts_) clReleaseContext(context);
  }

  void add(cl_context context) {
    clRetainContext(context);
    contexts_.push_back(context);
  }

  int64_t held_by_others() const {
    return std::ranges::count_if(contexts_, [](cl_context context) {
      cl_uint count = 0;
      clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, nullptr);
      return count != 1;
    });
  }

  /// A driver's threads let go of finished commands in their own time.
  bool comes_down_to(int64_t most) const {
    for (int tries = 0; tries < 3000 && held_by_others() > most; ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return held_by_others() <= most;
  }

 private:
  std::vector<cl_context> contexts_;
};

TEST(Queues, ReleasedContextsDoNotPileUpAndClearCacheFreesTheRest) {
  for (const cl_command_queue_properties properties :
       {cl_command_queue_properties{}, kOutOfOrder, kProfiling}) {
    Watch watch;
    for (int i = 0; i < 30; ++i) {
      Program program(properties);
      watch.add(program.context);
      expect_an_axpy(program);
    }
    EXPECT_TRUE(watch.comes_down_to(4)) << watch.held_by_others();
    EXPECT_EQ(CLBlastClearCache(), CLBlastSuccess);
    EXPECT_TRUE(watch.comes_down_to(0)) << watch.held_by_others();
  }
}

TEST(Queues, QueuesInUseOutliveSweepsAndClearCache) {
  std::vector<Program> programs(6);
  for (int round = 0; round < 3; ++round) {
    for (Program& program : programs) expect_an_axpy(program);
    if (round == 1) {
      EXPECT_EQ(ClearCache(), kSuccess);
    }
  }
}

TEST(Queues, EightThreadsMakeTheFirstCallTogether) {
  in_fresh_process([] {
    std::vector<Program> programs(8);
    std::latch start(8);
    std::vector<std::jthread> threads;
    threads.reserve(programs.size());
    for (Program& program : programs) {
      threads.emplace_back([&] {
        start.arrive_and_wait();
        expect_an_axpy(program);
      });
    }
  });
}

TEST_F(Clblast, ThreadsThatShareAQueueGetTheirOwnIndices) {
  constexpr cl_uint kThreads = 8;
  constexpr size_t kCalls = 50;
  cl_mem x = buffer({0, 0, 0, 0, 0, 0, 0, 9, 0, 0, 0, 0, 0, 0, 0});
  std::vector<cl_mem> results(kThreads);
  for (cl_mem& result : results) result = buffer(std::vector<cl_uint>(kCalls, 99));
  {
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (cl_uint thread = 0; thread < kThreads; ++thread) {
      threads.emplace_back([&, thread] {
        for (size_t i = 0; i < kCalls; ++i) {
          EXPECT_EQ(Amax<float>(8, results[thread], i, x, 7 - thread, 1, q), kSuccess);
          if (thread == 0 && i % 20 == 0) ClearCache();
        }
      });
    }
  }
  for (cl_uint thread = 0; thread < kThreads; ++thread) {
    EXPECT_THAT(read<cl_uint>(results[thread]), ::testing::Each(thread));
  }
}

TEST(Queues, TheEventCoversAllWorkOnAQueueThatIsOutOfOrder) {
  Program program(kOutOfOrder);
  Floats values(1 << 20);
  values[777777] = 1;
  cl_mem x = program.buffer(values);
  cl_mem index = program.buffer<cl_uint>({99});
  cl_event gate = clCreateUserEvent(program.context, nullptr);
  ASSERT_EQ(clEnqueueBarrierWithWaitList(program.queue, 1, &gate, nullptr), CL_SUCCESS);

  // It takes several launches, and returns although the queue is blocked.
  cl_event done = nullptr;
  EXPECT_EQ(Amax<float>(values.size(), index, 0, x, 0, 1, &program.queue, &done), kSuccess);
  cl_int status = CL_COMPLETE;
  clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  EXPECT_GT(status, CL_COMPLETE);

  cl_uint found = 0;
  clSetUserEventStatus(gate, CL_COMPLETE);
  clEnqueueReadBuffer(program.queue, index, CL_TRUE, 0, sizeof found, &found, 1, &done, nullptr);
  EXPECT_EQ(found, 777777);
  clReleaseEvent(done);
  clReleaseEvent(gate);
}

/// The kind of command that a call's event stands for, once the call is complete.
cl_command_type command_of(const std::function<StatusCode(cl_event*)>& call) {
  cl_event done = nullptr;
  cl_command_type command = 0;
  EXPECT_EQ(call(&done), kSuccess);
  EXPECT_EQ(clWaitForEvents(1, &done), CL_SUCCESS);
  clGetEventInfo(done, CL_EVENT_COMMAND_TYPE, sizeof command, &command, nullptr);
  clReleaseEvent(done);
  return command;
}

TEST(Queues, TheEventIsThatOfAKernelUnlessTheCallHasNone) {
  for (const cl_command_queue_properties order : {cl_command_queue_properties{}, kOutOfOrder}) {
    Program program(order | kProfiling);
    cl_command_queue* q = &program.queue;
    cl_mem x = program.buffer({1, 2});
    cl_mem y = program.buffer({0, 0});
    const auto axpy = [&](size_t n) {
      return command_of(
          [&](cl_event* done) { return Axpy<float>(n, 2, x, 0, 1, y, 0, 1, q, done); });
    };
    // A kernel's first launch takes another path.
    EXPECT_EQ(axpy(2), CL_COMMAND_NDRANGE_KERNEL);
    EXPECT_EQ(axpy(2), CL_COMMAND_NDRANGE_KERNEL);
    EXPECT_NE(axpy(0), CL_COMMAND_NDRANGE_KERNEL);  // NVIDIA has its own number for a marker.
    EXPECT_EQ(program.read(y), (Floats{4, 8}));
    EXPECT_EQ(command_of([&](cl_event* done) { return Amax<float>(2, y, 0, x, 0, 1, q, done); }),
              CL_COMMAND_NDRANGE_KERNEL);
  }
}

TEST_F(Clblast, SubBuffersHaveTheirOwnStartAndEnd) {
  Floats values(3072, 1);
  cl_mem whole = buffer(values);
  const auto part_at = [&](size_t element) {
    const cl_buffer_region region = {element * sizeof(float), 6 * sizeof(float)};
    return clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
  };
  cl_mem x = part_at(1024);
  cl_mem y = part_at(2048);
  EXPECT_EQ(Axpy<float>(3, 2, x, 0, 1, y, 4, 1, q), kInsufficientMemoryY);
  EXPECT_EQ(Axpy<float>(2, 2, x, 0, 1, y, 4, 1, q), kSuccess);
  values[2052] = values[2053] = 3;
  EXPECT_EQ(read(whole), values);
  clReleaseMemObject(x);
  clReleaseMemObject(y);
}

}  // namespace
}  // namespace temper::testing
