#!/usr/bin/env bash
# install_test.sh CMAKE BUILD_FOLDER README: an installation works after it is moved, and the
# README's example builds against it and prints what it says.
set -euo pipefail
cmake=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$cmake" --install "$2" --prefix "$work/first"
mv "$work/first" "$work/prefix"
test -f "$work/prefix/lib/libtemper.so.1"
"$work/prefix/bin/temper" devices

awk '/^```/ && inside { exit } inside; /^```cpp/ { inside = 1 }' "$3" >"$work/example.cpp"
c++ -std=c++20 -Wall -Wextra -Werror "$work/example.cpp" -I "$work/prefix/include" \
  -L "$work/prefix/lib" -ltemper -Wl,-rpath,"$work/prefix/lib" -o "$work/example"
diff <(sed -n 's|.*// Prints ||p' "$work/example.cpp") <("$work/example")
