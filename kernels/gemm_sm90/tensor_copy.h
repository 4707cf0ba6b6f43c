// The tensor copy engine (TMA). It moves boxes of 128-byte lines between a batch of matrices and
// shared memory, where it swizzles them. Outside the matrices it reads zeros and writes nothing.

#define TENSOR_MAP_BYTES 128
#define LINE_BYTES 128

// A batch of matrices, as contiguous lines.
typedef struct {
  long length, lines, matrices;
  long line_bytes, matrix_bytes;
} Tensor;

// PTX's codes. Elements are copied as plain bits, except that f32 is rounded to tf32 on the way in.
#define INPUT_ELEMENT (INPUT_TYPE == F32 ? 11 : INPUT_TYPE == I8 ? 0 : 1)
#define OUTPUT_ELEMENT 1

// A whole warp calls this. Maps are made on the device because OpenCL hides addresses from the
// host. All groups write the same bytes to `map`; `draft` is the warp's own shared memory.
FUNCTION void make_tensor_map(GLOBAL void* map, uint draft, GLOBAL const void* base,
                              const Tensor tensor, bool is_input, uint box_lines) {
  const uint lane = item_index() % 32;
  asm volatile("st.shared.u32 [%0], 0;" ::"r"(draft + 4 * lane) : "memory");
  warp_barrier();
#define SET(field, operands, ...)                                                         \
  asm volatile(SM90A "tensormap.replace.tile." field " [%0], " operands ";" ::"r"(draft), \
               __VA_ARGS__                                                                \
               : "memory")
#define SET_32(field, operands, ...) SET(field ".shared::cta.b1024.b32", operands, __VA_ARGS__)
#define SET_64(field, operands, ...) SET(field ".shared::cta.b1024.b64", operands, __VA_ARGS__)
  if (lane == 0) {
    SET_64("global_address", "%1", "l"(base));
    SET_32("rank", "%1", "n"(3 - 1));
    SET_32("box_dim", "0, %1", "r"(LINE_BYTES / (uint)(is_input ? sizeof(Input) : sizeof(Output))));
    SET_32("box_dim", "1, %1", "r"(box_lines));
    SET_32("box_dim", "2, %1", "r"(1));
    SET_32("global_dim", "0, %1", "r"((uint)tensor.length));
    SET_32("global_dim", "1, %1", "r"((uint)tensor.lines));
    SET_32("global_dim", "2, %1", "r"((uint)tensor.matrices));
    SET_64("global_stride", "0, %1", "l"(tensor.line_bytes));
    SET_64("global_stride", "1, %1", "l"(tensor.matrix_bytes));
    SET_32("element_stride", "0, %1", "r"(1));
    SET_32("element_stride", "1, %1", "r"(1));
    SET_32("element_stride", "2, %1", "r"(1));
    if (is_input) {
      SET_32("elemtype", "%1", "n"(INPUT_ELEMENT));
    } else {
      SET_32("elemtype", "%1", "n"(OUTPUT_ELEMENT));
    }
    SET_32("interleave_layout", "%1", "n"(0));
    SET_32("swizzle_mode", "%1", "n"(3));  // 128 bytes.
    SET_32("fill_mode", "%1", "n"(0));
  }
  warp_barrier();
  asm volatile(SM90A
               "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync."
               "aligned [%0], [%1], 128;" ::"l"(map),
               "r"(draft)
               : "memory");
}

// Before a work-item's first use of a map.
FUNCTION void acquire_tensor_map(GLOBAL const void* map) {
  asm volatile(SM90A "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map) : "memory");
}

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
