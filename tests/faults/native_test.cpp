#include <CL/cl.h>

#include <temper/temper.hpp>

#include <cstdlib>
#include <filesystem>

#include "faults/drivers/ledger.hpp"
#include "faults/sweep.hpp"
#include "support/caller.hpp"
#include "support/checks.hpp"

namespace temper::testing {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;
using Floats = std::vector<float>;

/// Long enough that the configs differ in their launches, by which a fallback is told.
constexpr int64_t kSize = 9000;

/// The stand-in for CUDA runs no kernels.
bool computes(const Queue& queue) { return queue.device().backend == TEMPER_OPENCL; }

/// Two vectors, on a device that they keep open.
class Vectors {
 public:
  explicit Vectors(Queue& queue) : x_(queue, Floats(kSize, 1)), y_(queue, Floats(kSize)) {}

  Floats sum(Queue& queue) {
    Floats result(kSize, 5);
    y_.write(queue, result);
    axpy(queue, 2, vector_of(x_, kSize), vector_of(y_, kSize));
    y_.read(queue, result);
    return result;
  }

  void add(Queue& queue) {
    const Floats result = sum(queue);
    EXPECT_THAT(result, Each(computes(queue) ? 7 : 5));
  }

 private:
  Buffer x_, y_;
};

struct Session {
  explicit Session(const std::string& device) : queue(device) {}

  Queue queue;
  Vectors vectors{queue};
};

class Faults : public ::testing::TestWithParam<std::tuple<std::string, Fault>> {
 protected:
  Tally sweep(const std::function<Action()>& prepare) const { return run({fault, prepare}); }

  const bool is_cuda = std::get<0>(GetParam()) == "Cuda";
  const std::string device = is_cuda ? "cuda:0" : "opencl:0";
  const Fault fault = std::get<1>(GetParam());
};

TEST_P(Faults, InOpeningCopyingAndClosing) {
  Action copy = [&] {
    Queue queue(device);
    const HostBuffer host(queue, kSize * sizeof(float));
    const std::span values(reinterpret_cast<float*>(host.bytes().data()), kSize);
    Buffer(queue, Floats(kSize, 3)).read(queue, values);
    EXPECT_EQ(values.back(), 3);
    queue.finish();
  };
  EXPECT_GT(sweep([&] { return copy; }).errors, 5);
}

TEST_P(Faults, InACallThatCompilesAndChecksItsKernel) {
  const Tally tally = sweep([&]() -> Action {
    empty_disk_cache();
    return [session = std::make_shared<Session>(device)] { session->vectors.add(session->queue); };
  });
  EXPECT_GT(tally.errors, 0);
  EXPECT_EQ(tally.fallbacks > 0, fault != Fault::lost_device);
}

TEST_P(Faults, InTheLifeOfAContextWhoseKernelIsOnDisk) {
  Action live = [&] {
    Session session(device);
    session.vectors.add(session.queue);
  };
  live();
  EXPECT_GT(sweep([&] { return live; }).errors, 5);
}

/// Uses the caller's memory, a queue's tables and scratch, and events.
void sum_a_batch(Caller& caller, const Memory& ones, const Memory& sums, const Memory& total) {
  constexpr int64_t kLength = kSize;
  const std::array<int64_t, 2> offsets = {kLength, 0};
  const std::array<std::complex<double>, 2> alphas = {1, 2};
  Queue queue = caller.borrowed_queue();
  queue.finish();  // A run that failed may have left work behind.
  std::array<Event, 1> copied;
  Event summed;
  copy(queue, vector_of(ones, 2 * kLength), vector_of(sums, 2 * kLength),
       {.completion = copied.data()});
  for (int turn = 0; turn < 2; ++turn) {
    axpy(queue, Scalar::per_matrix(alphas), batched(vector_of(ones, kLength), offsets),
         batched(vector_of(sums, kLength), offsets), {.wait_for = copied});
    queue.finish();
  }
  sum(queue, vector_of(sums, 2 * kLength), element_of(total), {.completion = &summed});
  summed.wait();
  EXPECT_TRUE(summed.is_complete());
}

TEST_P(Faults, InCallsOnTheCallersQueue) {
  constexpr size_t kElements = 2 * kSize;
  const auto prepare = [&]() -> Action {
    const std::shared_ptr<Caller> caller =
        is_cuda ? cuda_caller(0, CudaStream::legacy_default) : opencl_caller({0}, true);
    const auto keeps_kernels = std::make_shared<Queue>(caller->borrowed_queue());
    const Memory ones = caller->upload(Floats(kElements, 1));
    const Memory sums = caller->upload(Floats(kElements));
    const Memory total = caller->upload({0});
    sum_a_batch(*caller, ones, sums, total);
    return
        [=, owner = std::pair(caller, keeps_kernels)] { sum_a_batch(*caller, ones, sums, total); };
  };
  EXPECT_GT(sweep(prepare).errors, 20);
}

TEST_P(Faults, InListingTheDevicesAreNamedAndNotRemembered) {
  in_fresh_process([&] {
    int errors = 0;
    for (bool has_struck = true; has_struck;) {
      const Injection injection(fault, {.earlier_calls = errors});
      try {
        find_device(device);
        has_struck = false;
        EXPECT_FALSE(injection.has_struck() && fault != Fault::lost_device) << errors;
      } catch (const Error& error) {
        ASSERT_TRUE(injection.has_struck()) << error.what();
        EXPECT_EQ(error.status(), TEMPER_NO_DEVICE);
        EXPECT_THAT(error.what(), HasSubstr(injection.cause()));
        ++errors;
      }
    }
    EXPECT_GT(errors, 5);
  });
}

INSTANTIATE_TEST_SUITE_P(Drivers, Faults,
                         ::testing::Combine(::testing::Values("Cuda", "OpenCl"),
                                            ::testing::Values(Fault::out_of_memory,
                                                              Fault::driver_error,
                                                              Fault::lost_device)),
                         [](const auto& test) {
                           return std::get<0>(test.param) +
                                  ::testing::PrintToString(std::get<1>(test.param));
                         });

TEST(BuildErrors, MoveOneQueueToAnotherKernel) {
  for (const auto& compiler :
       {std::pair("cuda:0", "nvrtcCompileProgram"), std::pair("opencl:0", "clBuildProgram")}) {
    const auto prepare = [&]() -> Action {
      empty_disk_cache();
      return [&, session = std::make_shared<Session>(compiler.first)] {
        Queue queue(compiler.first);
        session->vectors.add(queue);
      };
    };
    const Tally tally =
        run({.fault = Fault::build_error, .prepare = prepare, .function = compiler.second});
    EXPECT_EQ(tally.errors, 0);
    EXPECT_GT(tally.fallbacks, 0);
  }
}

TEST(DroppedWork, IsNotTakenForAMiscompile) {
  const auto prepare = []() -> Action {
    empty_disk_cache();
    return
        [session = std::make_shared<Session>("opencl:0")] { session->vectors.sum(session->queue); };
  };
  const Tally tally =
      run({.fault = Fault::dropped_work, .prepare = prepare, .function = "clEnqueueNDRangeKernel"});
  EXPECT_GT(tally.fallbacks, 2);
}

TEST(AFailedEvent, FailsOnlyTheCallThatWaitsForIt) {
  Session session("opencl:0");
  cl_context context = nullptr;
  clGetCommandQueueInfo(static_cast<cl_command_queue>(session.queue.native()), CL_QUEUE_CONTEXT,
                        sizeof(cl_context), &context, nullptr);
  cl_event native = clCreateUserEvent(context, nullptr);
  const std::array failed = {Event::from_opencl(native)};
  clSetUserEventStatus(native, CL_OUT_OF_RESOURCES);
  clReleaseEvent(native);

  const Buffer x(session.queue, Floats(kSize));
  EXPECT_THROW(scal(session.queue, 2, vector_of(x, kSize), {.wait_for = failed}), Error);
  session.vectors.add(session.queue);
}

TEST(AFailureThatLasts, IsRetriedEverMoreRarely) {
  empty_disk_cache();
  Session session("cuda:0");
  int retries = -1;
  for (int call = 0; call < 1000; ++call) {
    // The first candidate's check cannot open its stream.
    const Injection injection(Fault::out_of_memory, {"cuStreamCreate"});
    session.vectors.add(session.queue);
    if (injection.has_struck()) ++retries;
  }
  EXPECT_GT(retries, 1);
  EXPECT_LT(retries, 6);
}

TEST(ARace, RecordsNoFailureOfAConfigWhenTheCompilerLacksMemory) {
  in_fresh_process([] {
    setenv("TEMPER_TUNE", "race", 1);
    const std::filesystem::path folder = std::getenv("TEMPER_DB_DIR");
    Session session("cuda:0");
    empty_disk_cache();
    // The first kernel that is compiled fills the operands.
    for (const Fault fault : {Fault::out_of_memory, Fault::build_error}) {
      const Injection injection(fault, {"nvrtcCompileProgram", 1});
      Queue queue("cuda:0");
      session.vectors.add(queue);
      EXPECT_TRUE(injection.has_struck());
      EXPECT_EQ(std::filesystem::exists(folder), fault == Fault::build_error);
    }
    std::filesystem::remove_all(folder);
  });
}

}  // namespace
}  // namespace temper::testing
