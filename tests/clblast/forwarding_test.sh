#!/usr/bin/env bash
# forwarding_test.sh COMPILER ROOT: each C routine passes all its arguments, in order, to the template
# of its own name and type. Running all 232 to see that would take a CPU minutes of compiling.
set -euo pipefail

"$1" -std=c++20 -E -P -DCL_TARGET_OPENCL_VERSION=120 -I "$2" -I "$2/include" -I "$2/src" \
  -I "$2/compat/clblast/include" "$2/compat/clblast/c_interface.cpp" | tr -d '\n' |
  grep -oE 'CLBlast\w+\([^(){}]*\) *\{ *return forward_to\(&\w+<[^;]*;' | awk -F '[()]' '
  BEGIN {
    letters["float"] = "s"; letters["double"] = "d"; letters["half"] = "h"
    letters["Complex32"] = "c"; letters["Complex64"] = "z"
  }
  {
    symbol = tolower(substr($1, length("CLBlast") + 1))
    parameters = ""
    count = split($2, declarations, ",")
    for (i = 1; i <= count; ++i) {
      sub(/.*[ *]/, "", declarations[i])
      parameters = parameters "," declarations[i]
    }
    gsub(/ |,? *cl_mem\{\}/, "", $4)
    split($4, call, /[&<>]/)
    routine = tolower(call[2])
    sub(/,.*/, "", call[3])
    letter = letters[call[3]]

    if (routine ~ /^(her|hpr|herk)$/) letter = letter == "s" ? "c" : "z"
    if (routine ~ /^(nrm2|asum|sum)$/ && letter ~ /[cz]/) letter = (letter == "c" ? "s" : "d") letter
    if (routine ~ /^a?(max|min)$/) letter = "i" letter
    sub(/sizeto$/, "size", routine)
    sub(/withtempbuffer$/, "", symbol)
    if (symbol == letter routine && parameters == call[4]) ++right
    else print "wrong: " $0
  }
  END { print right " forward rightly"; exit right != 232 }'
