#!/usr/bin/env bash
# install_test.sh CMAKE BUILD_FOLDER SOURCE_FOLDER: programs build against a moved installation and
# against the unpacked .deb, and print what their comments say.
set -euo pipefail
cmake=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# prints_what_it_says SOURCE PROGRAM PREFIX
prints_what_it_says() {
  [[ $(ldd "$2") == *"libtemper.so.1 => $3/"* ]]
  local printed
  printed=$("$2")
  [[ -n $printed ]]
  diff <(sed -n 's|.*// Prints ||p' "$1") - <<<"$printed"
}

"$cmake" --install "$2" --prefix "$work/first"
mv "$work/first" "$work/prefix"
"$work/prefix/bin/temper" devices

cp -r "$3/examples" "$work"
"$cmake" -S "$work/examples" -B "$work/build" -DCMAKE_PREFIX_PATH="$work/prefix"
for source in gemm.c solve.cpp opencl_queue.cpp; do
  "$cmake" --build "$work/build" --target "${source%.*}"
  prints_what_it_says "$work/examples/$source" "$work/build/${source%.*}" "$work/prefix"
done

mkdir "$work/only_c"
cat >"$work/only_c/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.22)
project(only_c LANGUAGES C)
find_package(temper REQUIRED)
add_executable(gemm ../examples/gemm.c)
target_link_libraries(gemm PRIVATE temper::temper)
END
"$cmake" -S "$work/only_c" -B "$work/only_c/build" -DCMAKE_PREFIX_PATH="$work/prefix"
"$cmake" --build "$work/only_c/build"
prints_what_it_says "$work/examples/gemm.c" "$work/only_c/build/gemm" "$work/prefix"

"${cmake%cmake}cpack" --config "$2/CPackConfig.cmake" -B "$work/package"
dpkg-deb --extract "$work"/package/temper_*.deb "$work/unpacked"
"$work/unpacked/usr/bin/temper" devices

awk '/^```/ && inside { exit } inside; /^```cpp/ { inside = 1 }' "$3/README.md" >"$work/readme.cpp"
read -ra flags < <(PKG_CONFIG_PATH=$work/unpacked/usr/lib/pkgconfig pkg-config --cflags --libs temper)
c++ -std=c++20 -Wall -Wextra -Werror "$work/readme.cpp" "${flags[@]}" \
  -Wl,-rpath,"$work/unpacked/usr/lib" -o "$work/readme"
prints_what_it_says "$work/readme.cpp" "$work/readme" "$work/unpacked"
