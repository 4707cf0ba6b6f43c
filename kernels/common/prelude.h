// What every kernel starts with: its types, and the arguments that its launch names.
//
// `sizes.NAME` is each of the launch's sizes, and the layout of each of its buffers, whose strides
// count elements. OPERANDS_AT(matrix) gives the Operands of one matrix of the batch: a pointer for
// each array, and a Value for each scalar. See src/launch/arguments.hpp.
//
// Kernels fill a struct or an array member by member where all its values are constants. Mesa keeps
// one that is copied from constant data in memory.

#include "common/types.h"
#include "common/arithmetic.h"

// For constants.
#define SMALLER(x, y) ((x) < (y) ? (x) : (y))
#define LARGER(x, y) ((x) > (y) ? (x) : (y))

// Holds any extent, and any distance within one matrix.
#if WIDE_INDEX
typedef long Index;
#else
typedef int Index;
#endif

// Each has 16 bytes, whatever its type.
typedef struct {
  Value value;
#if VALUE_TYPE != C64
  Value unused[16 / sizeof(Value) - 1];
#endif
} ScalarArgument;

#include "generated/arguments.h"

// A long launch may be cut into parts; see src/families/hardware/watchdog.hpp.
#if RUNS_IN_PARTS
#define group_index() (launched_group_index() + (uint)sizes.first_group)
#else
#define group_index() launched_group_index()
#endif

// Each `access` is a constant. As Access on the host.
#define STRIDED 0
#define ADJACENT 1  // A CPU's compiler joins such accesses, at any alignment.
#define CHUNKED 2   // One aligned access.
#define REPEATED 3  // The stride is 0.

FUNCTION long stride_for(int access, long stride) {
  return access == STRIDED ? stride : access != REPEATED;
}

// C_TRIANGLE says which part of the result, c, is written.
#define WHOLE 0
#define LOWER 1
#define UPPER 2

// For a block of c whose first row minus its first column is `below`.
FUNCTION bool writes_any(Index below, Index rows, Index cols) {
  return C_TRIANGLE == WHOLE || (C_TRIANGLE == LOWER ? below > -rows : below < cols);
}

// The diagonal of a Hermitian c is real, whatever its memory holds.
FUNCTION Value as_element(Value x, Index below) {
  return C_HERMITIAN && below == 0 ? real_value(x) : x;
}
