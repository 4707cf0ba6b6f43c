// For Quirks::drops_stores_to_structs. Mesa sees that this is 0 only once it has taken copies of
// structs apart. So a loop that starts here is unrolled after that, when it is safe.

typedef struct {
  int first, second;
} Zeros;

FUNCTION int late_zero(void) {
  Zeros zeros;
  zeros.first = zeros.second = 0;
  const Zeros copy = zeros;
  return copy.first;
}
