/* Squares a matrix through the C interface. */

#include <stdio.h>
#include <stdlib.h>
#include <temper/temper.h>

static void check(temper_status status) {
  if (status == TEMPER_SUCCESS) return;
  fprintf(stderr, "%s\n", temper_last_error());
  exit(1);
}

int main(void) {
  float numbers[4] = {1, 2, 3, 4};
  temper_queue* queue = NULL;
  temper_buffer* buffer = NULL;
  check(temper_queue_create(NULL, &queue));
  check(temper_buffer_create(queue, 2 * sizeof numbers, &buffer));
  check(temper_buffer_write(queue, buffer, 0, sizeof numbers, numbers));

  const temper_scalar one = {.struct_size = sizeof one, .real = 1};
  const temper_scalar zero = {.struct_size = sizeof zero};
  const temper_view a = {.struct_size = sizeof a,
                         .memory = buffer,
                         .type = TEMPER_F32,
                         .rows = 2,
                         .cols = 2,
                         .row_stride = 2,
                         .col_stride = 1};
  temper_view c = a;
  c.offset = 4;
  check(temper_gemm(queue, &one, &a, &a, &zero, &c, NULL));

  check(temper_buffer_read(queue, buffer, sizeof numbers, sizeof numbers, numbers));
  printf("%g %g %g %g\n", numbers[0], numbers[1], numbers[2], numbers[3]);  // Prints 7 10 15 22
  temper_buffer_release(buffer);
  temper_queue_release(queue);
  return 0;
}
