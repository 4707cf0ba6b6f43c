#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <map>
#include <sstream>

#include "cli/subcommands.hpp"
#include "cli/support/table.hpp"
#include "core/error.hpp"
#include "core/files.hpp"

namespace temper::impl::cli {
namespace {

using Arguments = std::vector<std::string>;

std::vector<char*> pointers_to(Arguments& arguments) {
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  return pointers;
}

[[noreturn]] void reject_program(const Arguments& program, int error) {
  reject("cannot run {}: {}", program.front(), std::strerror(error));
}

pid_t start(Arguments program, bool output_to_stderr = false) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (output_to_stderr) posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, program.front().c_str(), &actions, nullptr,
                                 pointers_to(program).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) reject_program(program, error);
  return child;
}

/// As a shell gives it: 128 and the number, for a signal.
int exit_status_of(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR)
      fail(ErrorKind::file, "cannot wait for the program: {}", std::strerror(errno));
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void prepend_to(const char* variable, const std::string& item) {
  const char* old = std::getenv(variable);
  setenv(variable, (old != nullptr && *old != '\0' ? item + ':' + old : item).c_str(), 1);
}

/// Whether the loader would look for the program's BLAS in OpenBLAS before any libblas.so.3.
bool loads_openblas_first(const std::string& program) {
  constexpr const char* kScript = R"sh(
    ldd "$(command -v "$1")" 2>/dev/null |
      grep -E -m 1 '^\s(libopenblas\.so\.0|libblas\.so\.3) ' | grep -q '^\slibopenblas')sh";
  return exit_status_of(start({"/bin/sh", "-c", kScript, "sh", program})) == 0;
}

void put_faces_in_place(const std::string& program) {
  const auto prefix = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  const std::string faces = prefix / "lib/temper";
  if (!std::filesystem::exists(faces + "/blas/libblas.so.3")) {
    fail(ErrorKind::file, "{}/blas/libblas.so.3 is missing; install Temper again", faces);
  }
  if (faces.find_first_of(":;") != std::string::npos) {
    fail(ErrorKind::file, "the loader cannot search {}, because its name holds : or ;", faces);
  }
  prepend_to("LD_LIBRARY_PATH", fmt::format("{0}/blas:{0}/clblast", faces));
  // Preloading is the last resort: it also displaces a BLAS or an xerbla_ that a library brings
  // along.
  if (!loads_openblas_first(program)) return;
  prepend_to("LD_PRELOAD", "libblas.so.3");
  setenv("TEMPER_HOST_BLAS", "libopenblas.so.0", /*replace=*/0);
}

/// An empty file that lasts as long as this object.
class TemporaryFile {
 public:
  TemporaryFile()
      : path_(std::filesystem::absolute(std::filesystem::temp_directory_path() / "temper-XXXXXX")) {
    const int file = mkstemp(path_.data());
    if (file < 0) fail(ErrorKind::file, "cannot create {}: {}", path_, std::strerror(errno));
    close(file);
  }
  ~TemporaryFile() { unlink(path_.c_str()); }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Outlives the program, whatever ends that.
int supervise(pid_t program) {
  static pid_t target = 0;
  target = program;
  // A terminal sends the first two to the program as well.
  for (const int signal : {SIGINT, SIGQUIT}) std::signal(signal, SIG_IGN);
  for (const int signal : {SIGTERM, SIGHUP})
    std::signal(signal, [](int which) { kill(target, which); });
  return exit_status_of(program);
}

Outcome run_and_report(const Arguments& program, bool as_json) {
  const TemporaryFile report;
  setenv("TEMPER_REPORT", report.path().c_str(), 1);
  const int status = supervise(start(program, as_json));

  std::map<std::pair<std::string, std::string>, int64_t> calls;
  std::istringstream lines(read_file(report.path()));
  std::string function;
  std::string place;
  for (int64_t count = 0; lines >> function >> place >> count;) calls[{place, function}] += count;

  Table table = {{{"Ran on"}, {"Function"}, {"Calls", Align::right}}};
  Json rows = Json::array();
  for (const auto& [key, count] : calls) {
    table.rows.push_back({key.first, key.second, std::to_string(count)});
    rows.push_back(
        Json::object({{"place", key.first}, {"function", key.second}, {"calls", count}}));
  }
  if (!as_json) {
    fmt::print(stderr, "{}",
               calls.empty() ? "temper: no call of libblas.so.3 was reported\n" : to_string(table));
  }
  return {.json = Json::object({{"status", status}, {"rows", rows}}), .exit_status = status};
}

}  // namespace

void add_run(Command temper) {
  struct Flags {
    bool reports = false;
    Arguments program;
  };
  auto flags = std::make_shared<Flags>();
  Command command =
      temper.subcommand("run", "Run a program with Temper as its BLAS and its CLBlast");
  command.option("--report", flags->reports, "Afterwards, print where its BLAS calls ran");
  command.option("program", flags->program, "-- PROGRAM ARGUMENT...").required();
  command.on_run([flags, command]() -> Outcome {
    Arguments program = command.arguments_after_dashes();
    if (program.empty() || program.front() != flags->program.front()) {
      reject("put -- before the program: temper run -- {}", flags->program.front());
    }
    put_faces_in_place(program.front());
    if (flags->reports || command.prints_json())
      return run_and_report(program, command.prints_json());
    execvp(program.front().c_str(), pointers_to(program).data());
    reject_program(program, errno);
  });
}

}  // namespace temper::impl::cli
