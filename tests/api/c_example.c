/* The C header as a C program uses it. */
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
