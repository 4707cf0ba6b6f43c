// Tensor maps, which tell TMA where a, b and c lie. CUDA makes them on the host. OpenCL
// hides addresses from the host, so there the kernel makes them in scratch memory.

#define TENSOR_MAP_BYTES 128

#if MAPS_FROM_HOST

typedef struct __align__(64) {
  uchar bytes[3 * TENSOR_MAP_BYTES];
}
HostMaps;

#define MAP_PARAMETER , const __grid_constant__ HostMaps host_maps

// Before a work-item's first use of a map.
FUNCTION void acquire_tensor_map(const void* map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(map) : "memory");
}

#else

#define MAP_PARAMETER

FUNCTION void acquire_tensor_map(GLOBAL const void* map) {
  asm volatile(SM90A "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map) : "memory");
}

// A whole warp calls this. All groups write the same bytes to `map`; `descriptor` is the warp's own
// shared memory. `operand` is 0, 1 or 2, for a, b or c.
FUNCTION void make_tensor_map(GLOBAL void* map, uint descriptor, GLOBAL const void* base,
                              const Tensor tensor, int operand) {
  const uint lane = item_index() % 32;
  asm volatile("st.shared.u32 [%0], 0;" ::"r"(descriptor + 4 * lane) : "memory");
  warp_barrier();
#define SET(field, operands, value)                                                            \
  asm volatile(SM90A "tensormap.replace.tile." field " [%0], " operands ";" ::"r"(descriptor), \
               value                                                                           \
               : "memory")
#define SET_32(field, operands, value) SET(field ".shared::cta.b1024.b32", operands, value)
#define SET_64(field, operands, value) SET(field ".shared::cta.b1024.b64", operands, value)
  if (lane == 0) {
    SET_64("global_address", "%1", "l"(base));
    SET_32("rank", "%1", "n"(3 - 1));
    SET_32("box_dim", "0, %1", "r"((uint)tensor.box_length));
    SET_32("box_dim", "1, %1", "r"((uint)tensor.box_lines));
    SET_32("box_dim", "2, %1", "r"(1));
    SET_32("global_dim", "0, %1", "r"((uint)tensor.length));
    SET_32("global_dim", "1, %1", "r"((uint)tensor.lines));
    SET_32("global_dim", "2, %1", "r"((uint)tensor.matrices));
    SET_64("global_stride", "0, %1", "l"(tensor.line_bytes));
    SET_64("global_stride", "1, %1", "l"(tensor.matrix_bytes));
    SET_32("element_stride", "0, %1", "r"(1));
    SET_32("element_stride", "1, %1", "r"(1));
    SET_32("element_stride", "2, %1", "r"(1));
    if (operand == 0) SET_32("elemtype", "%1", "n"(A_ELEMENT));
    if (operand == 1) SET_32("elemtype", "%1", "n"(B_ELEMENT));
    if (operand == 2) SET_32("elemtype", "%1", "n"(C_ELEMENT));
    SET_32("interleave_layout", "%1", "n"(0));
    SET_32("swizzle_mode", "%1", "n"(3));  // 128 bytes.
    SET_32("fill_mode", "%1", "n"(0));
  }
  warp_barrier();
  asm volatile(SM90A
               "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync."
               "aligned [%0], [%1], 128;" ::"l"(map),
               "r"(descriptor)
               : "memory");
}

#endif
