/* A program that knows only CLBlast. */
#include <clblast_c.h>
#include <stdio.h>

int main(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  float numbers[8] = {1, 2, 3, 4};
  cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL);

  /* Squares the matrix, and then multiplies the two complex numbers in its rows by i. */
  const cl_float2 i = {{0, 1}};
  if (CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, 2, 2, 2, 1,
                   memory, 0, 2, memory, 0, 2, 0, memory, 4, 2, &queue, NULL) != CLBlastSuccess ||
      CLBlastCscal(2, i, memory, 2, 1, &queue, NULL) != CLBlastSuccess) {
    return 1;
  }
  clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL);
  printf("%g %g ", numbers[4], numbers[5]);
  printf("%g %g\n", numbers[6], numbers[7]);  // Prints -10 7 -22 15
  return 0;
}
