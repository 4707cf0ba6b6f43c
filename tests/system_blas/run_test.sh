#!/usr/bin/env bash
# run_test.sh CMAKE BUILD_FOLDER REFERENCE_BLAS: `temper run` from an installation that was moved,
# on programs that were built for other BLAS libraries.
set -euo pipefail
source "$(dirname "$0")/expect.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$1" --install "$2" --prefix "$work/first" >/dev/null
mv "$work/first" "$work/a prefix"
temper="$work/a prefix/bin/temper"
cd "$work"
export HOME=$work/home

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
# A program without a BLAS gets nothing but the preloaded libraries.
expect 1 '^$' "$temper" run -- grep -E 'libtemper\.so|libblas|_server|libstdc' /proc/self/maps
TEMPER_HOST_BLAS=none expect 0 'argument 6 of cblas_sger is invalid.y=7' \
  "$temper" run -- ./with_blas invalid
expect 0 'host +cblas_saxpy +2' "$temper" run --report -- sh -c './with_blas; ./with_blas'
expect 0 'lib/temper/blas:.*lib/temper/clblast:/mine$' \
  env LD_LIBRARY_PATH=/mine "$temper" run -- printenv LD_LIBRARY_PATH

# as_alone COMMAND...: it prints and returns the same under `temper run`.
as_alone() {
  local alone status=0
  alone=$("$@" 2>&1) || status=$?
  expect $status '' "$temper" run -- "$@"
  diff <(echo "$alone") <(echo "$("$temper" run -- "$@" 2>&1)")
}

# The host BLAS judges an invalid call, and reports it in its own way.
cat >empty_sum.c <<'C'
#include <stdio.h>
void cblas_sgemm(int, int, int, int, int, int, float, const float*, int, const float*, int, float,
                 float*, int);
void sgemm_(const char*, const char*, int*, int*, int*, float*, float*, int*, float*, int*, float*,
            float*, int*);
int main(int count, char** arguments) {
  int n = 1, k = 0;
  float two = 2, c = 3;
  if (count > 1) cblas_sgemm(101, 111, 111, n, n, k, two, &two, k, &two, n, two, &c, n);
  else sgemm_("N", "N", &n, &n, &k, &two, &two, &n, &two, &k, &two, &c, &n);
  printf("c=%g\n", c);
}
C
cc empty_sum.c "$3" -o empty_sum
reference=$(dirname "$3")
openblas=$reference/../openblas-pthread
for host in "$reference" "$openblas"; do
  LD_LIBRARY_PATH=$host as_alone ./with_blas invalid
  LD_LIBRARY_PATH=$host as_alone ./empty_sum
  LD_LIBRARY_PATH=$host as_alone ./empty_sum through_cblas
done
TEMPER_HOST_BLAS=libopenblas.so.0 expect 0 '^c=6$' "$temper" run -- ./empty_sum

# A host BLAS with an extension, which needs a library that only its own RUNPATH finds.
mkdir -p "my blas/parts"
echo 'int part(void) { return 42; }' | cc -shared -fPIC -x c - -o "my blas/parts/libpart.so"
echo 'int part(void); int extension(void) { return part(); } void cblas_sscal(void) {}' |
  cc -shared -fPIC -x c - -o "my blas/libblas.so.3" -L"my blas/parts" -lpart \
    -Wl,-soname,libblas.so.3,-rpath,'$ORIGIN/parts'
cat >linked.c <<'C'
#include <stdio.h>
int extension(void);
void cblas_sscal(int, float, float*, int);
int main(void) {
  float x = 1;
  cblas_sscal(1, 2, &x, 1);
  printf("%d %g\n", extension(), x);
}
C
cat >opened.c <<'C'
#include <dlfcn.h>
#include <stdio.h>
int main(int count, char** arguments) {
  int (*function)(void) = dlsym(dlopen("libblas.so.3", RTLD_NOW), arguments[1]);
  printf("%d\n", function ? function() : -1);
}
C
cc linked.c "my blas/libblas.so.3" -Wl,-z,now -o linked
cc linked.c "my blas/libblas.so.3" -Wl,--enable-new-dtags,-rpath,"$work/my blas" -o with_runpath
cc opened.c -ldl -o opened
expect 0 '^42 2$' "$temper" run -- ./with_runpath
TEMPER_HOST_BLAS="my blas/libblas.so.3" expect 0 '42 2$' "$temper" run -- ./linked
(
  export LD_LIBRARY_PATH="$work/my blas"
  expect 0 '^42 2$' "$temper" run -- ./linked
  expect 0 '^42 2$' "$temper" run -- "$temper" run -- sh -c ./linked
  expect 0 '^42$' "$temper" run -- ./opened extension
  expect 0 '^-1$' "$temper" run -- ./opened cblas_daxpby
  HOME=/dev/null TMPDIR=$work expect 0 '^42 2$' "$temper" run -- ./linked
)

# OpenBLAS's thread-local data would leave no room on this stack.
cat >small_stack.c <<'C'
#include <pthread.h>
void cblas_sscal(int, float, float*, int);
void cblas_saxpby(int, float, const float*, int, float, float*, int);
float x = 1;
void* scale(void* nothing) { return cblas_sscal(1, 2, &x, 1), nothing; }
int main(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, KIB << 10);
  if (pthread_create(&thread, &attributes, scale, 0) == 0) pthread_join(thread, 0);
  if (KIB > 64) cblas_saxpby(1, 1, &x, 1, 1, &x, 1);
  return x;
}
C
cc small_stack.c -DKIB=64 -pthread "$3" -o small_stack
cc small_stack.c -DKIB=256 -pthread "$openblas/libblas.so.3" -o with_extension
TEMPER_OFFLOAD=always LD_LIBRARY_PATH=$openblas expect 2 '^$' "$temper" run -- ./small_stack
LD_LIBRARY_PATH=$openblas expect 4 '^$' "$temper" run -- ./with_extension

expect 0 '^<\[a,b\]><><--json><--><tune>$' "$temper" run -- printf '<%s>' '[a,b]' '' --json -- tune
expect 3 '^$' "$temper" run -- sh -c 'exit 3'
expect 143 'no call' "$temper" run --report -- sh -c 'kill $$'
expect 2 'cannot run absent' "$temper" run -- absent
expect 2 'cannot run absent' "$temper" run --report -- absent
expect 2 'put -- before' "$temper" run true

"$temper" run --json -- ./with_blas >document 2>messages
expect 0 '^y=7$' cat messages
expect 0 '^\{"status":0,"rows":\[\{"place":"host","function":"cblas_saxpy","calls":1\}' tr -d ' \n' <document
