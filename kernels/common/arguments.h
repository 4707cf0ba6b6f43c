// The arguments that every kernel takes; mirrors KernelArguments on the host.

typedef union {
  Value value;
  long room[2];
} ScalarArgument;

// Offsets and strides count elements.
typedef struct {
  long a_offset, b_offset, c_offset;
  long alpha_offset, alpha_stride, beta_offset, beta_stride;
  ScalarArgument alpha, beta;
} Call;

// Each kernel defines its own Sizes: a struct of longs, as its plan lists them.
#define KERNEL_PARAMETERS                                                           \
  const Sizes sizes, const Call call, GLOBAL const Input *a, GLOBAL const Input *b, \
      GLOBAL Output *c, GLOBAL const Value *alphas, GLOBAL const Value *betas,      \
      GLOBAL const long *batch_offsets, GLOBAL Value *scratch

// Hands all but the sizes and the scratch memory on to a function.
#define CALL_ARGUMENTS call, a, b, c, alphas, betas, batch_offsets
