#include "cli/run/process.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "core/error.hpp"
#include "os/files.hpp"

namespace temper::impl::cli {
namespace {

std::vector<char*> pointers_to(Arguments& arguments) {
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  return pointers;
}

[[noreturn]] void reject_program(const Arguments& program, int error) {
  reject("cannot run {}: {}", program.front(), std::strerror(error));
}

}  // namespace

pid_t start(Arguments program, int output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (output != STDOUT_FILENO) posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, program.front().c_str(), &actions, nullptr,
                                 pointers_to(program).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) reject_program(program, error);
  return child;
}

int exit_status_of(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR)
      fail(ErrorKind::file, "cannot wait for the program: {}", std::strerror(errno));
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

std::string output_of(const Arguments& program) {
  const File output(memfd_create("output", MFD_CLOEXEC), "a program's output", OpenMode::read_any);
  const auto descriptor = static_cast<int>(output.handle());
  exit_status_of(start(program, descriptor));
  lseek(descriptor, 0, SEEK_SET);
  return output.read(kLargestFileBytes);
}

void become(Arguments program) {
  execvp(program.front().c_str(), pointers_to(program).data());
  reject_program(program, errno);
}

}  // namespace temper::impl::cli
