#include <temper/tuning.hpp>
#include <thread>

#include "api/fixture.hpp"
#include "os/environment.hpp"

namespace temper::testing {
namespace {

TEST(Preparation, ACallThatIsNotReadyChangesNothingAndIsLaterRight) {
  in_fresh_process([] {
    const TemporaryFolder cache;
    impl::set_environment_variable("TEMPER_CACHE_DIR", cache.path());
    Queue queue;
    Buffer x(queue, kA), y(queue, kC);
    queue.set_call_mode(CallMode::if_ready);
    const auto add = [&] { axpy(queue, 2, vector_of(x, 4), vector_of(y, 4)); };
    EXPECT_TRUE(throws(TEMPER_NOT_READY, "being prepared", add));
    EXPECT_EQ(contents(queue, y), kC);
    while (throws(TEMPER_NOT_READY, "", add))
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    EXPECT_EQ(contents(queue, y), (std::vector<float>{1, 3, 5, 7}));
  });
}

TEST(Preparation, AWarmedProblemIsReady) {
  in_fresh_process([] {
    const TemporaryFolder cache;
    impl::set_environment_variable("TEMPER_CACHE_DIR", cache.path());
    Queue queue;
    tuning::warm(queue, {{.routine = "scal", .n = 4}});
    Buffer x(queue, kA);
    queue.set_call_mode(CallMode::if_ready);
    scal(queue, 2, vector_of(x, 4));
    EXPECT_EQ(contents(queue, x), (std::vector<float>{2, 4, 6, 8}));
  });
}

TEST(Workspace, HoldsThePartialSums) {
  Queue queue;
  const std::vector<float> ones(1 << 22, 1), untouched(4096, -1);
  const Buffer x(queue, ones), workspace(queue, untouched), total(queue, Type::f32, 1);
  queue.set_workspace(workspace);
  sum(queue, vector_of(x, x.size()), element_of(total));
  EXPECT_EQ(contents(queue, total).front(), 1 << 22);
  EXPECT_NE(contents(queue, workspace), untouched);
}

}  // namespace
}  // namespace temper::testing
