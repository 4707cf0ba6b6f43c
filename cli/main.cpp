#include "cli/subcommands.hpp"

int main(int argc, char** argv) {
  using namespace temper::impl::cli;
  const auto declare = [](Command temper) {
    add_devices(temper);
    add_explain(temper);
    add_bench(temper);
    add_tune(temper);
    add_warm(temper);
    add_contribute(temper);
#if TEMPER_HAS_SYSTEM_BLAS
    add_run(temper);
#endif
    add_worker(temper);

    add_identify(temper);
    add_db(temper);
  };
  return Command::main("temper", "A BLAS for OpenCL and CUDA devices, tuned from a database", argc,
                       argv, declare);
}
