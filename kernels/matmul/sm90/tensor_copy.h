// The Tensor Memory Accelerator (TMA). It moves boxes of 128-byte lines between a batch of matrices
// and shared memory, where it swizzles them. Outside the matrices it reads zeros and writes
// nothing.

#define LINE_BYTES 128

// Where a byte of a line lies within its box.
FUNCTION uint swizzled(uint line, uint byte) { return line * LINE_BYTES + (byte ^ line % 8 * 16); }

// The bytes count at `barrier`. With `to_cluster`, every group of the cluster gets them.
FUNCTION void load_box(uint to, GLOBAL const void* map, int position, int line, int matrix,
                       uint barrier, bool to_cluster) {
#if CLUSTER_SIZE > 1
  if (to_cluster) {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
        ".multicast::cluster [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
        "l"(map), "r"(position), "r"(line), "r"(matrix), "r"(barrier),
        "h"((ushort)((1 << CLUSTER_SIZE) - 1))
        : "memory");
    return;
  }
#endif
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(to),
      "l"(map), "r"(position), "r"(line), "r"(matrix), "r"(barrier)
      : "memory");
}

FUNCTION void store_box(GLOBAL const void* map, int position, int line, int matrix, uint from) {
  asm volatile(
      "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];"
      " cp.async.bulk.commit_group;" ::"l"(map),
      "r"(position), "r"(line), "r"(matrix), "r"(from)
      : "memory");
}

// Waits until only this work-item's latest store may still be reading shared memory.
FUNCTION void await_older_stores(void) {
  asm volatile("cp.async.bulk.wait_group.read 1;" ::: "memory");
}

FUNCTION void await_all_stores(void) { asm volatile("cp.async.bulk.wait_group 0;" ::: "memory"); }
