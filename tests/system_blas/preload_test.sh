#!/usr/bin/env bash
# preload_test.sh TEMPER REFERENCE_BLAS: `temper run` on programs whose libraries it cannot replace.
set -euo pipefail
source "$(dirname "$0")/expect.sh"
temper=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export HOME=$work/home
device='(opencl|cuda):[0-9]+'

# A library that passes for a BLAS with integers of the type INT. Its sgesv only says who it is.
cat >host.c <<'C'
void sgemm_(void) {}
void dgemm_(void) {}
void cgemm_(void) {}
void zgemm_(void) {}
void zdotc_(void) {}
float sdot_(INT* n, float* x, INT* step, float* y) { return *n > 0 ? *x * *y : 0; }
void sgesv_(INT* n, INT* sides, float* a, INT* lda, INT* pivots, float* b, INT* ldb, INT* info) {
  *info = 8 * sizeof(INT);
}
void scopy_(INT* n, float* x, INT* x_step, float* y, INT* y_step) {
  for (INT i = 0; i < *n; ++i) y[i * *y_step] = x[i * *x_step];
}
int pilaenv_(void) { return 8 * sizeof(INT); }
C
cat >plug_in.c <<'C'
#include <stdio.h>
void sgesv_(INT*, INT*, float*, INT*, INT*, float*, INT*, INT*);
int pilaenv_(void);
void solve(int order) {
  INT n = order, sides = 1, pivots[] = {-1, -1}, info = -1;
  float a[] = {1, 4, 2, 4}, b[] = {5, 12};
  sgesv_(&n, &sides, a, &n, pivots, b, &n, &info);
  printf("<info %ld pivots %ld %ld x %g %g width %d>", (long)info, (long)pivots[0], (long)pivots[1],
         b[0], b[1], pilaenv_());
}
C
cat >program.c <<'C'
#include <dlfcn.h>
#include <stdlib.h>
int main(int count, char** arguments) {
  for (int i = 2; i < count; ++i) {
    ((void (*)(int))dlsym(dlopen(arguments[i], RTLD_NOW), "solve"))(atoi(arguments[1]));
  }
}
C
for int in int long; do
  cc -shared -fPIC -DINT=$int host.c -o libhost_$int.so
  cc -shared -fPIC -DINT=$int plug_in.c -L. -lhost_$int -Wl,-rpath,"$work" -o $int.so
done
cc program.c -ldl -o program

# Two libraries with the same names, of which each caller must reach its own. PBLAS's usual width is 32.
alone='<info 32 pivots -1 -1 x 5 12 width 1024><info 64 pivots -1 -1 x 5 12 width 64>'
solved='<info 0 pivots 2 2 x 1 2 width [0-9]+>'
expect 0 "^$alone$" "$temper" run -- ./program 2 ./int.so ./long.so
expect 0 "^$alone.*host +sgesv_ +2$" "$temper" run --report -- ./program 2 ./int.so ./long.so
TEMPER_OFFLOAD=never expect 0 "^${alone/1024/32}$" "$temper" run -- ./program 2 ./int.so ./long.so
export TEMPER_OFFLOAD=always
expect 0 "^$solved$solved.*$device +sgesv_ +2$" "$temper" run --report -- ./program 2 ./int.so ./long.so
# Empty and invalid calls, and those that find no device, go back too.
expect 0 "^$alone$" "$temper" run -- ./program 0 ./int.so ./long.so
expect 0 "^$alone$" "$temper" run -- ./program -1 ./int.so ./long.so
TEMPER_DEVICE=absent TEMPER_LOG=off expect 0 "^$alone$" "$temper" run -- ./program 2 ./int.so ./long.so

# Threads share the rows of a transposition after its first 16, in either direction, but none that
# overlap their source.
cat >transpose.c <<'C'
#include <stdio.h>
enum { kRows = 3001, kCols = 600 };
void scopy_(INT*, float*, INT*, float*, INT*);
static float a[kRows][kCols], b[kCols][kRows], c[kRows][kCols];
int main(void) {
  INT n = kRows, one = 1, lead = kCols, wrong = 0;
  for (int i = 0; i < kRows * kCols; ++i) a[i / kCols][i % kCols] = i;
  for (int j = 0; j < kCols; ++j) scopy_(&n, &a[0][j], &lead, b[j], &one);
  for (int j = 0; j < kCols; ++j) scopy_(&n, b[j], &one, &c[0][j], &lead);
  for (int j = 0; j < kCols; ++j) scopy_(&n, &a[0][j], &lead, a[1], &one);
  for (int i = 0; i < kRows * kCols; ++i)
    wrong += b[i % kCols][i / kCols] != i || c[i / kCols][i % kCols] != i;
  printf("wrong=%ld\n", (long)wrong);
}
C
for int in int long; do
  cc -DINT=$int transpose.c -L. -lhost_$int -Wl,-rpath,"$work" -o transpose
  (($(nproc) > 1)) || continue
  TEMPER_OFFLOAD=auto expect 0 '^wrong=0.*threads +scopy_ +1168$' "$temper" run --report -- ./transpose
done

# Of a library that is no whole BLAS, the integers are not known.
grep -v sdot_ host.c | cc -shared -fPIC -DINT=long -x c - -o libhost_long.so
expect 0 '^<info 64 pivots -1 -1' "$temper" run -- ./program 2 ./long.so

# A launcher that puts the system's BLAS first. Real numbers come in registers of their own.
cat >square.c <<'C'
#include <stdio.h>
void cblas_ssyrk(int, int, int, int, int, float, const float*, int, float, float*, int);
int main(void) {
  float a[] = {1, 2}, c = 10;
  cblas_ssyrk(101, 122, 111, 1, 2, 3, a, 2, 0.5, &c, 1);
  printf("c=%g\n", c);
}
C
cc square.c "$2" -o square
launcher=(env LD_LIBRARY_PATH="$(dirname "$2"):${LD_LIBRARY_PATH:-}" ./square)
expect 0 "^c=20.*$device +cblas_ssyrk +1$" "$temper" run --report -- "${launcher[@]}"
TEMPER_OFFLOAD=auto expect 0 '^c=20$' "$temper" run -- "${launcher[@]}"
