#!/usr/bin/env bash
# run_test.sh CMAKE BUILD_FOLDER REFERENCE_BLAS: `temper run` from an installation that was moved,
# on programs that were built for other BLAS libraries.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$1" --install "$2" --prefix "$work/first" >/dev/null
mv "$work/first" "$work/a prefix"
temper="$work/a prefix/bin/temper"
cd "$work"

# expect STATUS PATTERN COMMAND...: the pattern is for both of its outputs.
expect() {
  local output status=0
  output=$("${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $output =~ $2 ]] && return
  printf '%s\ngave %d and:\n%s\n' "${*:3}" "$status" "$output"
  exit 1
}

cat >program.c <<'C'
#include <stdio.h>
void cblas_saxpy(int, float, const float*, int, float*, int);
void cblas_sger(int, int, int, float, const float*, int, const float*, int, float*, int);
int main(int count, char** arguments) {
  float x = 3, y = 1;
  if (count > 1) cblas_sger(101, 1, 1, 1, &x, 0, &x, 1, &y, 1);
  cblas_saxpy(1, 2, &x, 1, &y, 1);
  printf("y=%g\n", y);
}
C
cc program.c "$3" -o with_blas
cc program.c -l:libopenblas.so.0 -o with_openblas

for program in ./with_blas ./with_openblas; do
  expect 0 '^y=7$' "$temper" run -- $program
  expect 0 'y=7.*host +cblas_saxpy +1' "$temper" run --report -- $program
  TEMPER_OFFLOAD=always expect 0 'y=7.*(opencl|cuda):[0-9]+ +cblas_saxpy +1$' \
    "$temper" run --report -- $program
done
expect 0 '^$' "$temper" run -- sh -c 'printf %s "$LD_PRELOAD"'
expect 0 'argument 6 of cblas_sger is invalid.y=7' "$temper" run -- ./with_blas invalid
expect 0 'host +cblas_saxpy +2' "$temper" run --report -- sh -c './with_blas; ./with_blas'
expect 0 'lib/temper/blas:.*lib/temper/clblast:/mine$' \
  env LD_LIBRARY_PATH=/mine "$temper" run -- printenv LD_LIBRARY_PATH

expect 0 '^<\[a,b\]><><--json><--><tune>$' "$temper" run -- printf '<%s>' '[a,b]' '' --json -- tune
expect 3 '^$' "$temper" run -- sh -c 'exit 3'
expect 143 'no call' "$temper" run --report -- sh -c 'kill $$'
expect 2 'cannot run absent' "$temper" run -- absent
expect 2 'cannot run absent' "$temper" run --report -- absent
expect 2 'put -- before' "$temper" run true

"$temper" run --json -- ./with_blas >document 2>messages
expect 0 '^y=7$' cat messages
expect 0 '^\{"status":0,"rows":\[\{"place":"host","function":"cblas_saxpy","calls":1\}' tr -d ' \n' <document
