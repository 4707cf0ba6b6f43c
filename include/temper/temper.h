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

#define TEMPER_API __attribute__((visibility("default")))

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
  TEMPER_INTERNAL_ERROR = 8
} temper_status;

/* The message of this thread's latest failure. Valid until its next one. */
TEMPER_API const char* temper_last_error(void);

/* "major.minor.patch". */
TEMPER_API const char* temper_version(void);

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

/* Queues */

typedef struct temper_queue temper_queue;

typedef enum temper_math_mode {
  TEMPER_MATH_OF_QUEUE = 0,
  TEMPER_MATH_DEFAULT = 1, /* f32 products are true f32. */
  TEMPER_MATH_TF32 = 2,    /* Their inputs may be rounded to 11 significant bits. */
  TEMPER_MATH_SPLIT = 3    /* They may be built from several products of lower precision. */
} temper_math_mode;

/* `device` is an id or part of a name. Null or empty means TEMPER_DEVICE, or else the best. */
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

/* Buffers */

typedef struct temper_buffer temper_buffer;

/* Serves every queue on the same device and context, and may outlive them. */
TEMPER_API temper_status temper_buffer_create(const temper_queue* queue, int64_t bytes,
                                              temper_buffer** buffer);
TEMPER_API void temper_buffer_release(temper_buffer* buffer);

/* The cl_mem or the CUDA device pointer. */
TEMPER_API temper_status temper_buffer_native(const temper_buffer* buffer, void** native);

/* These two run in order with the queue's work, and return when the copy is done. */
TEMPER_API temper_status temper_buffer_write(temper_queue* queue, temper_buffer* buffer,
                                             int64_t byte_offset, int64_t bytes, const void* from);
TEMPER_API temper_status temper_buffer_read(temper_queue* queue, const temper_buffer* buffer,
                                            int64_t byte_offset, int64_t bytes, void* to);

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
  TEMPER_I32 = 8
} temper_type;

typedef enum temper_memory_kind {
  TEMPER_MEMORY_BUFFER = 0, /* A temper_buffer*. */
  TEMPER_MEMORY_OPENCL = 1, /* A cl_mem. */
  TEMPER_MEMORY_CUDA = 2    /* A device pointer. */
} temper_memory_kind;

typedef enum temper_batch_kind {
  TEMPER_BATCH_NONE = 0,    /* One matrix. */
  TEMPER_BATCH_STRIDED = 1, /* Matrix p starts at offset + p * batch_stride. */
  TEMPER_BATCH_OFFSETS = 2  /* Matrix p starts at offset + batch_offsets[p]. */
} temper_batch_kind;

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
} temper_view;

/* Alpha or beta: real + i * imag, unless one of the pointers is set. */
typedef struct temper_scalar {
  size_t struct_size;
  double real;
  double imag;
  /* A 1x1 view, or a strided batch of them, read when the call runs. It has the output's type, or
   * f32 for a 16-bit output. */
  const temper_view* on_device;
  /* In host memory: a pair of real and imaginary parts for each matrix of the batch. */
  const double* per_matrix;
  int64_t per_matrix_count;
} temper_scalar;

typedef struct temper_options {
  size_t struct_size;
  const temper_event* const* wait_for; /* The work starts after these. */
  size_t wait_count;
  temper_event** completion; /* Receives an event that covers all the work, to be released. */
  int64_t math_mode;         /* A temper_math_mode. */
} temper_options;

/* Routines. Each enqueues its work and returns. `options` may be null. */

/* c = alpha * a * b + beta * c, for each matrix of c. An input without a batch serves them all. */
TEMPER_API temper_status temper_gemm(temper_queue* queue, const temper_scalar* alpha,
                                     const temper_view* a, const temper_view* b,
                                     const temper_scalar* beta, const temper_view* c,
                                     const temper_options* options);

#ifdef __cplusplus
}
#endif

#endif
