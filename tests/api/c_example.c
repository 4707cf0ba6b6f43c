/* The C headers as a C program uses them. */
#include <temper/expression.h>
#include <temper/lapack.h>
#include <temper/temper.h>

/* Sets c to the square of a. Both are 2x2, by columns. */
temper_status square_in_c(const float* a, float* c) {
  temper_queue* queue = NULL;
  temper_buffer* buffer = NULL;
  temper_status status = temper_queue_create(NULL, &queue);
  if (!status) status = temper_buffer_create(queue, 8 * sizeof(float), &buffer);
  if (!status) status = temper_buffer_write(queue, buffer, 0, 4 * sizeof(float), a);

  const temper_scalar one = {.struct_size = sizeof(temper_scalar), .real = 1};
  const temper_scalar zero = {.struct_size = sizeof(temper_scalar)};
  const temper_view input = {.struct_size = sizeof(temper_view),
                             .memory = buffer,
                             .type = TEMPER_F32,
                             .rows = 2,
                             .cols = 2,
                             .row_stride = 1,
                             .col_stride = 2};
  temper_view output = input;
  output.offset = 4;
  if (!status) status = temper_gemm(queue, &one, &input, &input, &zero, &output, NULL);
  if (!status) status = temper_buffer_read(queue, buffer, 4 * sizeof(float), 4 * sizeof(float), c);

  temper_buffer_release(buffer);
  temper_queue_release(queue);
  return status;
}

/* Raises each of n floats to at least `low`, by an expression. */
temper_status clip_in_c(temper_queue* queue, temper_buffer* x, int64_t n, double low) {
  const temper_node nodes[] = {{.operation = TEMPER_OP_INPUT},
                               {.operation = TEMPER_OP_SCALAR, .type = TEMPER_F64},
                               {.operation = TEMPER_OP_MAXIMUM, .arguments = {0, 1}}};
  const int32_t result = 2;
  const double scalars[] = {low, 0};
  temper_array array = {.struct_size = sizeof array,
                        .memory = x,
                        .type = TEMPER_F32,
                        .rank = 1,
                        .sizes = {n},
                        .strides = {1}};
  const temper_expression expression = {.struct_size = sizeof expression,
                                        .nodes = nodes,
                                        .node_count = 3,
                                        .inputs = &array,
                                        .input_count = 1,
                                        .scalars = scalars,
                                        .scalar_count = 1,
                                        .results = &result,
                                        .outputs = &array,
                                        .output_count = 1};
  return temper_evaluate(queue, &expression, NULL);
}
