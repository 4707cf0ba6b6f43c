// How kernels find their operands and scalars; mirrors families/matmul_launch.hpp.

// Holds any extent, and any distance within one matrix.
#if WIDE_INDEX
typedef long Index;
#else
typedef int Index;
#endif

typedef struct {
  long row, col, batch;
} Strides;

typedef struct {
  long m, n, k, batch;
  Strides a, b, c;
} MatMulSizes;

// One product of the batch: c = alpha * a * b + beta * c.
typedef struct {
  GLOBAL const Input* a;
  GLOBAL const Input* b;
  GLOBAL Output* c;
  Value alpha, beta;
  Index k;  // 0 when alpha is, so that a and b are not read.
} Product;

// `source` is a ScalarSource of the host.
FUNCTION Value scalar_at(int source, Value argument, GLOBAL const Value* memory, long index) {
  if (source == 0) return argument;
  if (source == 2) return from_real(((GLOBAL const Real*)memory)[index]);
  return source == 3 ? conjugate(memory[index]) : memory[index];
}

FUNCTION Product product_at(long matrix, const MatMulSizes sizes, const Call call,
                            GLOBAL const Input* a, GLOBAL const Input* b, GLOBAL Output* c,
                            GLOBAL const Value* alphas, GLOBAL const Value* betas,
                            GLOBAL const long* batch_offsets) {
  Product product;
#if BATCH_BY_OFFSETS
  product.a = a + (call.a_offset + batch_offsets[3 * matrix]);
  product.b = b + (call.b_offset + batch_offsets[3 * matrix + 1]);
  product.c = c + (call.c_offset + batch_offsets[3 * matrix + 2]);
#else
  product.a = a + (call.a_offset + matrix * sizes.a.batch);
  product.b = b + (call.b_offset + matrix * sizes.b.batch);
  product.c = c + (call.c_offset + matrix * sizes.c.batch);
#endif
  product.alpha = scalar_at(ALPHA_IN_MEMORY, call.alpha.value, alphas,
                            call.alpha_offset + matrix * call.alpha_stride);
  product.beta = scalar_at(BETA_IN_MEMORY, call.beta.value, betas,
                           call.beta_offset + matrix * call.beta_stride);
  if (sizes.k == 0) product.alpha = zero();  // An infinite alpha must not meet the empty sum.
  product.k = is_zero(product.alpha) ? 0 : (Index)sizes.k;
  return product;
}

// alpha * sum + beta * old, for a beta that is not zero.
FUNCTION Value blend(const Product product, Value sum, Value old) {
  // A complex one times infinity would be NaN.
  const Value kept = IS_COMPLEX && is_one(product.beta) ? old : multiply(product.beta, old);
  return multiply_add(product.alpha, sum, kept);
}

// C_TRIANGLE says which part of c is written.
#define WHOLE 0
#define LOWER 1
#define UPPER 2

// For a block of c whose first row minus its first column is `below`.
FUNCTION bool writes_any(Index below, Index rows, Index cols) {
  return C_TRIANGLE == WHOLE || (C_TRIANGLE == LOWER ? below > -rows : below < cols);
}

// The diagonal of a Hermitian c is real, whatever its memory holds.
FUNCTION Value as_element(Value x, Index below) {
  return C_HERMITIAN && below == 0 ? from_real(real_part(x)) : x;
}
