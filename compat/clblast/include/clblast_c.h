/* CLBlast's C interface, as Temper provides it. clblast.h says what each routine computes, and
 * docs/clblast.md is the manual.
 *
 * Each signature is spelt out once, in a macro that declares a function for one element type. */
#ifndef CLBLAST_CLBLAST_C_H_
#define CLBLAST_CLBLAST_C_H_

#ifdef __APPLE__
#if __has_include(<CL/opencl.h>)
#include <CL/opencl.h>
#else
#include <OpenCL/opencl.h>
#endif
#else
#include <CL/opencl.h>
#endif

#define CLBLAST_VERSION_MAJOR 1
#define CLBLAST_VERSION_MINOR 7
#define CLBLAST_VERSION_PATCH 0

#ifdef __cplusplus
extern "C" {
#endif

typedef enum CLBlastStatusCode_ {
  /* OpenCL's own numbers. */
  CLBlastSuccess = 0,
  CLBlastOpenCLCompilerNotAvailable = -3,
  CLBlastTempBufferAllocFailure = -4,
  CLBlastOpenCLOutOfResources = -5,
  CLBlastOpenCLOutOfHostMemory = -6,
  CLBlastOpenCLBuildProgramFailure = -11,
  CLBlastInvalidValue = -30,
  CLBlastInvalidCommandQueue = -36,
  CLBlastInvalidMemObject = -38,
  CLBlastInvalidBinary = -42,
  CLBlastInvalidBuildOptions = -43,
  CLBlastInvalidProgram = -44,
  CLBlastInvalidProgramExecutable = -45,
  CLBlastInvalidKernelName = -46,
  CLBlastInvalidKernelDefinition = -47,
  CLBlastInvalidKernel = -48,
  CLBlastInvalidArgIndex = -49,
  CLBlastInvalidArgValue = -50,
  CLBlastInvalidArgSize = -51,
  CLBlastInvalidKernelArgs = -52,
  CLBlastInvalidLocalNumDimensions = -53,
  CLBlastInvalidLocalThreadsTotal = -54,
  CLBlastInvalidLocalThreadsDim = -55,
  CLBlastInvalidGlobalOffset = -56,
  CLBlastInvalidEventWaitList = -57,
  CLBlastInvalidEvent = -58,
  CLBlastInvalidOperation = -59,
  CLBlastInvalidBufferSize = -61,
  CLBlastInvalidGlobalWorkSize = -63,

  /* Faults in a routine's arguments. */
  CLBlastNotImplemented = -1024,
  CLBlastInvalidMatrixA = -1022,
  CLBlastInvalidMatrixB = -1021,
  CLBlastInvalidMatrixC = -1020,
  CLBlastInvalidVectorX = -1019,
  CLBlastInvalidVectorY = -1018,
  CLBlastInvalidDimension = -1017,
  CLBlastInvalidLeadDimA = -1016,
  CLBlastInvalidLeadDimB = -1015,
  CLBlastInvalidLeadDimC = -1014,
  CLBlastInvalidIncrementX = -1013,
  CLBlastInvalidIncrementY = -1012,
  CLBlastInsufficientMemoryA = -1011,
  CLBlastInsufficientMemoryB = -1010,
  CLBlastInsufficientMemoryC = -1009,
  CLBlastInsufficientMemoryX = -1008,
  CLBlastInsufficientMemoryY = -1007,

  /* All others. */
  CLBlastInsufficientMemoryTemp = -2050,
  CLBlastInvalidBatchCount = -2049,
  CLBlastInvalidOverrideKernel = -2048,
  CLBlastMissingOverrideParameter = -2047,
  CLBlastInvalidLocalMemUsage = -2046,
  CLBlastNoHalfPrecision = -2045,
  CLBlastNoDoublePrecision = -2044,
  CLBlastInvalidVectorScalar = -2043,
  CLBlastInsufficientMemoryScalar = -2042,
  CLBlastDatabaseError = -2041,
  CLBlastUnknownError = -2040,
  CLBlastUnexpectedError = -2039,
  CLBlastInvalidVectorZ = -2038,
  CLBlastInvalidIncrementZ = -2037,
  CLBlastInsufficientMemoryZ = -2036
} CLBlastStatusCode;

typedef enum CLBlastLayout_ {
  CLBlastLayoutRowMajor = 101,
  CLBlastLayoutColMajor = 102
} CLBlastLayout;

typedef enum CLBlastTranspose_ {
  CLBlastTransposeNo = 111,
  CLBlastTransposeYes = 112,
  CLBlastTransposeConjugate = 113
} CLBlastTranspose;

typedef enum CLBlastTriangle_ {
  CLBlastTriangleUpper = 121,
  CLBlastTriangleLower = 122
} CLBlastTriangle;

typedef enum CLBlastDiagonal_ {
  CLBlastDiagonalNonUnit = 131,
  CLBlastDiagonalUnit = 132
} CLBlastDiagonal;

typedef enum CLBlastSide_ { CLBlastSideLeft = 141, CLBlastSideRight = 142 } CLBlastSide;

typedef enum CLBlastKernelMode_ {
  CLBlastKernelModeCrossCorrelation = 151,
  CLBlastKernelModeConvolution = 152
} CLBlastKernelMode;

typedef enum CLBlastPrecision_ {
  CLBlastPrecisionHalf = 16,
  CLBlastPrecisionSingle = 32,
  CLBlastPrecisionDouble = 64,
  CLBlastPrecisionComplexSingle = 3232,
  CLBlastPrecisionComplexDouble = 6464
} CLBlastPrecision;

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types. */

/* These declare a routine for the types that their letters stand for. */
#define CLBLAST_SD(declare, s, d) \
  declare(s, float);              \
  declare(d, double)
#define CLBLAST_CZ(declare, c, z) \
  declare(c, cl_float2);          \
  declare(z, cl_double2)
#define CLBLAST_SDH(declare, s, d, h) \
  CLBLAST_SD(declare, s, d);          \
  declare(h, cl_half)
#define CLBLAST_SDCZ(declare, s, d, c, z) \
  CLBLAST_SD(declare, s, d);              \
  CLBLAST_CZ(declare, c, z)
#define CLBLAST_SDCZH(declare, s, d, c, z, h) \
  CLBLAST_SDCZ(declare, s, d, c, z);          \
  declare(h, cl_half)

/* Level 1 */

#define CLBLAST_ROTG(name, T)                                                                    \
  CLBlastStatusCode name(cl_mem sa_buffer, size_t sa_offset, cl_mem sb_buffer, size_t sb_offset, \
                         cl_mem sc_buffer, size_t sc_offset, cl_mem ss_buffer, size_t ss_offset, \
                         cl_command_queue* queue, cl_event* event)
CLBLAST_SD(CLBLAST_ROTG, CLBlastSrotg, CLBlastDrotg);

#define CLBLAST_ROTMG(name, T)                                                       \
  CLBlastStatusCode name(cl_mem sd1_buffer, size_t sd1_offset, cl_mem sd2_buffer,    \
                         size_t sd2_offset, cl_mem sx1_buffer, size_t sx1_offset,    \
                         cl_mem sy1_buffer, size_t sy1_offset, cl_mem sparam_buffer, \
                         size_t sparam_offset, cl_command_queue* queue, cl_event* event)
CLBLAST_SD(CLBLAST_ROTMG, CLBlastSrotmg, CLBlastDrotmg);

#define CLBLAST_ROT(name, T)                                                           \
  CLBlastStatusCode name(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc,     \
                         cl_mem y_buffer, size_t y_offset, size_t y_inc, T cos, T sin, \
                         cl_command_queue* queue, cl_event* event)
CLBLAST_SD(CLBLAST_ROT, CLBlastSrot, CLBlastDrot);

#define CLBLAST_ROTM(name, T)                                                                  \
  CLBlastStatusCode name(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc,             \
                         cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_mem sparam_buffer, \
                         size_t sparam_offset, cl_command_queue* queue, cl_event* event)
CLBLAST_SD(CLBLAST_ROTM, CLBlastSrotm, CLBlastDrotm);

#define CLBLAST_COPY(name, T)                                                                     \
  CLBlastStatusCode name(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc,                \
                         cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, \
                         cl_event* event)
CLBLAST_SDCZH(CLBLAST_COPY, CLBlastSswap, CLBlastDswap, CLBlastCswap, CLBlastZswap, CLBlastHswap);
CLBLAST_SDCZH(CLBLAST_COPY, CLBlastScopy, CLBlastDcopy, CLBlastCcopy, CLBlastZcopy, CLBlastHcopy);

#define CLBLAST_SCAL(name, T)                                                               \
  CLBlastStatusCode name(size_t n, T alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, \
                         cl_command_queue* queue, cl_event* event)
CLBLAST_SDCZH(CLBLAST_SCAL, CLBlastSscal, CLBlastDscal, CLBlastCscal, CLBlastZscal, CLBlastHscal);

#define CLBLAST_AXPY(name, T)                                                                     \
  CLBlastStatusCode name(size_t n, T alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc,       \
                         cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, \
                         cl_event* event)
CLBLAST_SDCZH(CLBLAST_AXPY, CLBlastSaxpy, CLBlastDaxpy, CLBlastCaxpy, CLBlastZaxpy, CLBlastHaxpy);

#define CLBLAST_DOT(name, T)                                                              \
  CLBlastStatusCode name(size_t n, cl_mem dot_buffer, size_t dot_offset, cl_mem x_buffer, \
                         size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset, \
                         size_t y_inc, cl_command_queue* queue, cl_event* event)
CLBLAST_SDH(CLBLAST_DOT, CLBlastSdot, CLBlastDdot, CLBlastHdot);
CLBLAST_CZ(CLBLAST_DOT, CLBlastCdotu, CLBlastZdotu);
CLBLAST_CZ(CLBLAST_DOT, CLBlastCdotc, CLBlastZdotc);

#define CLBLAST_REDUCE(name, T)                                                                 \
  CLBlastStatusCode name(size_t n, cl_mem result_buffer, size_t result_offset, cl_mem x_buffer, \
                         size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event)
CLBLAST_SDCZH(CLBLAST_REDUCE, CLBlastSnrm2, CLBlastDnrm2, CLBlastScnrm2, CLBlastDznrm2,
              CLBlastHnrm2);
CLBLAST_SDCZH(CLBLAST_REDUCE, CLBlastSasum, CLBlastDasum, CLBlastScasum, CLBlastDzasum,
              CLBlastHasum);
CLBLAST_SDCZH(CLBLAST_REDUCE, CLBlastSsum, CLBlastDsum, CLBlastScsum, CLBlastDzsum, CLBlastHsum);
CLBLAST_SDCZH(CLBLAST_REDUCE, CLBlastiSamax, CLBlastiDamax, CLBlastiCamax, CLBlastiZamax,
              CLBlastiHamax);
CLBLAST_SDCZH(CLBLAST_REDUCE, CLBlastiSamin, CLBlastiDamin, CLBlastiCamin, CLBlastiZamin,
              CLBlastiHamin);
CLBLAST_SDCZH(CLBLAST_REDUCE, CLBlastiSmax, CLBlastiDmax, CLBlastiCmax, CLBlastiZmax, CLBlastiHmax);
CLBLAST_SDCZH(CLBLAST_REDUCE, CLBlastiSmin, CLBlastiDmin, CLBlastiCmin, CLBlastiZmin, CLBlastiHmin);

/* Level 2 */

#define CLBLAST_GEMV(name, T)                                                                     \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n,  \
                         T alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, \
                         size_t x_offset, size_t x_inc, T beta, cl_mem y_buffer, size_t y_offset, \
                         size_t y_inc, cl_command_queue* queue, cl_event* event)
CLBLAST_SDCZH(CLBLAST_GEMV, CLBlastSgemv, CLBlastDgemv, CLBlastCgemv, CLBlastZgemv, CLBlastHgemv);

#define CLBLAST_GBMV(name, T)                                                                     \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n,  \
                         size_t kl, size_t ku, T alpha, cl_mem a_buffer, size_t a_offset,         \
                         size_t a_ld, cl_mem x_buffer, size_t x_offset, size_t x_inc, T beta,     \
                         cl_mem y_buffer, size_t y_offset, size_t y_inc, cl_command_queue* queue, \
                         cl_event* event)
CLBLAST_SDCZH(CLBLAST_GBMV, CLBlastSgbmv, CLBlastDgbmv, CLBlastCgbmv, CLBlastZgbmv, CLBlastHgbmv);

#define CLBLAST_SYMV(name, T)                                                                     \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, T alpha,       \
                         cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer,          \
                         size_t x_offset, size_t x_inc, T beta, cl_mem y_buffer, size_t y_offset, \
                         size_t y_inc, cl_command_queue* queue, cl_event* event)
CLBLAST_SDH(CLBLAST_SYMV, CLBlastSsymv, CLBlastDsymv, CLBlastHsymv);
CLBLAST_CZ(CLBLAST_SYMV, CLBlastChemv, CLBlastZhemv);

#define CLBLAST_SBMV(name, T)                                                                     \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, size_t k,      \
                         T alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, \
                         size_t x_offset, size_t x_inc, T beta, cl_mem y_buffer, size_t y_offset, \
                         size_t y_inc, cl_command_queue* queue, cl_event* event)
CLBLAST_SDH(CLBLAST_SBMV, CLBlastSsbmv, CLBlastDsbmv, CLBlastHsbmv);
CLBLAST_CZ(CLBLAST_SBMV, CLBlastChbmv, CLBlastZhbmv);

#define CLBLAST_SPMV(name, T)                                                                  \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, T alpha,    \
                         cl_mem ap_buffer, size_t ap_offset, cl_mem x_buffer, size_t x_offset, \
                         size_t x_inc, T beta, cl_mem y_buffer, size_t y_offset, size_t y_inc, \
                         cl_command_queue* queue, cl_event* event)
CLBLAST_SDH(CLBLAST_SPMV, CLBlastSspmv, CLBlastDspmv, CLBlastHspmv);
CLBLAST_CZ(CLBLAST_SPMV, CLBlastChpmv, CLBlastZhpmv);

#define CLBLAST_TRMV(name, T)                                                              \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle,                   \
                         CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n, \
                         cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer,   \
                         size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event)
CLBLAST_SDCZH(CLBLAST_TRMV, CLBlastStrmv, CLBlastDtrmv, CLBlastCtrmv, CLBlastZtrmv, CLBlastHtrmv);
CLBLAST_SDCZ(CLBLAST_TRMV, CLBlastStrsv, CLBlastDtrsv, CLBlastCtrsv, CLBlastZtrsv);

#define CLBLAST_TBMV(name, T)                                                                      \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle,                           \
                         CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n,         \
                         size_t k, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem x_buffer, \
                         size_t x_offset, size_t x_inc, cl_command_queue* queue, cl_event* event)
CLBLAST_SDCZH(CLBLAST_TBMV, CLBlastStbmv, CLBlastDtbmv, CLBlastCtbmv, CLBlastZtbmv, CLBlastHtbmv);
CLBLAST_SDCZ(CLBLAST_TBMV, CLBlastStbsv, CLBlastDtbsv, CLBlastCtbsv, CLBlastZtbsv);

#define CLBLAST_TPMV(name, T)                                                                  \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle,                       \
                         CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t n,     \
                         cl_mem ap_buffer, size_t ap_offset, cl_mem x_buffer, size_t x_offset, \
                         size_t x_inc, cl_command_queue* queue, cl_event* event)
CLBLAST_SDCZH(CLBLAST_TPMV, CLBlastStpmv, CLBlastDtpmv, CLBlastCtpmv, CLBlastZtpmv, CLBlastHtpmv);
CLBLAST_SDCZ(CLBLAST_TPMV, CLBlastStpsv, CLBlastDtpsv, CLBlastCtpsv, CLBlastZtpsv);

#define CLBLAST_GER(name, T)                                                                 \
  CLBlastStatusCode name(CLBlastLayout layout, size_t m, size_t n, T alpha, cl_mem x_buffer, \
                         size_t x_offset, size_t x_inc, cl_mem y_buffer, size_t y_offset,    \
                         size_t y_inc, cl_mem a_buffer, size_t a_offset, size_t a_ld,        \
                         cl_command_queue* queue, cl_event* event)
CLBLAST_SDH(CLBLAST_GER, CLBlastSger, CLBlastDger, CLBlastHger);
CLBLAST_CZ(CLBLAST_GER, CLBlastCgeru, CLBlastZgeru);
CLBLAST_CZ(CLBLAST_GER, CLBlastCgerc, CLBlastZgerc);

/* The scalars of her, hpr and herk are real, so those are declared as for S and D. */
#define CLBLAST_SYR(name, T)                                                                \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, T alpha, \
                         cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem a_buffer,   \
                         size_t a_offset, size_t a_ld, cl_command_queue* queue, cl_event* event)
CLBLAST_SDH(CLBLAST_SYR, CLBlastSsyr, CLBlastDsyr, CLBlastHsyr);
CLBLAST_SD(CLBLAST_SYR, CLBlastCher, CLBlastZher);

#define CLBLAST_SPR(name, T)                                                                \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, T alpha, \
                         cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem ap_buffer,  \
                         size_t ap_offset, cl_command_queue* queue, cl_event* event)
CLBLAST_SDH(CLBLAST_SPR, CLBlastSspr, CLBlastDspr, CLBlastHspr);
CLBLAST_SD(CLBLAST_SPR, CLBlastChpr, CLBlastZhpr);

#define CLBLAST_SYR2(name, T)                                                               \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, T alpha, \
                         cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer,   \
                         size_t y_offset, size_t y_inc, cl_mem a_buffer, size_t a_offset,   \
                         size_t a_ld, cl_command_queue* queue, cl_event* event)
CLBLAST_SDH(CLBLAST_SYR2, CLBlastSsyr2, CLBlastDsyr2, CLBlastHsyr2);
CLBLAST_CZ(CLBLAST_SYR2, CLBlastCher2, CLBlastZher2);

#define CLBLAST_SPR2(name, T)                                                               \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle, size_t n, T alpha, \
                         cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer,   \
                         size_t y_offset, size_t y_inc, cl_mem ap_buffer, size_t ap_offset, \
                         cl_command_queue* queue, cl_event* event)
CLBLAST_SDH(CLBLAST_SPR2, CLBlastSspr2, CLBlastDspr2, CLBlastHspr2);
CLBLAST_CZ(CLBLAST_SPR2, CLBlastChpr2, CLBlastZhpr2);

/* Level 3 */

#define CLBLAST_GEMM(name, T)                                                                    \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTranspose a_transpose,                     \
                         CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, T alpha,    \
                         cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer,         \
                         size_t b_offset, size_t b_ld, T beta, cl_mem c_buffer, size_t c_offset, \
                         size_t c_ld, cl_command_queue* queue, cl_event* event)
CLBLAST_SDCZH(CLBLAST_GEMM, CLBlastSgemm, CLBlastDgemm, CLBlastCgemm, CLBlastZgemm, CLBlastHgemm);

#define CLBLAST_SYMM(name, T)                                                                    \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle,       \
                         size_t m, size_t n, T alpha, cl_mem a_buffer, size_t a_offset,          \
                         size_t a_ld, cl_mem b_buffer, size_t b_offset, size_t b_ld, T beta,     \
                         cl_mem c_buffer, size_t c_offset, size_t c_ld, cl_command_queue* queue, \
                         cl_event* event)
CLBLAST_SDCZH(CLBLAST_SYMM, CLBlastSsymm, CLBlastDsymm, CLBlastCsymm, CLBlastZsymm, CLBlastHsymm);
CLBLAST_CZ(CLBLAST_SYMM, CLBlastChemm, CLBlastZhemm);

#define CLBLAST_SYRK(name, T)                                                                    \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle,                         \
                         CLBlastTranspose a_transpose, size_t n, size_t k, T alpha,              \
                         cl_mem a_buffer, size_t a_offset, size_t a_ld, T beta, cl_mem c_buffer, \
                         size_t c_offset, size_t c_ld, cl_command_queue* queue, cl_event* event)
CLBLAST_SDCZH(CLBLAST_SYRK, CLBlastSsyrk, CLBlastDsyrk, CLBlastCsyrk, CLBlastZsyrk, CLBlastHsyrk);
CLBLAST_SD(CLBLAST_SYRK, CLBlastCherk, CLBlastZherk);

#define CLBLAST_HER2K(name, T, U)                                                                \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTriangle triangle,                         \
                         CLBlastTranspose ab_transpose, size_t n, size_t k, T alpha,             \
                         cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer,         \
                         size_t b_offset, size_t b_ld, U beta, cl_mem c_buffer, size_t c_offset, \
                         size_t c_ld, cl_command_queue* queue, cl_event* event)
CLBLAST_HER2K(CLBlastCher2k, cl_float2, float);
CLBLAST_HER2K(CLBlastZher2k, cl_double2, double);

#define CLBLAST_SYR2K(name, T) CLBLAST_HER2K(name, T, T)
CLBLAST_SDCZH(CLBLAST_SYR2K, CLBlastSsyr2k, CLBlastDsyr2k, CLBlastCsyr2k, CLBlastZsyr2k,
              CLBlastHsyr2k);

#define CLBLAST_TRMM(name, T)                                                                    \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastSide side, CLBlastTriangle triangle,       \
                         CLBlastTranspose a_transpose, CLBlastDiagonal diagonal, size_t m,       \
                         size_t n, T alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld,       \
                         cl_mem b_buffer, size_t b_offset, size_t b_ld, cl_command_queue* queue, \
                         cl_event* event)
CLBLAST_SDCZH(CLBLAST_TRMM, CLBlastStrmm, CLBlastDtrmm, CLBlastCtrmm, CLBlastZtrmm, CLBlastHtrmm);
CLBLAST_SDCZ(CLBLAST_TRMM, CLBlastStrsm, CLBlastDtrsm, CLBlastCtrsm, CLBlastZtrsm);

/* Extensions */

#define CLBLAST_HAD(name, T)                                                                      \
  CLBlastStatusCode name(size_t n, T alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc,       \
                         cl_mem y_buffer, size_t y_offset, size_t y_inc, T beta, cl_mem z_buffer, \
                         size_t z_offset, size_t z_inc, cl_command_queue* queue, cl_event* event)
CLBLAST_SDCZH(CLBLAST_HAD, CLBlastShad, CLBlastDhad, CLBlastChad, CLBlastZhad, CLBlastHhad);

#define CLBLAST_OMATCOPY(name, T)                                                                 \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTranspose a_transpose, size_t m, size_t n,  \
                         T alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, \
                         size_t b_offset, size_t b_ld, cl_command_queue* queue, cl_event* event)
CLBLAST_SDCZH(CLBLAST_OMATCOPY, CLBlastSomatcopy, CLBlastDomatcopy, CLBlastComatcopy,
              CLBlastZomatcopy, CLBlastHomatcopy);

/* im2col goes from the image to its patches, and col2im the other way. */
#define CLBLAST_IM2COL(name, T)                                                             \
  CLBlastStatusCode name(CLBlastKernelMode kernel_mode, size_t channels, size_t height,     \
                         size_t width, size_t kernel_h, size_t kernel_w, size_t pad_h,      \
                         size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h, \
                         size_t dilation_w, cl_mem from_buffer, size_t from_offset,         \
                         cl_mem to_buffer, size_t to_offset, cl_command_queue* queue,       \
                         cl_event* event)
CLBLAST_SDCZH(CLBLAST_IM2COL, CLBlastSim2col, CLBlastDim2col, CLBlastCim2col, CLBlastZim2col,
              CLBlastHim2col);
CLBLAST_SDCZH(CLBLAST_IM2COL, CLBlastScol2im, CLBlastDcol2im, CLBlastCcol2im, CLBlastZcol2im,
              CLBlastHcol2im);

#define CLBLAST_CONVGEMM(name, T)                                                           \
  CLBlastStatusCode name(CLBlastKernelMode kernel_mode, size_t channels, size_t height,     \
                         size_t width, size_t kernel_h, size_t kernel_w, size_t pad_h,      \
                         size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h, \
                         size_t dilation_w, size_t num_kernels, size_t batch_count,         \
                         cl_mem im_buffer, size_t im_offset, cl_mem kernel_buffer,          \
                         size_t kernel_offset, cl_mem result_buffer, size_t result_offset,  \
                         cl_command_queue* queue, cl_event* event)
CLBLAST_SDH(CLBLAST_CONVGEMM, CLBlastSconvgemm, CLBlastDconvgemm, CLBlastHconvgemm);

#define CLBLAST_AXPY_BATCHED(name, T)                                                          \
  CLBlastStatusCode name(size_t n, const T* alphas, cl_mem x_buffer, const size_t* x_offsets,  \
                         size_t x_inc, cl_mem y_buffer, const size_t* y_offsets, size_t y_inc, \
                         size_t batch_count, cl_command_queue* queue, cl_event* event)
CLBLAST_SDCZH(CLBLAST_AXPY_BATCHED, CLBlastSaxpyBatched, CLBlastDaxpyBatched, CLBlastCaxpyBatched,
              CLBlastZaxpyBatched, CLBlastHaxpyBatched);

#define CLBLAST_GEMM_BATCHED(name, T)                                                            \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTranspose a_transpose,                     \
                         CLBlastTranspose b_transpose, size_t m, size_t n, size_t k,             \
                         const T* alphas, cl_mem a_buffer, const size_t* a_offsets, size_t a_ld, \
                         cl_mem b_buffer, const size_t* b_offsets, size_t b_ld, const T* betas,  \
                         cl_mem c_buffer, const size_t* c_offsets, size_t c_ld,                  \
                         size_t batch_count, cl_command_queue* queue, cl_event* event)
CLBLAST_SDCZH(CLBLAST_GEMM_BATCHED, CLBlastSgemmBatched, CLBlastDgemmBatched, CLBlastCgemmBatched,
              CLBlastZgemmBatched, CLBlastHgemmBatched);

#define CLBLAST_GEMM_STRIDED_BATCHED(name, T)                                                    \
  CLBlastStatusCode name(CLBlastLayout layout, CLBlastTranspose a_transpose,                     \
                         CLBlastTranspose b_transpose, size_t m, size_t n, size_t k, T alpha,    \
                         cl_mem a_buffer, size_t a_offset, size_t a_ld, size_t a_stride,         \
                         cl_mem b_buffer, size_t b_offset, size_t b_ld, size_t b_stride, T beta, \
                         cl_mem c_buffer, size_t c_offset, size_t c_ld, size_t c_stride,         \
                         size_t batch_count, cl_command_queue* queue, cl_event* event)
CLBLAST_SDCZH(CLBLAST_GEMM_STRIDED_BATCHED, CLBlastSgemmStridedBatched, CLBlastDgemmStridedBatched,
              CLBlastCgemmStridedBatched, CLBlastZgemmStridedBatched, CLBlastHgemmStridedBatched);

#define CLBLAST_GEMM_WITH_TEMP_BUFFER(name, T)                                                     \
  CLBlastStatusCode name(                                                                          \
      CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m,  \
      size_t n, size_t k, T alpha, cl_mem a_buffer, size_t a_offset, size_t a_ld, cl_mem b_buffer, \
      size_t b_offset, size_t b_ld, T beta, cl_mem c_buffer, size_t c_offset, size_t c_ld,         \
      cl_command_queue* queue, cl_event* event, cl_mem temp_buffer)
CLBLAST_SDCZH(CLBLAST_GEMM_WITH_TEMP_BUFFER, CLBlastSgemmWithTempBuffer, CLBlastDgemmWithTempBuffer,
              CLBlastCgemmWithTempBuffer, CLBlastZgemmWithTempBuffer, CLBlastHgemmWithTempBuffer);

#define CLBLAST_GEMM_TEMP_BUFFER_SIZE(name, T)                                                    \
  CLBlastStatusCode name(                                                                         \
      CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m, \
      size_t n, size_t k, size_t a_offset, size_t a_ld, size_t b_offset, size_t b_ld,             \
      size_t c_offset, size_t c_ld, cl_command_queue* queue, size_t* temp_buffer_size)
CLBLAST_SDCZH(CLBLAST_GEMM_TEMP_BUFFER_SIZE, CLBlastSGemmTempBufferSize, CLBlastDGemmTempBufferSize,
              CLBlastCGemmTempBufferSize, CLBlastZGemmTempBufferSize, CLBlastHGemmTempBufferSize);

/* NOLINTEND(bugprone-macro-parentheses) */

/* Caches and parameters */

CLBlastStatusCode CLBlastClearCache(void);
CLBlastStatusCode CLBlastFillCache(cl_device_id device);
CLBlastStatusCode CLBlastOverrideParameters(cl_device_id device, const char* kernel_name,
                                            CLBlastPrecision precision, size_t num_parameters,
                                            const char** parameters_names,
                                            const size_t* parameters_values);

#ifdef __cplusplus
}
#endif

#endif
