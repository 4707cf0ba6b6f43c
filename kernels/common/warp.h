// NVIDIA's warps of 32 work-items. In a CPU's emulation, all of a group's warps must keep step.

// The same in every lane, which the compiler must know to keep what follows from it in uniform
// registers.
FUNCTION uint warp_index(void) {
  uint warp = item_index() / 32;
#if PTX_ARCHITECTURE
  asm volatile("shfl.sync.idx.b32 %0, %0, 0, 31, 0xffffffff;" : "+r"(warp));
#endif
  return warp;
}

FUNCTION void warp_barrier(void) {
#if PTX_ARCHITECTURE
  asm volatile("bar.warp.sync 0xffffffff;" ::: "memory");
#else
  group_barrier();
#endif
}
