// The search for a column's pivot.

typedef struct {
  Real size;
  int place;  // The row's, after the interchanges so far.
} Candidate;

// For the pivot of column j. As in iamax, a NaN is passed over unless it comes first.
FUNCTION Candidate candidate_of(Value x, int place, int j, int m) {
  Candidate candidate;
  candidate.size = magnitude(x);
  candidate.place = place;
  if (candidate.size != candidate.size)
    candidate.size = place == j ? float_from_bits(0x7f800000) : -1;
  if (place < j || place >= m) candidate.size = -2;
  return candidate;
}

FUNCTION Candidate no_candidate(void) {
  Candidate candidate;
  candidate.size = -3;
  candidate.place = 0;
  return candidate;
}

FUNCTION Candidate better(Candidate x, Candidate y) {
  const bool takes_y = y.size > x.size || (y.size == x.size && y.place < x.place);
  x.size = takes_y ? y.size : x.size;
  x.place = takes_y ? y.place : x.place;
  return x;
}

// A column whose pivot is zero stays as it is.
FUNCTION Value multiplier_of(Value x, Value pivot) {
  return is_zero(pivot) ? x : quotient(x, pivot);
}
