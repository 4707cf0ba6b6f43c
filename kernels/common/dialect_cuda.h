// What kernels spell differently in CUDA. dialect_opencl.h defines the same names.

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
// OpenCL's long has 64 bits, but NVRTC's has 32 on Windows. src/device/kernel_source.cpp widens
// the literals to match.
typedef unsigned long long ulong;
#define long long long

#if CLUSTER_SIZE > 1
#define CLUSTER __cluster_dims__(CLUSTER_SIZE, 1, 1)
#else
#define CLUSTER
#endif

#define KERNEL extern "C" __global__ CLUSTER __launch_bounds__(GROUP_SIZE, RESIDENT_GROUPS) void
#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define DECLARE_LOCAL_MEMORY(name) extern __shared__ uint4 name[]

FUNCTION uint item_index() { return threadIdx.x; }
FUNCTION uint launched_group_index() { return blockIdx.x; }
FUNCTION void group_barrier() { __syncthreads(); }
FUNCTION void global_memory_barrier() { __syncthreads(); }

// Every kernel calls this before it touches global memory. From Hopper on, a kernel is launched
// while the one before it is still ending, which hides most of the gap between them.
FUNCTION void await_earlier_kernels() {
#if PTX_ARCHITECTURE >= 90
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// The next kernel then gets each unit as it falls free, and runs as far as its own wait.
FUNCTION void start_next_kernel_early() {
#if PTX_ARCHITECTURE >= 90
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

FUNCTION uint count_up(uint* counter) { return atomicAdd(counter, 1); }

FUNCTION float float_from_bits(uint bits) { return __uint_as_float(bits); }
FUNCTION uint bits_of_float(float value) { return __float_as_uint(value); }

#define SM90A ""

FUNCTION uint shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }
