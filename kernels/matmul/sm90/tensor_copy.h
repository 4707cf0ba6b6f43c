// The Tensor Memory Accelerator (TMA). It moves boxes of 128-byte lines between a batch of matrices
// and shared memory, where it swizzles them. Outside the matrices it reads zeros and writes
// nothing.

#define LINE_BYTES 128

// Where a byte of a line lies within its box.
FUNCTION uint swizzled(uint line, uint byte) { return line * LINE_BYTES + (byte ^ line % 8 * 16); }

// How long L2 is to keep what is loaded: an input that is read once should not displace the other.
// To ask for evict_normal, and not for no change, would slow all loads by a quarter.
FUNCTION ulong cache_policy(bool is_read_once) {
  ulong first, unchanged;
  asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(first));
  asm("createpolicy.fractional.L2::evict_unchanged.b64 %0, 1.0;" : "=l"(unchanged));
  return is_read_once ? first : unchanged;
}

// The bytes count at `barrier`. With `to_cluster`, every group of the cluster gets them.
FUNCTION void load_box(uint to, GLOBAL const void* map, int position, int line, int matrix,
                       ulong policy, uint barrier, bool to_cluster) {
#if CLUSTER_SIZE > 1
  if (to_cluster) {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
        ".multicast::cluster.L2::cache_hint [%0], [%1, {%2, %3, %4}], [%5], %6, %7;" ::"r"(to),
        "l"(map), "r"(position), "r"(line), "r"(matrix), "r"(barrier),
        "h"((ushort)((1 << CLUSTER_SIZE) - 1)), "l"(policy)
        : "memory");
    return;
  }
#endif
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint"
      " [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
      "l"(map), "r"(position), "r"(line), "r"(matrix), "r"(barrier), "l"(policy)
      : "memory");
}

// Brings a box that will be read once into L2.
FUNCTION void prefetch_box(GLOBAL const void* map, int position, int line, int matrix) {
  asm volatile(
      "cp.async.bulk.prefetch.tensor.3d.L2.global.L2::cache_hint [%0, {%1, %2, %3}], %4;" ::"l"(
          map),
      "r"(position), "r"(line), "r"(matrix), "l"(cache_policy(true))
      : "memory");
}

FUNCTION void store_box(GLOBAL const void* map, int position, int line, int matrix, uint from) {
  asm volatile(
      "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];" ::"l"(map),
      "r"(position), "r"(line), "r"(matrix), "r"(from)
      : "memory");
}

FUNCTION void close_store_batch(void) { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }

// Waits until the oldest set of store buffers has been read.
FUNCTION void await_older_stores(void) {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(LARGER(STORE_SETS - 1, 0)) : "memory");
}

// Shared memory must outlive its stores. Their writes end with the kernel.
FUNCTION void await_all_stores(void) {
  asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
}
