// What kernels spell differently in OpenCL C. dialect_cuda.h defines the same names.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef __AMDGCN__
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

#if SUB_GROUP_SIZE && REQUIRES_SUB_GROUP_SIZE
#define SUB_GROUP_ATTRIBUTE __attribute__((intel_reqd_sub_group_size(SUB_GROUP_SIZE)))
#else
#define SUB_GROUP_ATTRIBUTE
#endif
#if DOUBLES_REGISTERS
#define REGISTERS_ATTRIBUTE __attribute__((annotate("num-thread-per-eu 4")))
#else
#define REGISTERS_ATTRIBUTE
#endif
#define KERNEL                                                     \
  __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) \
  SUB_GROUP_ATTRIBUTE REGISTERS_ATTRIBUTE void
#if KEEPS_CASTS_IN_MEMORY && !MISCOMPILES_CALLS
#define FUNCTION static inline  // The back end inlines all the same.
#else
#define FUNCTION static inline __attribute__((always_inline))
#endif
#define GLOBAL __global
#define LOCAL __local
#if PTX_ARCHITECTURE
// Asynchronous copies are slow to places that are not aligned as their source is.
#define DECLARE_LOCAL_MEMORY(name) \
  __local uint4 name[LOCAL_BYTES / 16] __attribute__((aligned(128)))
#else
#define DECLARE_LOCAL_MEMORY(name) __local uint4 name[LOCAL_BYTES / 16]
#endif

// A group of one item needs no barriers, which a CPU's compiler is slow to work around.
FUNCTION uint item_index(void) { return GROUP_SIZE > 1 ? get_local_id(0) : 0; }
FUNCTION uint launched_group_index(void) { return get_group_id(0); }
FUNCTION void group_barrier(void) {
#if GROUP_SIZE > 1
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

// A group's barrier that orders its accesses to global memory too.
FUNCTION void global_memory_barrier(void) {
#if GROUP_SIZE > 1
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}

// Every kernel calls this before it touches global memory.
FUNCTION void await_earlier_kernels(void) {}
FUNCTION void start_next_kernel_early(void) {}

// Returns the count before.
FUNCTION uint count_up(GLOBAL uint* counter) { return atomic_inc(counter); }

FUNCTION float float_from_bits(uint bits) { return as_float(bits); }
FUNCTION uint bits_of_float(float value) { return as_uint(value); }

#if PTX_ARCHITECTURE
// NVIDIA's OpenCL compiler cannot target sm_90a. Such instructions pass through it as comments,
// which device/opencl/program.cpp then restores.
#define SM90A "//sm_90a "

FUNCTION uint shared_address(LOCAL const void* pointer) { return (uint)(ulong)pointer; }
#endif
