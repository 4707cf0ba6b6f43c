/* Multiplies two distributed matrices with ScaLAPACK, and checks every element of the product.
 * Nothing here knows of Temper; see docs/clusters.md.
 *
 *   cc -O2 pdgemm.c -lscalapack-openmpi -o pdgemm
 *   mpirun -n 4 temper run -- ./pdgemm [ORDER [BLOCK]] */

#include <stdio.h>
#include <stdlib.h>

/* ScaLAPACK installs no header. */
void Cblacs_pinfo(int* rank, int* ranks);
void Cblacs_get(int context, int what, int* value);
void Cblacs_gridinit(int* context, const char* order, int rows, int cols);
void Cblacs_gridinfo(int context, int* rows, int* cols, int* row, int* col);
void Cblacs_barrier(int context, const char* scope);
void Cblacs_abort(int context, int status);
void Cblacs_exit(int keeps_mpi);
void Cdgsum2d(int context, const char* scope, const char* topology, int m, int n, double* a,
              int lda, int row, int col);
double Cdwalltime00(void);
int numroc_(const int* n, const int* block, const int* place, const int* first, const int* places);
void pdgemm_(const char* op_a, const char* op_b, const int* m, const int* n, const int* k,
             const double* alpha, const double* a, const int* ia, const int* ja,
             const int* layout_a, const double* b, const int* ib, const int* jb,
             const int* layout_b, const double* beta, double* c, const int* ic, const int* jc,
             const int* layout_c);

/* PBLAS multiplies panels of this width. Its own 32 are too thin to repay a copy to a device. */
int pilaenv_(void) { return 512; }

/* The factors are small integers, so their product is exact. A's rows and B's columns repeat, so
 * each rank can afford to work out all of its distinct elements. */
enum { kRowPeriod = 101, kColPeriod = 103 };

static double a_at(long row, long k) {
  return (double)((row % kRowPeriod + 1) * (k + 3) % 211 - 105);
}
static double b_at(long k, long col) {
  return (double)((col % kColPeriod + 1) * (k + 5) % 223 - 111);
}

/* The blocks of one dimension are dealt in turn to the places along that side of the grid. */
typedef struct {
  int places, place, block, count;
} Side;

static long global_index(const Side* side, long local) {
  return (local / side->block * side->places + side->place) * side->block + local % side->block;
}

static double count_wrong(const double* c, const Side* rows, const Side* cols, int order) {
  static double expected[kRowPeriod][kColPeriod];
  for (int row = 0; row < kRowPeriod; ++row) {
    for (int col = 0; col < kColPeriod; ++col) {
      for (int k = 0; k < order; ++k) expected[row][col] += a_at(row, k) * b_at(k, col);
    }
  }
  double wrong = 0;
  for (long j = 0; j < cols->count; ++j) {
    for (long i = 0; i < rows->count; ++i) {
      wrong += c[i + j * rows->count] !=
               expected[global_index(rows, i) % kRowPeriod][global_index(cols, j) % kColPeriod];
    }
  }
  return wrong;
}

int main(int count, char** arguments) {
  const int order = count > 1 ? atoi(arguments[1]) : 4096;
  const int block = count > 2 ? atoi(arguments[2]) : 512;
  if (order < 1 || block < 1) {
    fprintf(stderr, "usage: %s [ORDER [BLOCK]]\n", arguments[0]);
    return 2;
  }

  int rank, ranks, grid;
  Cblacs_pinfo(&rank, &ranks);
  int grid_rows = 1;
  for (int divisor = 2; divisor * divisor <= ranks; ++divisor) {
    if (ranks % divisor == 0) grid_rows = divisor;
  }
  Cblacs_get(0, 0, &grid);
  Cblacs_gridinit(&grid, "Row", grid_rows, ranks / grid_rows);

  const int zero = 0, one = 1;
  Side rows = {.block = block}, cols = {.block = block};
  Cblacs_gridinfo(grid, &rows.places, &cols.places, &rows.place, &cols.place);
  rows.count = numroc_(&order, &block, &rows.place, &zero, &rows.places);
  cols.count = numroc_(&order, &block, &cols.place, &zero, &cols.places);
  const int layout[] = {1, grid, order, order, block, block, 0, 0, rows.count > 0 ? rows.count : 1};

  const size_t elements = (size_t)rows.count * cols.count;
  double* a = calloc(3 * elements + 1, sizeof(double));
  if (a == NULL) {
    perror("pdgemm");
    Cblacs_abort(grid, 1);
    return 1;
  }
  double *b = a + elements, *c = b + elements;
  for (long j = 0; j < cols.count; ++j) {
    for (long i = 0; i < rows.count; ++i) {
      a[i + j * rows.count] = a_at(global_index(&rows, i), global_index(&cols, j));
      b[i + j * rows.count] = b_at(global_index(&rows, i), global_index(&cols, j));
    }
  }

  const double alpha = 1, beta = 0;
  Cblacs_barrier(grid, "All");
  const double start = Cdwalltime00();
  pdgemm_("N", "N", &order, &order, &order, &alpha, a, &one, &one, layout, b, &one, &one, layout,
          &beta, c, &one, &one, layout);
  Cblacs_barrier(grid, "All");
  const double seconds = Cdwalltime00() - start;

  double wrong = count_wrong(c, &rows, &cols, order);
  Cdgsum2d(grid, "All", " ", 1, 1, &wrong, 1, -1, -1);
  if (rank == 0) {
    printf("Order %d on %dx%d ranks: %.3f s, %.0f wrong elements\n", order, rows.places,
           cols.places, seconds, wrong);
  }
  free(a);
  Cblacs_exit(0);
  return wrong == 0 ? 0 : 1;
}
