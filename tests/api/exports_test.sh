#!/usr/bin/env bash
# exports_test.sh LIBRARY HEADER_FOLDER: the library exports what the C headers declare, and no more.
set -euo pipefail

exported=$(nm -D --defined-only "$1" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort)
declared=$(grep -ohE '\btemper_\w+\(' "$2"/*.h | tr -d '(' | sort -u)
diff <(echo "$declared") <(echo "$exported")
