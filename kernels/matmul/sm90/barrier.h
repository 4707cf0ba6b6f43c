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

FUNCTION void cluster_barrier(void) {
#if CLUSTER_SIZE > 1
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
#else
  group_barrier();
#endif
}

FUNCTION void warp_barrier(void) { asm volatile("bar.warp.sync 0xffffffff;" ::: "memory"); }

// Lets TMA see this work-item's writes to shared memory.
FUNCTION void publish_to_tma(void) { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
