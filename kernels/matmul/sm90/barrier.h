// Barriers in shared memory (mbarrier), and clusters of groups. All addresses are shared ones.

FUNCTION void init_barrier(uint barrier, uint arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

// Waits until the phase of this parity is over.
FUNCTION void await_barrier(uint barrier, uint parity) {
  uint over;
  do {
    asm volatile(
        "{ .reg .pred over; mbarrier.try_wait.parity.shared::cta.b64 over, [%1], %2;"
        " selp.u32 %0, 1, 0, over; }"
        : "=r"(over)
        : "r"(barrier), "r"(parity)
        : "memory");
  } while (!over);
}

// Arrives, and keeps the phase open until copies have delivered this many bytes.
FUNCTION void expect_bytes(uint barrier, uint bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
               : "memory");
}

// Arrives at this barrier in one group of the cluster.
FUNCTION void arrive_in_group(uint barrier, uint rank) {
#if CLUSTER_SIZE > 1
  asm volatile(
      "{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1;"
      " mbarrier.arrive.shared::cluster.b64 _, [remote]; }" ::"r"(barrier),
      "r"(rank)
      : "memory");
#else
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
#endif
}

// Lets the whole cluster see the barriers that were initialised. An ordinary cluster barrier would
// also fence global memory, which is slow.
FUNCTION void publish_barriers(void) {
#if CLUSTER_SIZE > 1
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
#else
  group_barrier();
#endif
}

// True in one lane, always the same. Unlike a test of the lane's number, this lets the compiler
// give TMA its operands straight from uniform registers.
FUNCTION bool is_elected(void) {
  uint elected;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }"
               : "=r"(elected));
  return elected;
}

FUNCTION void warpgroup_barrier(uint warpgroup) {
  // A barrier that is named by a register would reserve all sixteen.
#pragma unroll
  for (uint each = 0; each < CONSUMERS; ++each) {
    if (each == warpgroup) asm volatile("bar.sync %0, 128;" ::"r"(1 + each) : "memory");
  }
}

// Lets TMA see this work-item's writes to shared memory.
FUNCTION void publish_to_tma(void) { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
