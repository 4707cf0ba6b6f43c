# What the scripts share that run other projects' suites under `temper run`. A suite is a function.
# Source this from the repository's root.

root=$PWD
system=/usr/lib/$(uname -m)-linux-gnu
temper=$root/build/test/bin/temper
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

export TEMPER_CACHE_DIR=${TEMPER_CACHE_DIR:-$root/build/test/cache} TEMPER_DB_DIR=$work/db
# PoCL would compile each kernel again for its group size.
export POCL_WORK_GROUP_SPECIALIZATION=0

# expect WHAT ACTUAL WANTED
expect() {
  echo "$1: $2"
  [[ $2 == "$3" ]] || { echo "FAILED: that must be $3"; return 1; }
}

lines_with() { grep -cE -- "$1" log || true; }

# calls PLACE FUNCTION: the sum over the report's lines that match both patterns.
calls() {
  awk -v place="^($1)$" -v name="^($2)$" '$2 ~ place && $1 ~ name { sum += $3 } END { print sum + 0 }' \
    "$TEMPER_REPORT"
}

# expect_calls PLACE FUNCTION...: each of them ran there.
expect_calls() {
  local name missing=
  for name in "${@:2}"; do (($(calls "$1" "$name") > 0)) || missing+=" $name"; done
  expect "Missing among $(calls "$1" '.*') calls on ${1/"$device"/a device}" "${missing:-none}" none
}

device='(opencl|cuda):[0-9]+'

on_two_devices() {
  POCL_DEVICES="pthread pthread" TEMPER_DEVICE=pthread mpirun.openmpi --allow-run-as-root \
    --oversubscribe --mca btl self,vader -n 2 "$temper" run -- "$@" >log 2>&1 </dev/null
  expect "Devices used" "$(cut -d ' ' -f 2 "$TEMPER_REPORT" | sort -u | grep -cE "$device")" 2
}

# Each in a process and a folder of its own, so that it stops at its first failure.
start() {
  mkdir "$work/$1"
  (
    cd "$work/$1"
    export TEMPER_REPORT=$PWD/report
    touch log report
    "$1"
  ) >"$work/$1.txt" 2>&1 &
}

# finish SUITE PROCESS
finish() {
  local verdict=passed
  wait "$2" || { verdict=FAILED; status=1; tail -n 30 "$work/$1/log"; }
  printf '%s\n-- %s %s (at %d s)\n' "$(<"$work/$1.txt")" "$1" $verdict $SECONDS
}

status=0
