// A tuner's worker whose first round lasts until SIGCONT and reports 1000 s. Later ones report 1
// ms. Arguments: a file for its process id, which it writes once that round has begun, and the
// device.

#include <unistd.h>

#include <csignal>

#include "os/files.hpp"
#include "tune/protocol.hpp"

int main(int argc, char** argv) {
  using namespace temper::impl;
  if (argc != 3) return 2;
  sigset_t resumption;
  sigemptyset(&resumption);
  sigaddset(&resumption, SIGCONT);
  sigprocmask(SIG_BLOCK, &resumption, nullptr);

  const Channel tuner = join_parent();
  for (bool is_first = true; receive_request(tuner); is_first = false) {
    send_message(tuner, Reply{{.kind = Reply::Kind::running}});
    if (is_first) {
      publish_file(argv[1], std::to_string(getpid()), Durability::disposable);
      TEMP_FAILURE_RETRY(sigwaitinfo(&resumption, nullptr));
    }
    send_message(tuner, Reply{{.seconds = is_first ? 1000 : 1e-3}});
  }
}
