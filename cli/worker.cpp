#include "tune/worker.hpp"

#include "cli/subcommands.hpp"

namespace temper::impl::cli {

void add_worker(Command temper) {
  auto device = std::make_shared<std::string>();
  Command command = temper.subcommand("worker", "Compile and run kernels for the process above");
  command.hidden().option("device", *device, "Its id").required();
  command.on_run([device]() -> Outcome { serve_tuner(*device); });
}

}  // namespace temper::impl::cli
