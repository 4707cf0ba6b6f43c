#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "clblast/fixture.hpp"
#include "support/checks.hpp"

namespace temper::testing {
namespace {

/// The lines of the report of a process that runs `body`.
std::vector<std::string> report_of(const std::function<void()>& body) {
  const TemporaryFolder folder;
  // The fresh process takes its parent's file.
  setenv("TEMPER_TEST_REPORT", (folder.path() + "/report").c_str(), 0);
  const std::string path = std::getenv("TEMPER_TEST_REPORT");
  if (!path.starts_with(folder.path())) rmdir(folder.path().c_str());
  in_fresh_process([&] {
    setenv("TEMPER_REPORT", path.c_str(), 1);
    body();
  });
  unsetenv("TEMPER_TEST_REPORT");
  std::ifstream file(path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

::testing::Matcher<std::string> counts(const std::string& function, int calls) {
  return ::testing::MatchesRegex(function + " opencl:[0-9]+ " + std::to_string(calls));
}

TEST(Report, CountsTheCallsThatSucceedUnderTheirNamesInC) {
  const std::vector<std::string> lines = report_of([] {
    Program program;
    cl_command_queue* q = &program.queue;
    cl_mem x = program.buffer({1, 2});
    cl_mem y = program.buffer({3, 4});
    EXPECT_EQ(Axpy<float>(2, 2, x, 0, 1, y, 0, 1, q), kSuccess);
    EXPECT_EQ(CLBlastSaxpy(2, 2, x, 0, 1, y, 0, 1, q, nullptr), CLBlastSuccess);
    EXPECT_EQ(Axpy<float>(3, 2, x, 0, 1, y, 0, 1, q), kInsufficientMemoryX);
    EXPECT_EQ(Amax<float>(2, y, 0, x, 0, 1, q), kSuccess);
    EXPECT_EQ(Asum<Complex>(1, y, 0, x, 0, 1, q), kSuccess);
    EXPECT_EQ(Herk<float>(kColumns, kLower, kN, 0, 0, 1, x, 0, 1, 1, y, 0, 1, q), kSuccess);
  });
  EXPECT_THAT(lines, ::testing::UnorderedElementsAre(
                         counts("CLBlastSaxpy", 2), counts("CLBlastiSamax", 1),
                         counts("CLBlastScasum", 1), counts("CLBlastCherk", 1)));
}

TEST(Report, AForkedChildDoesNotRepeatItsParentsCalls) {
  const std::vector<std::string> lines = report_of([] {
    Program program;
    EXPECT_EQ(Scal<half>(0, 0, nullptr, 0, 1, &program.queue), kSuccess);
    const pid_t child = fork();
    if (child == 0) std::exit(0);
    EXPECT_EQ(waitpid(child, nullptr, 0), child);
  });
  EXPECT_THAT(lines, ::testing::ElementsAre(counts("CLBlastHscal", 1)));
}

}  // namespace
}  // namespace temper::testing
