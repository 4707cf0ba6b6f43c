#!/usr/bin/env bash
# install_test.sh CMAKE BUILD_FOLDER: after an installation is moved, programs in old C and C++ build
# against it through CMake and pkg-config, and load our library.
set -euo pipefail
cmake=$1
consumer=$(dirname "$0")/consumer
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$cmake" --install "$2" --prefix "$work/first"
mv "$work/first" "$work/prefix"
face=$work/prefix/lib/temper/clblast
test -z "$(find "$work/prefix" -iname '*clblast*' -not -path "$face*")"

"$cmake" -S "$consumer" -B "$work/build" -DCMAKE_PREFIX_PATH="$face"
"$cmake" --build "$work/build"
read -ra flags < <(PKG_CONFIG_PATH=$face/pkgconfig pkg-config --cflags --libs clblast)
c++ -std=c++11 -Wall -Wextra -Wpedantic -Werror -DCL_TARGET_OPENCL_VERSION=120 -x c++ \
  "$consumer/consumer.c" "${flags[@]}" -Wl,-rpath,"$face" -o "$work/build/consumer_in_cpp"

for program in "$work"/build/consumer{,_in_cpp}; do
  [[ $(ldd "$program") == *"libtemper.so.1 => $work/prefix/"* ]]
  "$program"
done
