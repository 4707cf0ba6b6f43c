// A tuner's worker in which three configs launch a real kernel on the wrong problem.
// Arguments: the config that errs, the one that crashes, the one that hangs, and the device.

#include "tune/worker.hpp"

int main(int argc, char** argv) {
  using namespace temper::impl;
  if (argc != 5) return 2;
  serve_tuner(argv[4], [&](Problem problem, const Config& config, const Target& target) {
    const std::string name = to_string(config);
    Operand &a = problem.operands[problem.as<MatMul>()->a],
            &b = problem.operands[problem.as<MatMul>()->b];
    if (name == argv[1]) {
      // Half of each sum, and so the fastest of all.
      a.cols = b.rows = a.cols / 2;
    } else if (name == argv[2]) {
      // Far outside any mapped memory.
      a.col_stride = int64_t{1} << 48;
    } else if (name == argv[3]) {
      // The same elements over and over, for days.
      a.cols = b.rows = int64_t{1} << 44;
      a.col_stride = b.row_stride = 0;
    }
    return plan(problem, config, target);
  });
}
