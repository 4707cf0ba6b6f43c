#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <optional>
#include <temper/tuning.hpp>

#include "lifetime/calls.hpp"
#include "support/checks.hpp"

namespace temper::testing {
namespace {

using ::testing::HasSubstr;

/// Runs `body`, with its assertions, in a forked child, which then runs its exit handlers.
void in_forked_child(const std::function<void()>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(600);  // So that a child that hangs does not outlast the suite.
    EXPECT_NO_THROW(body());
    std::exit(::testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

void expect_refusal(const char* what, const std::function<void()>& call) {
  SCOPED_TRACE(what);
  try {
    call();
    ADD_FAILURE() << "it succeeded";
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), TEMPER_DRIVER_ERROR);
    EXPECT_THAT(error.what(), HasSubstr("was forked"));
    EXPECT_THAT(error.what(), HasSubstr("exec"));
  }
}

TEST(Fork, EachCallThatNeedsTheDriverFailsInTheChildAlone) {
  in_fresh_process([] {
    Queue queue;
    Buffer buffer(queue, std::vector<float>{1, 2});
    const View x = vector_of(buffer, 2);
    Event event;
    scal(queue, 2, x, {.completion = &event});
    std::array<float, 2> values = {};
    const bool is_cuda = queue.device().backend == TEMPER_CUDA;

    in_forked_child([&] {
      expect_refusal("list", [] { devices(); });
      expect_refusal("find", [] { find_device(); });
      expect_refusal("open", [] { Queue(); });
      expect_refusal("borrow a queue", [&] {
        is_cuda ? Queue::from_cuda(static_cast<CUstream_st*>(queue.native()))
                : Queue::from_opencl(static_cast<_cl_command_queue*>(queue.native()));
      });
      expect_refusal("borrow an event", [&] {
        is_cuda ? Event::from_cuda(static_cast<CUevent_st*>(event.native()))
                : Event::from_opencl(static_cast<_cl_event*>(event.native()));
      });
      expect_refusal("finish", [&] { queue.finish(); });
      expect_refusal("limit", [&] { queue.set_scratch_limit(0); });
      expect_refusal("allocate", [&] { Buffer(queue, Type::f32, 2); });
      temper_host_buffer* pinned = nullptr;
      EXPECT_EQ(temper_host_buffer_create(queue.handle(), 8, &pinned), TEMPER_DRIVER_ERROR);
      expect_refusal("write", [&] { buffer.write(queue, values); });
      expect_refusal("read", [&] { buffer.read(queue, values); });
      expect_refusal("wait", [&] { event.wait(); });
      expect_refusal("query", [&] { event.is_complete(); });
      expect_refusal("a warm routine", [&] { scal(queue, 2, x); });
      expect_refusal("a new routine", [&] { copy(queue, x, x); });
      in_forked_child([&] { expect_refusal("in a grandchild", [&] { queue.finish(); }); });
    });

    scal(queue, 2, x);
    buffer.read(queue, values);
    EXPECT_THAT(values, ::testing::ElementsAre(4, 8));
  });
}

TEST(Fork, TheChildMayDestroyHandlesWithWorkInFlight) {
  in_fresh_process([] {
    std::optional<Queue> queue(std::in_place);
    std::optional<Calls> calls(std::in_place, *queue, 64);
    temper_host_buffer* pinned = nullptr;
    ASSERT_EQ(temper_host_buffer_create(queue->handle(), 8, &pinned), TEMPER_SUCCESS);
    std::optional<Buffer> buffer(std::in_place, *queue, std::vector<float>{1, 2});
    Event event;
    calls->enqueue(*queue, 0);
    scal(*queue, 2, vector_of(*buffer, 2), {.completion = &event});
    in_forked_child([&] {
      event = Event();
      buffer.reset();
      temper_host_buffer_release(pinned);
      calls.reset();
      queue.reset();
    });
    EXPECT_TRUE(calls->is_right(*queue));
    temper_host_buffer_release(pinned);
  });
}

TEST(Fork, TheChildMayUseTheTuningDatabase) {
  in_fresh_process([] {
    const TemporaryFolder folder;
    Queue queue;
    const tuning::Task task = {.kernel = "blur", .extents = {{"width", 640}}};
    const tuning::NamedIntegers parameters = {{"tile", 16}};
    const auto expect_the_record = [&] {
      const auto candidates = tuning::Database(folder.path()).look_up(queue, task, 1);
      ASSERT_EQ(candidates.size(), 1);
      EXPECT_EQ(candidates[0].config.parameters, parameters);
    };
    in_forked_child([&] {
      queue.set_math_mode(MathMode::tf32);
      tuning::Database(folder.path()).store(queue, task, {.parameters = parameters}, 1e-3);
      expect_the_record();
    });
    expect_the_record();
  });
}

TEST(Fork, ListingTheDevicesOpensTheDriver) {
  in_fresh_process([] {
    devices();
    in_forked_child([] { expect_refusal("open", [] { Queue(); }); });
  });
}

TEST(Fork, AChildForkedBeforeADriverIsOpenedHasOneOfItsOwn) {
  in_fresh_process([] {
    const TemporaryFolder folder;
    const tuning::Database database(folder.path());
    EXPECT_EQ(temper_queue_finish(nullptr), TEMPER_INVALID_ARGUMENT);
    in_forked_child([] {
      Queue queue;
      EXPECT_TRUE(Calls(queue, 64).all_are_right(queue));
    });
  });
}

}  // namespace
}  // namespace temper::testing
