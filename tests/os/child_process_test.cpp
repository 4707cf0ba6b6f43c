#include "os/child_process.hpp"

#include <gmock/gmock.h>

#include <system_error>

namespace temper::impl {
namespace {

constexpr auto kQuiet = ChildProcess::Output::discarded;

TEST(ChildProcess, GetsItsArgumentsUnchanged) {
  const std::vector<std::string> command = {
      ECHO_CHILD, "two words",           "", R"(say "it")", R"(C:\folder\)",
      R"(\\"\")", "путь 路径 🙂"};
  const ChildProcess child(command, kQuiet);
  for (const std::string& word : std::span(command).subspan(1))
    EXPECT_EQ(child.channel().receive(), word);
}

TEST(ChildProcess, MessagesArriveWholeAndInOrder) {
  const ChildProcess child({ECHO_CHILD}, kQuiet);
  EXPECT_FALSE(child.channel().is_ready());
  const std::vector<std::string> messages = {std::string("\0\r\n\x1a", 4), "",
                                             std::string(20'000, 'x')};
  for (const std::string& message : messages) child.channel().send(message);
  const ChildProcess* const busy = &child;
  while (!child.channel().is_ready()) ChildProcess::wait_for_any({&busy, 1}, 0.05);
  for (const std::string& message : messages) EXPECT_EQ(child.channel().receive(), message);
}

TEST(ChildProcess, AnExitACrashAndAKillAreToldApart) {
  const auto ending_after = [](const std::string& message) {
    ChildProcess child({ECHO_CHILD, "started"}, kQuiet);
    child.channel().receive();
    if (message.empty()) {
      child.halt();
      child.kill();
    }
    child.channel().send(message);
    EXPECT_EQ(child.channel().receive(), std::nullopt);
    return child.wait();
  };
  EXPECT_THAT(ending_after("exit"), testing::FieldsAre(7, "exited with 7", false));
  EXPECT_THAT(ending_after("crash"),
              testing::FieldsAre(std::nullopt, testing::StartsWith("died"), false));
  EXPECT_TRUE(ending_after("").is_from_outside);
}

TEST(ChildProcess, AMissingProgramIsAnError) {
  EXPECT_THROW(ChildProcess({ECHO_CHILD "-missing"}, kQuiet), std::system_error);
}

}  // namespace
}  // namespace temper::impl
