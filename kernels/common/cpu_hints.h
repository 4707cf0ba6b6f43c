// Hints to the core and the compiler that OpenCL C cannot express. Results never depend on them.

#define CACHE_LINE 64
// How much to ask for in advance, in each of so many streams. The core's own guesses end at each
// page.
#define AHEAD_BYTES(streams) ((streams) == 1 ? 2048 : 512)
#define AHEAD(streams) (AHEAD_BYTES(streams) / (int)sizeof(Input))

// A core takes long runs of groups. In this order, any run of a triangle's parts is equal work.
FUNCTION uint from_both_ends(uint turn, uint parts) {
  return turn % 2 == 0 ? turn / 2 : parts - 1 - turn / 2;
}

#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))

// Never faults, at any address. PoCL ignores OpenCL's own prefetch().
FUNCTION void fetch_early(GLOBAL const void* address) {
  __builtin_prefetch((const void*)(size_t)address, 0, 2);
}

// The same, into the nearest cache.
FUNCTION void fetch_soon(GLOBAL const void* address) {
  __builtin_prefetch((const void*)(size_t)address, 0, 3);
}

// hold_back_loads keeps later loads from being moved before it, where they would spill the sums.
// KEEP_IN_ONE_REGISTER hides how a value came about, so that an unrolled loop does not get a
// counter for each use of it.
#if ASSEMBLY_CRASHES_COMPILER
FUNCTION void hold_back_loads(void) { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
#define KEEP_IN_ONE_REGISTER(value) (void)0
#else
FUNCTION void hold_back_loads(void) { __asm__ volatile("" ::: "memory"); }
#define KEEP_IN_ONE_REGISTER(value) __asm__("" : "+r"(value))
#endif

#else

FUNCTION void fetch_early(GLOBAL const void* address) {}
FUNCTION void fetch_soon(GLOBAL const void* address) {}
FUNCTION void hold_back_loads(void) {}
#define KEEP_IN_ONE_REGISTER(value) (void)0

#endif
