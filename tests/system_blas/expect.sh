# expect STATUS PATTERN COMMAND...: the pattern is for both of its outputs.
expect() {
  local output status=0
  output=$("${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $output =~ $2 ]] && return
  printf '%s\ngave %d and:\n%s\n' "${*:3}" "$status" "$output"
  exit 1
}
