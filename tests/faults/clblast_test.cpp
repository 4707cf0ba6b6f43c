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

TEST(Clblast, AQueueThatFailsDoesNotFailAnother) {
  Program lost;
  Program sound;
  ASSERT_EQ(lost.add(), StatusCode::kSuccess);
  // A new queue is described, and then the known ones are asked whether they are still in use.
  const Injection injection(Fault::driver_error, {"clGetCommandQueueInfo", 5});
  EXPECT_EQ(sound.add(), StatusCode::kSuccess);
  EXPECT_TRUE(injection.has_struck());
}

}  // namespace
}  // namespace temper::testing
