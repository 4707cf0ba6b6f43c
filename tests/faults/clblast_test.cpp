#include <clblast.h>

#include "faults/drivers/ledger.hpp"
#include "faults/sweep.hpp"
#include "support/caller.hpp"

namespace temper::testing {
namespace {

using clblast::StatusCode;
using ::testing::HasSubstr;

class Program {
 public:
  ~Program() { clblast::ClearCache(); }

  /// y += x.
  StatusCode add() {
    auto* queue = static_cast<cl_command_queue>(caller_->native_queue());
    cl_event event = nullptr;
    const StatusCode status = clblast::Axpy(kSize, 1.0F, static_cast<cl_mem>(x_.memory), 0, 1,
                                            static_cast<cl_mem>(y_.memory), 0, 1, &queue, &event);
    if (event != nullptr) clReleaseEvent(event);
    return status;
  }

  float y() {
    caller_->finish();
    return caller_->peek(y_, kSize).back();
  }

 private:
  static constexpr size_t kSize = 3000;

  std::unique_ptr<Caller> caller_ = opencl_caller({0});
  View x_ = vector_of(caller_->upload(std::vector<float>(kSize, 1)), kSize);
  View y_ = vector_of(caller_->upload(std::vector<float>(kSize)), kSize);
};

TEST(Clblast, AFaultIsOvercomeOrNamedAndTheNextCallWorks) {
  Program().add();
  for (const auto& [fault, code] : {std::pair(Fault::out_of_memory, CL_OUT_OF_HOST_MEMORY),
                                    std::pair(Fault::lost_device, CL_DEVICE_NOT_AVAILABLE)}) {
    const std::vector<DriverCall> calls =
        calls_made_by([program = std::make_shared<Program>()] { program->add(); });
    ASSERT_GT(calls.size(), 20);
    for (const DriverCall& call : calls) {
      SCOPED_TRACE(to_string(call));
      Program program;
      std::optional<Injection> injection(std::in_place, fault, call);
      ::testing::internal::CaptureStderr();
      const StatusCode status = program.add();
      const std::string log = ::testing::internal::GetCapturedStderr();
      if (status != StatusCode::kSuccess && static_cast<cl_int>(status) != code) {
        EXPECT_THAT(log, HasSubstr(injection->cause())) << static_cast<int>(status);
      }
      injection.reset();

      const float before = program.y();
      EXPECT_TRUE(before == 1 || status != StatusCode::kSuccess);
      EXPECT_EQ(program.add(), StatusCode::kSuccess);
      EXPECT_EQ(program.y(), before + 1);
    }
    EXPECT_THAT(ledger::audit(), ::testing::IsEmpty());
  }
}

TEST(Clblast, AProductThatMayBeTimedIsOneKernel) {
  using namespace clblast;
  constexpr size_t n = 1024;
  constexpr Layout kColumns = Layout::kColMajor;
  const std::unique_ptr<Caller> caller = opencl_caller({0});
  cl_context context = nullptr;
  cl_device_id device = nullptr;
  auto* const plain = static_cast<cl_command_queue>(caller->native_queue());
  clGetCommandQueueInfo(plain, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr);
  clGetCommandQueueInfo(plain, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr);
  cl_command_queue queue =
      clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, nullptr);
  const View ones = vector_of(caller->upload(std::vector<float>(n * n, 1)), n * n);
  const View result = vector_of(caller->upload(std::vector<float>(n)), n);
  auto* const a = static_cast<cl_mem>(ones.memory);
  auto* const y = static_cast<cl_mem>(result.memory);
  caller->finish();

  const auto launches_of = [&](float sum, const std::function<StatusCode(cl_event*)>& product) {
    // The first call also checks its kernel.
    for (int call = 0; call < 2; ++call) {
      ledger::take_launches();
      cl_event done = nullptr;
      EXPECT_EQ(product(&done), StatusCode::kSuccess);
      clWaitForEvents(1, &done);
      clReleaseEvent(done);
    }
    EXPECT_EQ(caller->peek(result, n).front(), sum);
    return ledger::take_launches().size();
  };
  const auto gemv = [&](cl_event* done) {
    return Gemv<float>(kColumns, Transpose::kNo, n, n, 1, a, 0, n, a, 0, 1, 0, y, 0, 1, &queue,
                       done);
  };
  const auto spmv = [&](cl_event* done) {
    return Spmv<float>(kColumns, Triangle::kLower, n, 2, a, 0, a, 0, 1, 0, y, 0, 1, &queue, done);
  };
  const auto deep_gemm = [&](cl_event* done) {
    return Gemm<float>(kColumns, Transpose::kNo, Transpose::kYes, 8, 8, n * n / 8, 1, a, 0, 8, a, 0,
                       8, 0, y, 0, 8, &queue, done);
  };
  EXPECT_EQ(launches_of(n, gemv), 1);
  EXPECT_EQ(launches_of(2.0F * n, spmv), 1);
  EXPECT_EQ(launches_of(n * n / 8.0F, deep_gemm), 1);
  ClearCache();
  clReleaseCommandQueue(queue);
}

TEST(Clblast, AQueueThatFailsDoesNotFailAnother) {
  Program lost;
  Program sound;
  ASSERT_EQ(lost.add(), StatusCode::kSuccess);
  // A new queue is described, and then the known ones are asked whether they are still in use.
  const Injection injection(Fault::driver_error, {"clGetCommandQueueInfo", 6});
  EXPECT_EQ(sound.add(), StatusCode::kSuccess);
  EXPECT_TRUE(injection.has_struck());
}

}  // namespace
}  // namespace temper::testing
