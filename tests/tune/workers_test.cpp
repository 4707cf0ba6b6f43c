#include "tune/workers.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>

#include "os/files.hpp"
#include "support/checks.hpp"

namespace temper::impl {
namespace {

/// A round may take half a second, by a clock that only the test advances.
class WorkersTest : public ::testing::Test {
 protected:
  /// Once the round has begun, `script` gets the worker and the count of its own earlier calls.
  double time_a_round(const std::function<void(pid_t, int)>& script) {
    const std::string pid_file = folder.path() + "/pid";
    int calls = 0;
    Workers workers({}, {.command = {std::filesystem::read_symlink("/proc/self/exe")
                                         .replace_filename(WAITING_WORKER),
                                     pid_file},
                         .patience_seconds = 0.5,
                         .clock = [&] { return now; },
                         .while_waiting =
                             [&] {
                               if (std::filesystem::exists(pid_file))
                                 script(std::stoi(read_file(pid_file)), calls++);
                             }});
    return workers.time({}, {"fake"}, 1, 1e-9);
  }

  testing::TemporaryFolder folder;
  double now = 0;
};

TEST_F(WorkersTest, ARoundThatRunsTooLongIsAHang) {
  try {
    time_a_round([&](pid_t, int) { now += WorkerProcess::kPollSeconds; });
    FAIL() << "the round ended";
  } catch (const ConfigFailed& failed) {
    EXPECT_EQ(failed.failure, Failure::hang);
    EXPECT_NEAR(now, 0.6, 0.11);
  }
}

TEST_F(WorkersTest, APauseOfTheWholeMachineIsNeitherAHangNorATime) {
  const auto script = [&](pid_t worker, int call) {
    if (call == 2) now += 1000;
    if (call == 4) kill(worker, SIGCONT);
  };
  EXPECT_EQ(time_a_round(script), 1e-3);
}

TEST_F(WorkersTest, AStopOfTheWorkerAloneIsNeitherAHangNorATime) {
  const auto script = [&](pid_t worker, int call) {
    siginfo_t stop = {};
    if (call == 0) {
      kill(worker, SIGSTOP);
      waitid(P_PID, worker, &stop, WSTOPPED | WNOWAIT);
    }
    if (call < 20) now += WorkerProcess::kPollSeconds;
    if (call == 20) kill(worker, SIGCONT);
  };
  EXPECT_EQ(time_a_round(script), 1e-3);
}

}  // namespace
}  // namespace temper::impl
