#!/usr/bin/env bash
# check_layers_test.sh CHECKER: it passes what the layers allow, and names what they do not.
set -euo pipefail
checker=$1
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT

# expect WORDS FILE DIRECTIVE. No words means that the check passes.
expect() {
  rm -rf "${root:?}"/*
  mkdir -p "$root/$(dirname "$2")"
  echo "$3" >"$root/$2"
  local output
  if output=$("$checker" "$root"); then [[ -z $1 ]]; else [[ -n $1 && $output == *"$1"* ]]; fi ||
    { echo "$2 with $3 gave '$output', not '$1'"; exit 1; }
}

expect '' src/routines/a.cpp '#include "core/view.hpp"'
expect '' src/core/a.cpp '#include <fmt/core.h>'
expect '' src/device/opencl/a.cpp '#include <CL/cl.h>'
expect 'a.cpp:1: src/core may not include routines/routines.hpp' src/core/a.cpp '#include "routines/routines.hpp"'
expect 'may not include' src/families/matmul/a.hpp '#  include <device/device.hpp>'
expect 'may not include' src/database/a.cpp '#include "../families/family.hpp"'
expect 'may not include' include/temper/a.hpp '#include "core/view.hpp"'
expect 'may not reach a driver' src/dispatch/a.cpp '#include <CL/cl.h>'
expect '' src/os/posix/a.cpp '#include <unistd.h>'
expect 'depend on a system' src/tune/a.cpp '#include <sys/wait.h>'
expect 'depend on a system' cli/a.cpp '#ifdef _WIN32'
expect 'not a known layer' src/misc/a.cpp ''
