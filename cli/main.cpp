#include "cli/subcommands.hpp"

int main(int argc, char** argv) {
  using namespace temper::impl::cli;
  const auto declare = [](Command temper) {
    add_identify(temper);
    add_db(temper);
  };
  return Command::main("temper", "A BLAS for OpenCL and CUDA devices, tuned from a database", argc,
                       argv, declare);
}
