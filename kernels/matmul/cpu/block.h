// A block of an input in global memory.

// Which of an input's strides is 1; as Adjacent on the host.
#define ACROSS_K 0
#define ALONG_K 1
#define NEITHER 2

// Rows of a or columns of b, here both called lines, over some values of k.
typedef struct {
  GLOBAL const Input* first;
  GLOBAL const Input* next;  // Where the block after this one starts; only ever fetched early.
  long line_stride, k_stride;
  int lines, depth;
} Block;

FUNCTION Block block_of(int adjacent, GLOBAL const Input* matrix, long line_stride, long k_stride,
                        long first_line, int lines, long first_k, int depth) {
  GLOBAL const Input* first = matrix + (first_line * line_stride + first_k * k_stride);
  const Block block = {first,
                       first + depth * k_stride,
                       adjacent == ACROSS_K ? 1 : line_stride,
                       adjacent == ALONG_K ? 1 : k_stride,
                       lines,
                       depth};
  return block;
}

FUNCTION GLOBAL const Input* element_of(const Block block, long line, long k) {
  return block.first + (line * block.line_stride + k * block.k_stride);
}
