// Copies from global to local memory that bypass the registers (cp.async). Copies are closed into
// batches, which complete in order.

#if ASYNC_COPY && PTX_ARCHITECTURE >= 80

// Does nothing unless `wanted`. Writes zeros, and reads nothing, unless `inside`.
FUNCTION void copy_async(LOCAL Input* to, GLOBAL const Input* from, int bytes, bool wanted,
                         bool inside) {
  // Predicated, since a branch would keep the compiler from mixing copies with arithmetic.
#define COPY(cache, size)                                                                       \
  asm volatile("{ .reg .pred wanted; setp.ne.u32 wanted, %3, 0; @wanted cp.async." cache        \
               ".shared.global.L2::128B [%0], [%1], " size ", %2; }" ::"r"(shared_address(to)), \
               "l"(from), "r"(inside ? bytes : 0), "r"((uint)wanted))
  if (bytes == 16) COPY("cg", "16");
  if (bytes == 8) COPY("ca", "8");
  if (bytes == 4) COPY("ca", "4");
}

FUNCTION void close_copy_batch(void) { asm volatile("cp.async.commit_group;" ::: "memory"); }

// Waits for all but the newest STAGES - 2 batches.
FUNCTION void await_oldest_copies(void) {
  asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
}

FUNCTION void await_all_copies(void) { asm volatile("cp.async.wait_all;" ::: "memory"); }

#else

// The emulation copies at once.
FUNCTION void copy_async(LOCAL Input* to, GLOBAL const Input* from, int bytes, bool wanted,
                         bool inside) {
  if (wanted) store_local(to, inside ? load_global(from, bytes) : zero_chunk(), bytes);
}
FUNCTION void close_copy_batch(void) {}
FUNCTION void await_oldest_copies(void) {}
FUNCTION void await_all_copies(void) {}

#endif
