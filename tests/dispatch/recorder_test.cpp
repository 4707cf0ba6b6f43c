#include "workload/recorder.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/files.hpp"
#include "routines/example.hpp"
#include "support/checks.hpp"

namespace temper::impl {
namespace {

const std::string kHeader =
    "routine,type,m,n,k,trans_a,trans_b,batch,out_type,mode,align_a,align_b,align_c,operands,"
    "count\n";
const Problem kSquare = problem_of(Shape{.m = 8, .n = 8, .k = 8});
const std::string kSquareRow = "gemm,f32,8,8,8,N,N,1,f32,default,16,16,16,,";

class RecorderTest : public ::testing::Test {
 protected:
  testing::TemporaryFolder folder;
  std::string path = folder.path() + "/calls.csv";
};

TEST_F(RecorderTest, CountsFromManyThreadsAndProcessesAddUpInOneRow) {
  constexpr int kProcesses = 4;
  std::vector<pid_t> children;
  for (int process = 0; process < kProcesses; ++process) {
    children.push_back(fork());
    if (children.back() != 0) continue;
    for (int run = 0; run < 5; ++run) {
      Recorder recorder(path);
      std::array<std::jthread, 3> threads;
      for (std::jthread& thread : threads) {
        thread = std::jthread([&] {
          for (int call = 0; call < 1000; ++call) recorder.note(kSquare);
        });
      }
    }
    _exit(0);
  }
  for (const pid_t child : children) waitpid(child, nullptr, 0);
  EXPECT_EQ(read_file(path), kHeader + kSquareRow + "60000\n");
}

TEST_F(RecorderTest, ANewProblemIsWrittenAtOnceWithItsAlignmentAndStrides) {
  Problem padded = kSquare;
  padded.operands[1].alignment = 4;
  padded.operands[2].col_stride = 9;
  Recorder recorder(path);
  recorder.note(padded);
  EXPECT_EQ(read_file(path),
            kHeader + "gemm,f32,8,8,8,N,N,1,f32,default,4,16,16,B.col_stride=9,1\n");
}

TEST_F(RecorderTest, KeepsTheRowsOfAUsersOwnWorkload) {
  const std::string own = "routine,m,n,k\ngemm,1,2,3\n";
  publish_file(path, own, Durability::lasting);
  for (int run = 0; run < 2; ++run) Recorder(path).note(kSquare);
  EXPECT_EQ(read_file(path), own + kHeader + kSquareRow + "2\n");
}

TEST_F(RecorderTest, LeavesAnyOtherFileAlone) {
  publish_file(path, "my thesis", Durability::lasting);
  Recorder(path).note(kSquare);
  Recorder(folder.path()).note(kSquare);
  EXPECT_EQ(read_file(path), "my thesis");
}

}  // namespace
}  // namespace temper::impl
