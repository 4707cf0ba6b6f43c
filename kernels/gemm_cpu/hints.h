// Hints to the core and the compiler that OpenCL C cannot express. Results never depend on them.

#define CACHE_LINE 64

#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))

// Never faults, at any address. PoCL ignores OpenCL's own prefetch().
FUNCTION void fetch_early(GLOBAL const void* address) {
  __builtin_prefetch((const void*)(size_t)address, 0, 2);
}

// Keeps later loads from being moved before this point, where they would spill the sums.
FUNCTION void hold_back_loads(void) { __asm__ volatile("" ::: "memory"); }

// Hides how a value came about, so that an unrolled loop does not get a counter for each use of it.
#define KEEP_IN_ONE_REGISTER(value) __asm__("" : "+r"(value))

#else

FUNCTION void fetch_early(GLOBAL const void* address) {}
FUNCTION void hold_back_loads(void) {}
#define KEEP_IN_ONE_REGISTER(value) (void)0

#endif
