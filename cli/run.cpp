#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <map>
#include <sstream>

#include "cli/run/loader_environment.hpp"
#include "cli/run/process.hpp"
#include "cli/subcommands.hpp"
#include "cli/support/table.hpp"
#include "core/error.hpp"
#include "os/files.hpp"

namespace temper::impl::cli {
namespace {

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
  for (const int signal : {SIGTERM, SIGHUP, SIGUSR1, SIGUSR2})
    std::signal(signal, [](int which) { kill(target, which); });
  return exit_status_of(program);
}

Outcome run_and_report(const Arguments& program, bool as_json) {
  const TemporaryFile report;
  setenv("TEMPER_REPORT", report.path().c_str(), 1);
  const int status = supervise(start(program, as_json ? STDERR_FILENO : STDOUT_FILENO));

  std::map<std::pair<std::string, std::string>, int64_t> calls;
  std::istringstream lines(read_file(report.path()));
  std::string function;
  std::string place;
  std::string unused_cublas;
  for (int64_t count = 0; lines >> function >> place >> count;) {
    if (place == "unreached") {
      unused_cublas = function;
    } else {
      calls[{place, function}] += count;
    }
  }

  Table table = {{{"Ran on"}, {"Function"}, {"Calls", Align::right}}};
  Json rows = Json::array();
  for (const auto& [key, count] : calls) {
    table.rows.push_back({key.first, key.second, std::to_string(count)});
    rows.push_back(
        Json::object({{"place", key.first}, {"function", key.second}, {"calls", count}}));
  }
  Json json = Json::object({{"status", status}, {"rows", rows}});
  if (calls.empty()) {
    const std::string reason = why_unreached(program.front(), unused_cublas);
    json["unreached"] = reason;
    if (!as_json) fmt::print(stderr, "temper: the program was not reached: {}\n", reason);
  } else if (!as_json) {
    fmt::print(stderr, "{}", to_string(table));
  }
  return {.json = json, .exit_status = status};
}

}  // namespace

void add_run(Command temper) {
  struct Flags {
    bool reports = false;
    Arguments program;
  };
  auto flags = std::make_shared<Flags>();
  Command command =
      temper.subcommand("run", "Run a program with Temper as its BLAS, its CLBlast and its cuBLAS");
  command.option("--report", flags->reports, "Afterwards, print where its calls of those ran");
  command.option("program", flags->program, "-- PROGRAM ARGUMENT...").required();
  command.on_run([flags, command]() -> Outcome {
    const Arguments& program = command.arguments_after_dashes();
    if (program.empty() || program.front() != flags->program.front()) {
      reject("put -- before the program: temper run -- {}", flags->program.front());
    }
    put_faces_in_place(program.front());
    if (flags->reports || command.prints_json())
      return run_and_report(program, command.prints_json());
    become(program);
  });
}

}  // namespace temper::impl::cli
