#include "database/processes.hpp"

#include <cstdio>
#include <list>

#include "os/child_process.hpp"
#include "os/shared_library.hpp"
#include "os/terminal.hpp"

namespace temper::impl {
namespace {

constexpr std::string_view kJobFlag = "--job";

/// A function's distance from this one is the same in every process of a program.
intptr_t origin() { return reinterpret_cast<intptr_t>(&origin); }

/// A job that takes no number gets an empty one.
void run_jobs(const Scratch& scratch, intptr_t job, const std::vector<std::string>& numbers) {
  std::list<ChildProcess> children;
  for (const std::string& number : numbers) {
    children.emplace_back(
        std::vector{program_file(), std::string(kJobFlag), std::to_string(job - origin()), number,
                    scratch.root, scratch.dir, scratch.cache},
        ChildProcess::Output::to_standard_error);
  }
  for (ChildProcess& child : children) EXPECT_EQ(child.wait().description, "exited with 0");
}

[[noreturn]] void serve_job(const std::vector<std::string>& words) {
  join_parent();
  const intptr_t job = origin() + std::stoll(words.at(2));
  const std::string& number = words.at(3);
  const Scratch scratch = {words.at(4), words.at(5), words.at(6)};
  if (number.empty()) {
    EXPECT_NO_THROW(reinterpret_cast<void (*)(const Scratch&)>(job)(scratch));
  } else {
    EXPECT_NO_THROW(
        reinterpret_cast<void (*)(const Scratch&, int)>(job)(scratch, std::stoi(number)));
  }
  end_abruptly();
}

}  // namespace

void in_processes(int count, const Scratch& scratch, void (*job)(const Scratch&, int)) {
  std::vector<std::string> numbers(count);
  for (int number = 0; number < count; ++number) numbers[number] = std::to_string(number);
  run_jobs(scratch, reinterpret_cast<intptr_t>(job), numbers);
}

void in_child(const Scratch& scratch, void (*job)(const Scratch&)) {
  run_jobs(scratch, reinterpret_cast<intptr_t>(job), {""});
}

void end_abruptly() {
  std::fflush(nullptr);
  std::_Exit(testing::Test::HasFailure() ? 2 : 0);
}

}  // namespace temper::impl

int main(int argc, char** argv) {
  using namespace temper::impl;
  const std::vector<std::string> words = begin_command(argc, argv);
  testing::InitGoogleMock(&argc, argv);
  if (words.size() > 1 && words[1] == kJobFlag) serve_job(words);
  return RUN_ALL_TESTS();
}
