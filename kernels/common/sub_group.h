// Work-items that exchange values without local memory. SUB_GROUP_SIZE is exact only where the
// driver lets a kernel choose it, so this asks the driver for the rest.

#if SUB_GROUP_SIZE && \
    (defined(cl_intel_subgroups) || defined(cl_khr_subgroups) || defined(__opencl_c_subgroups))
#define HAS_SUB_GROUPS 1
#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

// Every item of the sub-group calls these, and each gets the result.

FUNCTION Value sub_group_sum(Value x) {
#if IS_COMPLEX
  return complex_value(sub_group_reduce_add(x.re), sub_group_reduce_add(x.im));
#else
  return sub_group_reduce_add(x);
#endif
}

FUNCTION Value value_of_lane(Value x, uint lane) {
#if IS_COMPLEX
  return complex_value(sub_group_broadcast(x.re, lane), sub_group_broadcast(x.im, lane));
#else
  return sub_group_broadcast(x, lane);
#endif
}

#else
#define HAS_SUB_GROUPS 0
#endif
