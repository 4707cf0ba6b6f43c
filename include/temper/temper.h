/* Temper's C interface. docs/api.md is its manual.
 *
 * A function that returns a status changes nothing when it fails, and temper_last_error says why.
 * Every function may be called from any thread.
 *
 * Structs that begin with `struct_size` may gain members at their end. Zero the struct, set
 * `struct_size` to its sizeof, then set what you need: zero is each member's default. */
#ifndef TEMPER_TEMPER_H
#define TEMPER_TEMPER_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(TEMPER_BUILDS_LIBRARY)
#define TEMPER_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define TEMPER_API __attribute__((visibility("default")))
#else
#define TEMPER_API
#endif

/* What cl_command_queue, cl_event, cudaStream_t and cudaEvent_t point to. */
struct _cl_command_queue;
struct _cl_event;
struct CUstream_st;
struct CUevent_st;

#ifdef __cplusplus
extern "C" {
#endif

typedef enum temper_status {
  TEMPER_SUCCESS = 0,
  TEMPER_INVALID_ARGUMENT = 1,
  TEMPER_NO_DEVICE = 2,
  TEMPER_UNSUPPORTED = 3, /* A valid call that this device or this release cannot serve. */
  TEMPER_OUT_OF_MEMORY = 4,
  TEMPER_BUILD_FAILED = 5,
  TEMPER_DRIVER_ERROR = 6,
  TEMPER_FILE_ERROR = 7,
  TEMPER_INTERNAL_ERROR = 8,
  TEMPER_NOT_READY = 9 /* See temper_call_mode. */
} temper_status;

/* The message of this thread's latest failure. Valid until its next one. */
TEMPER_API const char* temper_last_error(void);

/* "major.minor.patch". */
TEMPER_API const char* temper_version(void);

/* Waits for the compiles that are under way, and lets no more begin. Exit does this itself, unless
 * another thread than the main one has loaded the library. */
TEMPER_API void temper_prepare_exit(void);

/* Devices */

typedef enum temper_backend { TEMPER_OPENCL = 1, TEMPER_CUDA = 2 } temper_backend;

typedef enum temper_device_type {
  TEMPER_GPU = 1,
  TEMPER_CPU = 2,
  TEMPER_ACCELERATOR = 3
} temper_device_type;

typedef struct temper_device_info {
  size_t struct_size;
  const char* id; /* "cuda:0" or "opencl:1"; empty for a sub-device. */
  const char* name;
  temper_backend backend;
  temper_device_type type;
  int64_t memory_bytes;
  int64_t max_buffer_bytes;
  int64_t has_fp64;
} temper_device_info;

TEMPER_API temper_status temper_device_count(size_t* count);

/* The strings last as long as the process. */
TEMPER_API temper_status temper_device_at(size_t index, temper_device_info* info);

/* The device that temper_queue_create would take, without opening it. */
TEMPER_API temper_status temper_device_find(const char* device, temper_device_info* info);

/* Queues */

typedef struct temper_queue temper_queue;

typedef enum temper_math_mode {
  TEMPER_MATH_OF_QUEUE = 0,
  TEMPER_MATH_DEFAULT = 1, /* f32 products are true f32. */
  TEMPER_MATH_TF32 = 2,    /* Inputs may be rounded: f32 to 11 bits, weights to 16-bit types. */
  TEMPER_MATH_SPLIT = 3    /* They may be built from several products of lower precision. */
} temper_math_mode;

/* What a routine does if its kernels are not yet compiled and checked. */
typedef enum temper_call_mode {
  TEMPER_CALL_WAITS = 0,
  TEMPER_CALL_IF_READY = 1, /* It gives TEMPER_NOT_READY, and another thread prepares them. */
  TEMPER_CALL_PREPARES = 2  /* The same, but even a routine that is ready launches nothing. */
} temper_call_mode;

typedef enum temper_memory_kind {
  TEMPER_MEMORY_BUFFER = 0, /* A temper_buffer*. */
  TEMPER_MEMORY_OPENCL = 1, /* A cl_mem. */
  TEMPER_MEMORY_CUDA = 2    /* A device pointer. */
} temper_memory_kind;

/* `device` is an id, "cuda", "opencl", "gpu", "cpu" or part of a name. Null or empty means
 * TEMPER_DEVICE, or else the best. */
TEMPER_API temper_status temper_queue_create(const char* device, temper_queue** queue);

/* Retains the command queue, which may be out of order. */
TEMPER_API temper_status temper_queue_from_opencl(struct _cl_command_queue* command_queue,
                                                  temper_queue** queue);

/* The stream must outlive the queue. Null is the default stream. */
TEMPER_API temper_status temper_queue_from_cuda(struct CUstream_st* stream, temper_queue** queue);

/* Work that was enqueued still completes. Like every release function, this accepts null. */
TEMPER_API void temper_queue_release(temper_queue* queue);

TEMPER_API temper_status temper_queue_finish(temper_queue* queue);

/* The strings last as long as the queue. */
TEMPER_API temper_status temper_queue_device(const temper_queue* queue, temper_device_info* info);

/* The cl_command_queue or the CUDA stream. */
TEMPER_API temper_status temper_queue_native(const temper_queue* queue, void** native);

TEMPER_API temper_status temper_queue_set_math_mode(temper_queue* queue, temper_math_mode mode);

/* The most device memory that the queue may hold for intermediate results; 64 MiB at first. */
TEMPER_API temper_status temper_queue_set_scratch_limit(temper_queue* queue, int64_t bytes);

/* Later calls keep their intermediate results in this memory, which must outlast their work.
 * `bytes` counts only for a CUDA pointer. Null brings back the queue's own memory. */
TEMPER_API temper_status temper_queue_set_workspace(temper_queue* queue, void* memory,
                                                    int64_t bytes, temper_memory_kind kind);

/* Later calls go to this stream of the queue's context, and do not wait for earlier ones. Another
 * stream than the present one ends the use of a workspace. */
TEMPER_API temper_status temper_queue_set_cuda_stream(temper_queue* queue,
                                                      struct CUstream_st* stream);

TEMPER_API temper_status temper_queue_set_call_mode(temper_queue* queue, temper_call_mode mode);

/* How many kernels the queue has enqueued. It tells whether a call that failed had begun. */
TEMPER_API temper_status temper_queue_launch_count(const temper_queue* queue, int64_t* count);

/* Buffers */

typedef struct temper_buffer temper_buffer;

/* Serves every queue on the same device and context, and may outlive them. */
TEMPER_API temper_status temper_buffer_create(const temper_queue* queue, int64_t bytes,
                                              temper_buffer** buffer);
/* The same over `host`, which a CPU then uses in place. Only through OpenCL. The memory must last
 * until the work on it is done, and holds the results once temper_buffer_read has read them to it.
 */
TEMPER_API temper_status temper_buffer_create_over(const temper_queue* queue, void* host,
                                                   int64_t bytes, temper_buffer** buffer);
TEMPER_API void temper_buffer_release(temper_buffer* buffer);

/* The cl_mem or the CUDA device pointer. */
TEMPER_API temper_status temper_buffer_native(const temper_buffer* buffer, void** native);

/* These two run in order with the queue's work, and return when the copy is done. */
TEMPER_API temper_status temper_buffer_write(temper_queue* queue, temper_buffer* buffer,
                                             int64_t byte_offset, int64_t bytes, const void* from);
TEMPER_API temper_status temper_buffer_read(temper_queue* queue, const temper_buffer* buffer,
                                            int64_t byte_offset, int64_t bytes, void* to);

/* Page-locked host memory. Copies between it and the queue's device run at the bus's full speed.
 * It may outlive the queue. */
typedef struct temper_host_buffer temper_host_buffer;

TEMPER_API temper_status temper_host_buffer_create(const temper_queue* queue, int64_t bytes,
                                                   temper_host_buffer** buffer);
TEMPER_API void temper_host_buffer_release(temper_host_buffer* buffer);

/* Its first byte, aligned for every type. */
TEMPER_API temper_status temper_host_buffer_data(const temper_host_buffer* buffer, void** data);

/* Events */

typedef struct temper_event temper_event;

/* Retains the event. */
TEMPER_API temper_status temper_event_from_opencl(struct _cl_event* native, temper_event** event);

/* The CUDA event must outlive the result. */
TEMPER_API temper_status temper_event_from_cuda(struct CUevent_st* native, temper_event** event);

TEMPER_API void temper_event_release(temper_event* event);
TEMPER_API temper_status temper_event_wait(const temper_event* event);
TEMPER_API temper_status temper_event_is_complete(const temper_event* event, int* complete);

/* The cl_event or the CUDA event. */
TEMPER_API temper_status temper_event_native(const temper_event* event, void** native);

/* Arguments of routines */

typedef enum temper_type {
  TEMPER_F16 = 1,
  TEMPER_BF16 = 2,
  TEMPER_F32 = 3,
  TEMPER_F64 = 4,
  TEMPER_C32 = 5, /* Two floats. */
  TEMPER_C64 = 6,
  TEMPER_I8 = 7,
  TEMPER_I32 = 8,
  TEMPER_I64 = 9,   /* Of indices. */
  TEMPER_BOOL = 10, /* 0 or 1 in a byte. Only expressions take it. */
  /* For gemm and expressions; see docs/quantized.md. */
  TEMPER_E4M3 = 11,
  TEMPER_E5M2 = 12,
  /* ggml's blocks, which run along k. A view's rows and columns count values, and its offset and
   * strides bytes, but its stride along k is 1. */
  TEMPER_Q8_0 = 13,
  TEMPER_Q4_0 = 14,
  TEMPER_Q4_K = 15,
  TEMPER_MXFP4 = 16
} temper_type;

typedef enum temper_batch_kind {
  TEMPER_BATCH_NONE = 0,    /* One matrix. */
  TEMPER_BATCH_STRIDED = 1, /* Matrix p starts at offset + p * batch_stride. */
  TEMPER_BATCH_OFFSETS = 2, /* Matrix p starts at offset + batch_offsets[p]. */
  TEMPER_BATCH_POINTERS =
      3 /* The memory holds CUDA pointers; matrix p is `offset` past the p-th. */
} temper_batch_kind;

/* All but a general matrix are square, and keep only one triangle. */
typedef enum temper_structure {
  TEMPER_GENERAL = 0,
  TEMPER_SYMMETRIC = 1,
  TEMPER_HERMITIAN = 2,
  TEMPER_TRIANGULAR = 3
} temper_structure;

typedef enum temper_triangle {
  TEMPER_NO_TRIANGLE = 0,
  TEMPER_LOWER = 1,
  TEMPER_UPPER = 2
} temper_triangle;

typedef enum temper_storage {
  TEMPER_DENSE = 0,
  TEMPER_BANDED = 1,            /* Only the elements within the view's diagonals are kept. */
  TEMPER_PACKED_BY_COLUMNS = 2, /* The triangle has no gaps, and the strides are unused. */
  TEMPER_PACKED_BY_ROWS = 3
} temper_storage;

/* A matrix, or a batch of them. Element (i, j) is at offset + i * row_stride + j * col_stride.
 * Offsets and strides count elements, and strides may be negative. */
typedef struct temper_view {
  size_t struct_size;
  void* memory;
  int64_t memory_bytes; /* How many bytes follow a CUDA pointer. Other kinds know their size. */
  temper_memory_kind memory_kind;
  temper_type type;
  int64_t offset;
  int64_t rows;
  int64_t cols;
  int64_t row_stride;
  int64_t col_stride;
  int32_t conjugated;
  temper_batch_kind batch_kind;
  int64_t batch;
  int64_t batch_stride;
  const int64_t* batch_offsets; /* In host memory; read before the call returns. */
  temper_structure structure;
  temper_triangle triangle;
  int32_t unit_diagonal; /* A triangular matrix's diagonal is not used, and stands for ones. */
  temper_storage storage;
  int64_t sub_diagonals; /* Of a banded matrix: how many lie below the main one, and above it. */
  int64_t super_diagonals;
  int64_t
      pointer_alignment; /* In bytes: divides each pointer of a batch. 0 is an element's size. */
} temper_view;

/* Alpha or beta: real + i * imag, unless one of the pointers is set. */
typedef struct temper_scalar {
  size_t struct_size;
  double real;
  double imag;
  /* A 1x1 view, or a strided batch of them, read when the call runs. It has the type of the
   * routine's sums, or of their real parts. */
  const temper_view* on_device;
  /* In host memory: a pair of real and imaginary parts for each matrix of the batch. */
  const double* per_matrix;
  int64_t per_matrix_count;
} temper_scalar;

/* How a convolution's kernel moves over an image. Each pair is along the height, then the width.
 *
 * An image is a matrix with a row for each pixel, and a column for each channel. Its patches have a
 * row for each position of the kernel, and a column for each tap of the kernel on each channel.
 * Pixels, positions and taps are counted along the width first. */
typedef struct temper_window {
  size_t struct_size;
  int64_t image[2];
  int64_t kernel[2];
  int64_t padding[2]; /* Zeros on each side of the image. */
  int64_t stride[2];  /* At least 1, as is the dilation. */
  int64_t dilation[2];
  int64_t flipped; /* The taps are in reverse order: a convolution, not a cross-correlation. */
} temper_window;

typedef struct temper_options {
  size_t struct_size;
  const temper_event* const* wait_for; /* The work starts after these. */
  size_t wait_count;
  temper_event** completion; /* Receives an event that covers all the work, to be released. */
  int64_t math_mode;         /* A temper_math_mode. */
} temper_options;

/* The bytes of an array with any number of axes, for programs that hold such arrays. */
typedef struct temper_region {
  size_t struct_size;
  int64_t start; /* Of the element whose indices are all 0: an address, or a place in a buffer. */
  int64_t element_bytes;
  int64_t axis_count; /* At most 64. */
  const int64_t* sizes;
  const int64_t* byte_strides;
} temper_region;

/* The test that routines apply to their outputs: whether x and y share a byte or, if y is null,
 * whether two elements of x do. */
TEMPER_API temper_status temper_regions_overlap(const temper_region* x, const temper_region* y,
                                                int* overlap);

/* Routines. Each enqueues its work and returns. `options` may be null. */

/* Level 1 */

/* Finds the rotation that takes (a, b) to (r, 0). Each view is one number. */
TEMPER_API temper_status temper_rotg(temper_queue* queue, const temper_view* a,
                                     const temper_view* b, const temper_view* c,
                                     const temper_view* s, const temper_options* options);

/* The same without square roots. `parameters` receives five numbers. */
TEMPER_API temper_status temper_rotmg(temper_queue* queue, const temper_view* d1,
                                      const temper_view* d2, const temper_view* x1,
                                      const temper_view* y1, const temper_view* parameters,
                                      const temper_options* options);

/* (x, y) = (c * x + s * y, c * y - conj(s) * x). */
TEMPER_API temper_status temper_rot(temper_queue* queue, const temper_view* x, const temper_view* y,
                                    const temper_scalar* c, const temper_scalar* s,
                                    const temper_options* options);

/* Applies the rotation that rotmg found. */
TEMPER_API temper_status temper_rotm(temper_queue* queue, const temper_view* x,
                                     const temper_view* y, const temper_view* parameters,
                                     const temper_options* options);

TEMPER_API temper_status temper_swap(temper_queue* queue, const temper_view* x,
                                     const temper_view* y, const temper_options* options);

/* x = alpha * x. */
TEMPER_API temper_status temper_scal(temper_queue* queue, const temper_scalar* alpha,
                                     const temper_view* x, const temper_options* options);

/* y = x. */
TEMPER_API temper_status temper_copy(temper_queue* queue, const temper_view* x,
                                     const temper_view* y, const temper_options* options);

/* y += alpha * x, for each vector of y's batch. */
TEMPER_API temper_status temper_axpy(temper_queue* queue, const temper_scalar* alpha,
                                     const temper_view* x, const temper_view* y,
                                     const temper_options* options);

/* The sum of x * y. Conjugate x for dotc; give an f64 result for dsdot. */
TEMPER_API temper_status temper_dot(temper_queue* queue, const temper_view* x, const temper_view* y,
                                    const temper_view* result, const temper_options* options);

/* addend plus the sum of x * y, summed in f64. */
TEMPER_API temper_status temper_sdsdot(temper_queue* queue, const temper_scalar* addend,
                                       const temper_view* x, const temper_view* y,
                                       const temper_view* result, const temper_options* options);

/* The Euclidean norm. */
TEMPER_API temper_status temper_nrm2(temper_queue* queue, const temper_view* x,
                                     const temper_view* result, const temper_options* options);

/* The sum of the magnitudes of all real and imaginary parts. */
TEMPER_API temper_status temper_asum(temper_queue* queue, const temper_view* x,
                                     const temper_view* result, const temper_options* options);

TEMPER_API temper_status temper_sum(temper_queue* queue, const temper_view* x,
                                    const temper_view* result, const temper_options* options);

/* The index of the first largest magnitude, as an i64 from 0; -1 if x is empty. */
TEMPER_API temper_status temper_iamax(temper_queue* queue, const temper_view* x,
                                      const temper_view* index, const temper_options* options);

/* Of the first smallest magnitude. */
TEMPER_API temper_status temper_iamin(temper_queue* queue, const temper_view* x,
                                      const temper_view* index, const temper_options* options);

/* Of the first largest real part. */
TEMPER_API temper_status temper_imax(temper_queue* queue, const temper_view* x,
                                     const temper_view* index, const temper_options* options);

/* Of the first smallest real part. */
TEMPER_API temper_status temper_imin(temper_queue* queue, const temper_view* x,
                                     const temper_view* index, const temper_options* options);

/* Level 2 */

/* y = alpha * a * x + beta * y, for a general or banded a. */
TEMPER_API temper_status temper_gemv(temper_queue* queue, const temper_scalar* alpha,
                                     const temper_view* a, const temper_view* x,
                                     const temper_scalar* beta, const temper_view* y,
                                     const temper_options* options);

/* The same for a symmetric or Hermitian a, in any storage. */
TEMPER_API temper_status temper_symv(temper_queue* queue, const temper_scalar* alpha,
                                     const temper_view* a, const temper_view* x,
                                     const temper_scalar* beta, const temper_view* y,
                                     const temper_options* options);

/* x = a * x, for a triangular a in any storage. */
TEMPER_API temper_status temper_trmv(temper_queue* queue, const temper_view* a,
                                     const temper_view* x, const temper_options* options);

/* x = inverse(a) * x. */
TEMPER_API temper_status temper_trsv(temper_queue* queue, const temper_view* a,
                                     const temper_view* x, const temper_options* options);

/* a += alpha * x * transposed(y). Conjugate y for gerc. */
TEMPER_API temper_status temper_ger(temper_queue* queue, const temper_scalar* alpha,
                                    const temper_view* x, const temper_view* y,
                                    const temper_view* a, const temper_options* options);

/* a += alpha * x * x', where ' transposes, and conjugates too if a is Hermitian. */
TEMPER_API temper_status temper_syr(temper_queue* queue, const temper_scalar* alpha,
                                    const temper_view* x, const temper_view* a,
                                    const temper_options* options);

/* a += alpha * x * y' + (alpha * x * y')'. */
TEMPER_API temper_status temper_syr2(temper_queue* queue, const temper_scalar* alpha,
                                     const temper_view* x, const temper_view* y,
                                     const temper_view* a, const temper_options* options);

/* Level 3 */

/* c = alpha * a * b + beta * c, for each matrix of c. An input without a batch serves them all. */
TEMPER_API temper_status temper_gemm(temper_queue* queue, const temper_scalar* alpha,
                                     const temper_view* a, const temper_view* b,
                                     const temper_scalar* beta, const temper_view* c,
                                     const temper_options* options);

/* The same for only the triangle that the view c keeps. */
TEMPER_API temper_status temper_gemmt(temper_queue* queue, const temper_scalar* alpha,
                                      const temper_view* a, const temper_view* b,
                                      const temper_scalar* beta, const temper_view* c,
                                      const temper_options* options);

/* The same where a or b is symmetric or Hermitian. */
TEMPER_API temper_status temper_symm(temper_queue* queue, const temper_scalar* alpha,
                                     const temper_view* a, const temper_view* b,
                                     const temper_scalar* beta, const temper_view* c,
                                     const temper_options* options);

/* c = alpha * a * a' + beta * c, where ' conjugates too if c is Hermitian. */
TEMPER_API temper_status temper_syrk(temper_queue* queue, const temper_scalar* alpha,
                                     const temper_view* a, const temper_scalar* beta,
                                     const temper_view* c, const temper_options* options);

/* c = alpha * a * b' + (alpha * a * b')' + beta * c. */
TEMPER_API temper_status temper_syr2k(temper_queue* queue, const temper_scalar* alpha,
                                      const temper_view* a, const temper_view* b,
                                      const temper_scalar* beta, const temper_view* c,
                                      const temper_options* options);

/* b = alpha * a * b, for a triangular a. Transpose both to have it on the right. */
TEMPER_API temper_status temper_trmm(temper_queue* queue, const temper_scalar* alpha,
                                     const temper_view* a, const temper_view* b,
                                     const temper_options* options);

/* b = alpha * inverse(a) * b. */
TEMPER_API temper_status temper_trsm(temper_queue* queue, const temper_scalar* alpha,
                                     const temper_view* a, const temper_view* b,
                                     const temper_options* options);

/* Extensions */

/* b = alpha * a. Transpose a to transpose it. */
TEMPER_API temper_status temper_omatcopy(temper_queue* queue, const temper_scalar* alpha,
                                         const temper_view* a, const temper_view* b,
                                         const temper_options* options);

/* z = alpha * x * y + beta * z, element by element. */
TEMPER_API temper_status temper_hadamard(temper_queue* queue, const temper_scalar* alpha,
                                         const temper_view* x, const temper_view* y,
                                         const temper_scalar* beta, const temper_view* z,
                                         const temper_options* options);

TEMPER_API temper_status temper_im2col(temper_queue* queue, const temper_window* window,
                                       const temper_view* image, const temper_view* patches,
                                       const temper_options* options);

/* Adds each element of the patches to the pixel that im2col takes it from. */
TEMPER_API temper_status temper_col2im(temper_queue* queue, const temper_window* window,
                                       const temper_view* patches, const temper_view* image,
                                       const temper_options* options);

/* result = patches * kernels, for the patches of each image of the batch. */
TEMPER_API temper_status temper_convgemm(temper_queue* queue, const temper_window* window,
                                         const temper_view* images, const temper_view* kernels,
                                         const temper_view* result, const temper_options* options);

#ifdef __cplusplus
}
#endif

#endif
