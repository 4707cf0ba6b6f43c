# For the scripts that run many checks. Source this from the repository's root.

# Other people's tuning results and lists of symbols. The checks that need them are skipped without.
if [[ -d ../shared/data ]]; then export TEMPER_TEST_DATA=$(realpath ../shared/data); fi
if [[ -d ../shared/conformance ]]; then export TEMPER_CONFORMANCE=$(realpath ../shared/conformance); fi

# step NAME: ends the last step, with its time, and starts the next.
step() {
  if [[ -v step_name ]]; then printf -- '-- %s took %d s\n' "$step_name" $((SECONDS - step_start)); fi
  step_name=$1 step_start=$SECONDS
  printf '\n== %s (at %d s)\n' "$1" "$SECONDS"
}
