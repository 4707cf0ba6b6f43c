// Temper inside a program that has its own context, queue, memory and events.

#include <CL/cl.h>

#include <cstdlib>
#include <thread>

#include "api/fixture.hpp"
#include "os/environment.hpp"

namespace temper::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

std::string device_id() { return shared_queue().device().id; }
bool on_cuda() { return shared_queue().device().backend == TEMPER_CUDA; }

/// Far longer than any call takes, building kernels included.
std::chrono::seconds patience() { return 300s; }

std::vector<float> product_by(Caller& caller) {
  Queue queue = caller.borrowed_queue();
  const View c = square(caller.upload(kC));
  gemm(queue, 1, square(caller.upload(kA)), square(caller.upload(kB)), 0, c);
  caller.finish();
  return caller.peek(c, 4);
}

/// The parameter chooses the less usual queue: out of order, or CUDA's default stream.
class Borrowed : public ::testing::TestWithParam<bool> {
 protected:
  static std::unique_ptr<Caller> new_caller() {
    const int number = number_of(device_id());
    if (!on_cuda()) return opencl_caller({number}, GetParam());
    return cuda_caller(number, GetParam() ? CudaStream::legacy_default : CudaStream::own);
  }

  /// c += a * b.
  void accumulate(const Options& options = {}) { gemm(queue, 1, a, b, 1, c, options); }

  void accumulate_with_tables(double alpha) {
    const std::vector<int64_t> offsets = {0};
    const std::vector<std::complex<double>> alphas = {alpha};
    gemm(queue, Scalar::per_matrix(alphas), a, b, 1, batched(c, offsets));
  }

  std::vector<float> result() {
    caller->finish();
    return caller->peek(c, 4);
  }

  std::unique_ptr<Caller> caller = new_caller();
  Queue queue = caller->borrowed_queue();
  View a = square(caller->upload(kA));
  View b = square(caller->upload(kB));
  View c = square(caller->upload({0, 0, 0, 0}));
};

INSTANTIATE_TEST_SUITE_P(, Borrowed, ::testing::Bool(), [](const auto& unusual) {
  return unusual.param ? "OutOfOrderOrDefault" : "InOrder";
});

TEST_P(Borrowed, CallsRunInOrderOnTheCallersQueueAndMemory) {
  EXPECT_EQ(queue.native(), caller->native_queue());
  EXPECT_STREQ(queue.device().id, device_id().c_str());
  for (int call = 0; call < 10; ++call) accumulate();
  gemm(queue, 1, a, b, -1, c);
  EXPECT_THAT(result(), ElementsAre(-207, -306, -279, -414));
}

TEST_P(Borrowed, TemperBuffersMixWithTheCallersMemory) {
  const Buffer own(queue, kC);
  gemm(queue, 1, a, b, 0, square(own));
  EXPECT_EQ(contents(queue, own), kProduct);
}

TEST_P(Borrowed, PartOfAnAllocationHasItsOwnStartAndBounds) {
  const View whole = square(caller->upload(std::vector<float>(1029, -1)));
  View part = square(caller->tail(whole, 1024, 4));
  gemm(queue, 1, a, b, 0, part);
  caller->finish();
  const std::vector<float> all = caller->peek(whole, 1029);
  EXPECT_THAT(std::vector(all.begin() + 1023, all.end()), ElementsAre(-1, 23, 34, 31, 46, -1));

  View same_elements = whole;
  same_elements.offset = 1025;
  EXPECT_TRUE(throws(TEMPER_INVALID_ARGUMENT, "C overlaps A",
                     [&] { gemm(queue, 1, same_elements, b, 0, part); }));
  part.offset = 1;
  EXPECT_TRUE(throws(TEMPER_INVALID_ARGUMENT, "C needs 20 bytes but its memory has 16",
                     [&] { gemm(queue, 1, a, b, 0, part); }));
}

TEST_P(Borrowed, WorkStartsAfterTheCallersEvent) {
  accumulate();
  caller->finish();
  Gate gate(*caller, patience());
  Event done;
  accumulate({.wait_for = {&gate.event(), 1}, .completion = &done});
  std::this_thread::sleep_for(50ms);
  EXPECT_FALSE(done.is_complete());
  EXPECT_TRUE(gate.open());
  done.wait();
  EXPECT_TRUE(done.is_complete());
  EXPECT_THAT(caller->peek(c, 4), ElementsAre(46, 68, 62, 92));
}

TEST_P(Borrowed, ACallWithNothingToDoStillPassesEventsOn) {
  Gate gate(*caller, patience());
  Event done;
  gemm(queue, 0, a, b, 1, c, {.wait_for = {&gate.event(), 1}, .completion = &done});
  std::this_thread::sleep_for(50ms);
  EXPECT_FALSE(done.is_complete());
  EXPECT_TRUE(gate.open());
  done.wait();
}

TEST_P(Borrowed, AWarmCallDoesNotWaitForABlockedQueue) {
  accumulate();
  accumulate_with_tables(1);
  caller->finish();
  Gate gate(*caller, patience());
  caller->block_queue_until(gate.event());
  accumulate();
  for (const double alpha : {1, 2, 4}) accumulate_with_tables(alpha);
  EXPECT_TRUE(gate.open()) << "a call waited";
  EXPECT_THAT(result(), ElementsAre(230, 340, 310, 460));
}

TEST_P(Borrowed, ACallThatLoadsAKernelDoesNotWaitForABlockedQueue) {
  if (on_cuda()) GTEST_SKIP() << "the CUDA driver waits for the device whenever it loads code";
  // No other test has this kernel, which an open context might still hold.
  const View beta = column_major(caller->upload({1}), 1, 1);
  Gate gate(*caller, patience());
  caller->block_queue_until(gate.event());
  gemm(queue, 1, GetParam() ? transposed(a) : a, transposed(b), Scalar::on_device(beta), c);
  EXPECT_TRUE(gate.open()) << "the call waited";
  EXPECT_EQ(result()[0], GetParam() ? 19 : 26);
}

TEST(BorrowedOpenCl, ObjectsOfAnotherContextAreRejectedAndLeaveNoTrace) {
  if (on_cuda()) GTEST_SKIP() << "needs OpenCL";
  const auto caller = caller_on(device_id());
  const auto stranger = caller_on(device_id());
  Queue queue = caller->borrowed_queue();
  const View a = square(caller->upload(kA));
  const View c = square(caller->upload(kC));
  const Buffer elsewhere(shared_queue(), kB);
  EXPECT_TRUE(throws(TEMPER_INVALID_ARGUMENT, "another OpenCL context",
                     [&] { gemm(queue, 1, a, square(stranger->upload(kB)), 0, c); }));
  EXPECT_TRUE(throws(TEMPER_INVALID_ARGUMENT, "another device or context",
                     [&] { gemm(queue, 1, a, square(elsewhere), 0, c); }));

  Gate ours(*caller, patience());
  Gate theirs(*stranger, patience());
  const std::array events = {Event::from_opencl(static_cast<cl_event>(ours.event().native())),
                             Event::from_opencl(static_cast<cl_event>(theirs.event().native()))};
  EXPECT_TRUE(throws(TEMPER_INVALID_ARGUMENT, "another OpenCL context",
                     [&] { gemm(queue, 1, a, a, 0, c, {.wait_for = events}); }));
  const Buffer later(queue, kA);
  EXPECT_TRUE(ours.open()) << "later work waited for the failed call's event";
  EXPECT_EQ(caller->peek(c, 4), kC);
}

TEST(BorrowedOpenCl, ReleasedContextsAreNotKeptAlive) {
  if (on_cuda()) GTEST_SKIP() << "needs OpenCL";
  for (int round = 0; round < 30; ++round) {
    auto caller = caller_on(device_id());
    cl_context context = nullptr;
    clGetCommandQueueInfo(static_cast<cl_command_queue>(caller->native_queue()), CL_QUEUE_CONTEXT,
                          sizeof(cl_context), &context, nullptr);
    clRetainContext(context);
    {
      Queue queue = caller->borrowed_queue();
      const View a = square(caller->upload(kA));
      const std::vector<int64_t> offsets = {0};
      gemm(queue, 1, a, a, 0, batched(square(caller->upload(kC)), offsets));
      queue.finish();
    }
    caller.reset();
    // The driver's own threads may take a moment to let go.
    cl_uint references = 0;
    for (int poll = 0; poll < 30'000 && references != 1; ++poll) {
      std::this_thread::sleep_for(poll == 0 ? 0ms : 10ms);
      clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof references, &references,
                       nullptr);
    }
    clReleaseContext(context);
    ASSERT_EQ(references, 1U) << "round " << round;
  }
}

TEST(BorrowedOpenCl, EitherDeviceOfAContextWorks) {
  impl::set_environment_variable(
      "POCL_DEVICES", "pthread pthread");  // Too late here, but not for the fresh process.
  std::vector<int> twins;
  for (const DeviceInfo& device : devices()) {
    const std::string_view name = device.name;
    if (name.starts_with("pthread-") || name.starts_with("cpu-"))
      twins.push_back(number_of(device.id));
  }
  if (twins.empty()) GTEST_SKIP() << "needs PoCL";
  in_fresh_process([&] {
    ASSERT_EQ(twins.size(), 2U);
    const TemporaryFolder cache;
    impl::set_environment_variable("TEMPER_CACHE_DIR", cache.path());
    EXPECT_EQ(product_by(*opencl_caller({twins[0], twins[1]})), kProduct);
    EXPECT_EQ(product_by(*opencl_caller({twins[1], twins[0]})), kProduct);
  });
  impl::set_environment_variable("POCL_DEVICES", "");
}

TEST(BorrowedCuda, AHostPointerIsRejected) {
  if (!on_cuda()) GTEST_SKIP() << "needs CUDA";
  const Buffer c(shared_queue(), kC);
  const View host = square(Memory::from_cuda(kA.data(), Type::f32, 4));
  EXPECT_TRUE(throws(TEMPER_INVALID_ARGUMENT, "is not CUDA memory",
                     [&] { gemm(shared_queue(), 1, host, host, 0, square(c)); }));
}

TEST(BorrowedCuda, APointerNeedsOnlyItsElementsAlignment) {
  if (!on_cuda()) GTEST_SKIP() << "needs CUDA";
  const auto caller = caller_on(device_id());
  Queue queue = caller->borrowed_queue();
  const View ones = square(caller->upload(std::vector<float>(1025, 1)));
  const View a = column_major(caller->tail(ones, 1, 1024), 32, 32);
  const View c = column_major(caller->upload(std::vector<float>(1024)), 32, 32);
  gemm(queue, 1, a, a, 0, c);
  caller->finish();
  EXPECT_THAT(caller->peek(c, 1024), ::testing::Each(32));
}

}  // namespace
}  // namespace temper::testing
