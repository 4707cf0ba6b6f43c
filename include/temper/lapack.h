/* LAPACK's LU, Cholesky and QR factorisations, with their solves. docs/lapack.md is their manual.
 *
 * They take f32, f64, c32 and c64, with any strides, and batches. Each enqueues its work and
 * returns. `pivots` and `info` are views of i32 or i64, which count from 1 as LAPACK's do. `info`
 * has one number for each matrix: 0, or the first column at which the factorisation broke down. */
#ifndef TEMPER_LAPACK_H
#define TEMPER_LAPACK_H

#include <temper/temper.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What is done to a factored matrix, or to Q, before it is used. */
typedef enum temper_transpose {
  TEMPER_NO_TRANSPOSE = 0,
  TEMPER_TRANSPOSE = 1,
  TEMPER_CONJUGATE_TRANSPOSE = 2
} temper_transpose;

typedef enum temper_side { TEMPER_LEFT = 0, TEMPER_RIGHT = 1 } temper_side;

/* A = P * L * U, in place. Row i was interchanged with row pivots[i]. `info` names the first zero
 * on U's diagonal; the factors are complete even then. */
TEMPER_API temper_status temper_getrf(temper_queue* queue, const temper_view* a,
                                      const temper_view* pivots, const temper_view* info,
                                      const temper_options* options);

/* B = inverse(A) * B, from the factors of getrf. */
TEMPER_API temper_status temper_getrs(temper_queue* queue, temper_transpose transpose,
                                      const temper_view* a, const temper_view* pivots,
                                      const temper_view* b, const temper_options* options);

/* getrf and then getrs. Unless `info` is 0, B stays as it was. */
TEMPER_API temper_status temper_gesv(temper_queue* queue, const temper_view* a,
                                     const temper_view* pivots, const temper_view* b,
                                     const temper_view* info, const temper_options* options);

/* A = L * L' or U' * U, in the triangle that A keeps. It is Hermitian, or real and symmetric.
 * `info` is the order of the first leading minor that is not positive definite. */
TEMPER_API temper_status temper_potrf(temper_queue* queue, const temper_view* a,
                                      const temper_view* info, const temper_options* options);

/* B = inverse(A) * B, from the view that potrf has factored. */
TEMPER_API temper_status temper_potrs(temper_queue* queue, const temper_view* a,
                                      const temper_view* b, const temper_options* options);

/* potrf and then potrs. Unless `info` is 0, B stays as it was. */
TEMPER_API temper_status temper_posv(temper_queue* queue, const temper_view* a,
                                     const temper_view* b, const temper_view* info,
                                     const temper_options* options);

/* A = Q * R, in place. Q is the product of the reflectors I - tau[i] * v * v', where v is 1 on A's
 * diagonal and column i below it. */
TEMPER_API temper_status temper_geqrf(temper_queue* queue, const temper_view* a,
                                      const temper_view* tau, const temper_options* options);

/* Replaces A with as many of Q's first columns, from one reflector for each tau. Also ungqr. */
TEMPER_API temper_status temper_orgqr(temper_queue* queue, const temper_view* a,
                                      const temper_view* tau, const temper_options* options);

/* C = Q * C or C * Q, from one reflector for each tau. Also unmqr. */
TEMPER_API temper_status temper_ormqr(temper_queue* queue, temper_side side,
                                      temper_transpose transpose, const temper_view* a,
                                      const temper_view* tau, const temper_view* c,
                                      const temper_options* options);

#ifdef __cplusplus
}
#endif

#endif
