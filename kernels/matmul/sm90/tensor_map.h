// Tensor maps, which tell TMA where a, b and c lie. CUDA makes them on the host. OpenCL
// hides addresses from the host, so there the kernel makes them in scratch memory.

#define TENSOR_MAP_BYTES 128

// TMA is slow to fill lines outside a matrix with zeros, so each input has a second map for the
// tiles at its edge, whose boxes have fewer lines.
enum { A_MAP, A_EDGE_MAP, B_MAP, B_EDGE_MAP, C_MAP, MAP_COUNT };

FUNCTION bool is_used(const Sizes sizes, uint map) {
  if (map == A_EDGE_MAP) return (uint)sizes.m % TILE_M != 0;
  if (map == B_EDGE_MAP) return (uint)sizes.n % (64 * CONSUMERS) != 0;
  return map < C_MAP + C_BY_TMA;
}

#if MAPS_FROM_HOST

typedef struct __align__(64) {
  uchar bytes[MAP_COUNT * TENSOR_MAP_BYTES];
}
HostMaps;

#define MAP_PARAMETER , const __grid_constant__ HostMaps host_maps

FUNCTION void prefetch_tensor_map(const void* map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(map) : "memory");
}

#else

#define MAP_PARAMETER

// Before a work-item's first use of a map.
FUNCTION void acquire_tensor_map(GLOBAL const void* map) {
  asm volatile(SM90A "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map) : "memory");
}

// A whole warp calls this. All groups write the same bytes to `map`; `descriptor` is the warp's own
// shared memory.
FUNCTION void make_tensor_map(GLOBAL void* map, uint descriptor, GLOBAL const void* base,
                              const Tensor tensor, uint box_lines, int which) {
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
    if (which == A_MAP) SET_32("elemtype", "%1", "n"(A_ELEMENT));
    if (which == B_MAP) SET_32("elemtype", "%1", "n"(B_ELEMENT));
    if (which == C_MAP) SET_32("elemtype", "%1", "n"(C_ELEMENT));
    SET_32("interleave_layout", "%1", "n"(0));
    if (!DECODES || which != B_MAP) SET_32("swizzle_mode", "%1", "n"(3));  // 128 bytes.
    SET_32("fill_mode", "%1", "n"(0));
  }
  warp_barrier();
  asm volatile(SM90A
               "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync."
               "aligned [%0], [%1], 128;" ::"l"(map),
               "r"(descriptor)
               : "memory");
}

// Each of the first warps makes the map of its own number.
FUNCTION void make_own_map(const Sizes sizes, const Operands operands, GLOBAL uchar* scratch,
                           uint descriptors, uint warp) {
  GLOBAL uchar* const map = scratch + sizes.maps_at + warp * TENSOR_MAP_BYTES;
  const uint descriptor = descriptors + warp * TENSOR_MAP_BYTES;
  GLOBAL const uchar* const a =
      A_PACKED ? scratch + sizes.packed_a_at : (GLOBAL const uchar*)operands.a;
  GLOBAL const uchar* const b =
      B_PACKED ? scratch + sizes.packed_b_at : (GLOBAL const uchar*)operands.b;
  if (warp < B_MAP) {
    make_tensor_map(map, descriptor, a, sizes.a_tensor,
                    warp == A_MAP ? sizes.a_tensor.box_lines : sizes.a_edge_lines, A_MAP);
  } else if (warp < C_MAP) {
    make_tensor_map(map, descriptor, b, sizes.b_tensor,
                    warp == B_MAP ? sizes.b_tensor.box_lines : sizes.b_edge_lines, B_MAP);
  } else {
    make_tensor_map(map, descriptor, operands.c, sizes.c_tensor, sizes.c_tensor.box_lines, C_MAP);
  }
}

#endif
