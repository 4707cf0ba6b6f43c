// Copies from global to local memory that bypass the registers (cp.async). Copies are closed into
// batches, which complete in order.

#if ASYNC_COPY && PTX_ARCHITECTURE >= 80

// Writes zeros, and reads nothing, unless `inside`.
FUNCTION void copy_async(LOCAL Input* to, GLOBAL const Input* from, int bytes, bool inside) {
  const uint address = shared_address(to);
  const int read = inside ? bytes : 0;
  if (bytes == 16) {
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(address), "l"(from),
                 "r"(read));
  } else if (bytes == 8) {
    asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], 8, %2;" ::"r"(address), "l"(from),
                 "r"(read));
  } else {
    asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], 4, %2;" ::"r"(address), "l"(from),
                 "r"(read));
  }
}

FUNCTION void close_copy_batch(void) { asm volatile("cp.async.commit_group;" ::: "memory"); }

// Waits for all but the newest STAGES - 2 batches.
FUNCTION void await_oldest_copies(void) {
  asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
}

#else

// The emulation copies at once.
FUNCTION void copy_async(LOCAL Input* to, GLOBAL const Input* from, int bytes, bool inside) {
  store_local(to, inside ? load_global(from, bytes) : zero_chunk(), bytes);
}
FUNCTION void close_copy_batch(void) {}
FUNCTION void await_oldest_copies(void) {}

#endif
