// What map.cl and map_cpu.cl compute: each element of c from the elements of a, b and c in its
// place. In a rank update, a repeats along the rows and b down the columns.

// FORMULA is one of these; as Formula on the host.
#define SCALED 0    // c = alpha * a + beta * c.
#define PRODUCT 1   // c = alpha * a * b + beta * c.
#define RANK_TWO 2  // c += alpha * a * b, and the mirror image of that.
#define SWAP 3
#define ROTATION 4
#define MODIFIED_ROTATION 5

#define READS_B (FORMULA == PRODUCT || FORMULA == RANK_TWO)
#define CHANGES_A (FORMULA >= SWAP)

typedef struct {
  MatMulSizes shape;
  Band c;
  long a_conjugated, b_conjugated, always_reads_a;
  long groups_down, groups_across, rounds;
} Sizes;

typedef struct {
  Strip a, b, c;
  Strip mirrored_a, mirrored_b;
} Inputs;

// A rotation takes (a, c) to (alpha * a + beta * c, gamma * a + delta * c).
typedef struct {
  Value alpha, beta, gamma, delta;
} Factors;

FUNCTION bool needs_a(const Sizes sizes, const Product product) {
  return CHANGES_A || sizes.always_reads_a || !is_zero(product.alpha);
}

FUNCTION bool changes_nothing(const Sizes sizes, const Product product) {
#if FORMULA == MODIFIED_ROTATION
  return product.b[0] == -2;
#else
  return !needs_a(sizes, product) && is_one(product.beta);
#endif
}

FUNCTION Factors factors_of(const Product product, long b_stride) {
  Factors factors = {product.alpha, product.beta, negative(conjugate(product.beta)), product.alpha};
#if FORMULA == MODIFIED_ROTATION
  // The flag says which elements of the matrix are given; the others are not read.
  const Value flag = product.b[0];
  factors.alpha = flag == 0 ? 1 : product.b[b_stride];
  factors.gamma = flag > 0 ? -1 : product.b[2 * b_stride];
  factors.beta = flag > 0 ? 1 : product.b[3 * b_stride];
  factors.delta = flag == 0 ? 1 : product.b[4 * b_stride];
#endif
  return factors;
}

FUNCTION Strip new_c(const Sizes sizes, const Factors factors, const Inputs in, bool reads_a,
                     bool reads_c) {
  if (FORMULA == SWAP) return in.a;
  if (CHANGES_A)
    return strip_add(strip_times(factors.gamma, in.a), strip_times(factors.delta, in.c));
  Strip kept = reads_c ? in.c : strip_of(zero());
  if (reads_c && !RANK_UPDATE) kept = strip_times(factors.beta, kept);
  if (!reads_a) return kept;

  const Strip a = strip_conjugate_if(sizes.a_conjugated, in.a);
  Strip term =
      strip_times(factors.alpha, READS_B ? strip_conjugate_if(sizes.b_conjugated, in.b) : a);
  if (READS_B) term = strip_multiply(term, a);
  if (FORMULA == RANK_TWO) {
    const Strip mirror = strip_multiply(
        strip_times(factors.alpha, strip_conjugate_if(sizes.a_conjugated, in.mirrored_a)),
        strip_conjugate_if(sizes.b_conjugated, in.mirrored_b));
    term = strip_add(term, strip_conjugate_if(C_HERMITIAN, mirror));
  }
  return reads_c ? strip_add(term, kept) : term;
}

FUNCTION Strip new_a(const Factors factors, const Inputs in) {
  return FORMULA == SWAP
             ? in.c
             : strip_add(strip_times(factors.alpha, in.a), strip_times(factors.beta, in.c));
}
