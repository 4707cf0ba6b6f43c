/* Fused expressions, as data. docs/expressions.md is their manual.
 *
 * Shapes, broadcasting and the types of results follow NumPy 2. */
#ifndef TEMPER_EXPRESSION_H
#define TEMPER_EXPRESSION_H

#include <temper/temper.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TEMPER_MAX_RANK 8

/* Element (i, j, ...) is at offset + i * strides[0] + j * strides[1] + ... The first members are as
 * in temper_view. The type may also be TEMPER_BOOL. */
typedef struct temper_array {
  size_t struct_size;
  void* memory;
  int64_t memory_bytes;
  temper_memory_kind memory_kind;
  temper_type type;
  int64_t offset;
  int32_t conjugated; /* Only for an input. */
  int32_t rank;
  int64_t sizes[TEMPER_MAX_RANK];
  int64_t strides[TEMPER_MAX_RANK];
} temper_array;

typedef enum temper_operation {
  TEMPER_OP_INPUT = 0, /* The call's input number arguments[0]. */
  /* Two kinds of number, which take the type of the array beside them. Their `type` says only
   * whether they are truths, integers, reals or complex. */
  TEMPER_OP_SCALAR = 1,   /* The call's scalar number arguments[0]. */
  TEMPER_OP_CONSTANT = 2, /* real + i * imag. It is compiled into the kernel. */
  TEMPER_OP_CAST = 3,     /* To `type`. */

  /* Along the axes in `integers`, or along all if there are none. */
  TEMPER_OP_SUM = 4,
  TEMPER_OP_MEAN = 5,
  TEMPER_OP_MAX = 6,
  TEMPER_OP_MIN = 7,
  TEMPER_OP_ARGMAX = 8,
  TEMPER_OP_ARGMIN = 9,

  TEMPER_OP_MATMUL = 10,
  /* `integers` has the argument's axis for each of the result's, or -1 for a new one. An axis of
   * size 1 may be left out. */
  TEMPER_OP_PERMUTE = 11,
  TEMPER_OP_RESHAPE = 12, /* To the shape in `integers`, where one size may be -1. */
  /* `integers` has an axis, and an index or else a start, a stop and a step, as in Python. The axis
   * stays. */
  TEMPER_OP_SLICE = 13,

  /* Of one argument. */
  TEMPER_OP_NEGATIVE = 14,
  TEMPER_OP_ABS = 15,
  TEMPER_OP_CONJ = 16,
  TEMPER_OP_REAL = 17,
  TEMPER_OP_IMAG = 18,
  TEMPER_OP_FLOOR = 19,
  TEMPER_OP_CEIL = 20,
  TEMPER_OP_EXP = 21,
  TEMPER_OP_EXPM1 = 22,
  TEMPER_OP_LOG = 23,
  TEMPER_OP_LOG1P = 24,
  TEMPER_OP_SQRT = 25,
  TEMPER_OP_RSQRT = 26,
  TEMPER_OP_SIN = 27,
  TEMPER_OP_COS = 28,
  TEMPER_OP_TAN = 29,
  TEMPER_OP_ASIN = 30,
  TEMPER_OP_ACOS = 31,
  TEMPER_OP_ATAN = 32,
  TEMPER_OP_SINH = 33,
  TEMPER_OP_COSH = 34,
  TEMPER_OP_TANH = 35,
  TEMPER_OP_ERF = 36,
  TEMPER_OP_SIGMOID = 37,
  TEMPER_OP_SILU = 38,
  TEMPER_OP_GELU = 39,
  TEMPER_OP_GELU_TANH = 40,
  TEMPER_OP_IS_NAN = 41,
  TEMPER_OP_LOGICAL_NOT = 42,

  /* Of two. */
  TEMPER_OP_ADD = 43,
  TEMPER_OP_SUBTRACT = 44,
  TEMPER_OP_MULTIPLY = 45,
  TEMPER_OP_DIVIDE = 46,
  TEMPER_OP_POW = 47,
  TEMPER_OP_ATAN2 = 48,
  TEMPER_OP_MINIMUM = 49,
  TEMPER_OP_MAXIMUM = 50,
  TEMPER_OP_LESS = 51,
  TEMPER_OP_LESS_EQUAL = 52,
  TEMPER_OP_EQUAL = 53,
  TEMPER_OP_NOT_EQUAL = 54,
  TEMPER_OP_LOGICAL_AND = 55,
  TEMPER_OP_LOGICAL_OR = 56,

  TEMPER_OP_WHERE = 57, /* The second argument where the first is not zero, or else the third. */

  /* The first argument, of fp8 or i8, with the second as its scales. The result can only be
   * permuted, and be a factor of a product. See docs/quantized.md. */
  TEMPER_OP_SCALED = 58
} temper_operation;

typedef struct temper_node {
  temper_operation operation;
  int32_t arguments[3]; /* The places of earlier nodes. */
  temper_type type;
  int16_t keeps_axes; /* A reduction leaves its axes in the result, with a size of 1. */
  int16_t integer_count;
  int64_t integers[TEMPER_MAX_RANK];
  double real;
  double imag;
} temper_node;

/* One evaluation. Nothing that it points to is needed after the call. */
typedef struct temper_expression {
  size_t struct_size;
  const temper_node* nodes;
  size_t node_count;
  const temper_array* inputs;
  size_t input_count;
  const char* const* input_names; /* For messages; may be null. */
  const double* scalars;          /* A pair of real and imaginary parts for each. */
  size_t scalar_count;
  const int32_t* results; /* The node that each output gets. */
  temper_array* outputs;
  size_t output_count;
} temper_expression;

/* Gives each output the type, rank and sizes of its result, and strides by rows. It reads only the
 * inputs' types and sizes. */
TEMPER_API temper_status temper_expression_describe(const temper_expression* expression);

/* Enqueues the work. A result is broadcast to its output's shape, and cast to its type. An output
 * may overlap inputs: all results come of what the inputs held before. */
TEMPER_API temper_status temper_evaluate(temper_queue* queue, const temper_expression* expression,
                                         const temper_options* options);

/* A line for each kernel that temper_evaluate would run. Valid until this thread's next such call.
 */
TEMPER_API temper_status temper_expression_explain(temper_queue* queue,
                                                   const temper_expression* expression,
                                                   const char** text);

#ifdef __cplusplus
}
#endif

#endif
