// Places the work-items of an atom in which each multiplies on its own.

FUNCTION ThreadPosition thread_position_of_item(void) {
  const uint index = subtile_group_index() % SLICE_SIZE;
  ThreadPosition thread_position;
  thread_position.slice = SLICES > 1 ? subtile_group_index() / SLICE_SIZE : 0;
#if THREADS_M > 1 && THREADS_N > 1
  // Four neighbours form a square. NVIDIA's local memory serves wide loads twice as fast when
  // neighbours share addresses like this.
  thread_position.m = index / 4 % (THREADS_M / 2) * 2 + index % 2;
  thread_position.n = index / 4 / (THREADS_M / 2) * 2 + index / 2 % 2;
#else
  thread_position.m = index % THREADS_M;
  thread_position.n = index / THREADS_M;
#endif
  return thread_position;
}
