// A consumer warpgroup's work on one stage: `a_boxes` are shared by all, `b_box` is its own.
//
// start_step may leave its products under way, and says so by OVERLAPS_STEPS.

#if !B_IN_REGISTERS

#define OVERLAPS_STEPS 1

FUNCTION void start_step(uint a_boxes, uint b_box, Value sums[SUM_COUNT]) {
  open_products();
#pragma unroll
  for (int k_step = 0; k_step < K_STEPS; ++k_step) {
    start_product(descriptor_of(b_box, !B_ALONG_ROWS, k_step),
                  descriptor_of(a_boxes, !A_ALONG_ROWS, k_step), true, sums);
  }
  close_products();
}

#else

// b goes through registers, where an f32 operand can be transposed or split. The registers must
// rest until the products end, so here only the other warpgroups overlap with this one.
#define OVERLAPS_STEPS 0

// One of the four values that a work-item holds for a k-step.
FUNCTION float load_b(uint b_box, int k_step, int which) {
  const uint lane = item_index() % 32;
  const uint row = item_index() % 128 / 32 * 16 + lane / 4 + which % 2 * 8;
  const uint k = lane % 4 + which / 2 * 4;
  // Along the rows, b comes as two half boxes of 32 rows, with a line for each k.
  const uint offset = B_ALONG_ROWS ? row / 32 * (BOX_BYTES / 2) + swizzled(k, row % 32 * 4) +
                                         k_step * 8 * LINE_BYTES
                                   : swizzled(row, (8 * k_step + k) * 4);
  float value;
  asm volatile("ld.shared.f32 %0, [%1];" : "=f"(value) : "r"(b_box + offset));
  return value;
}

#if THREE_TF32

// Each value is high + low, two tf32 numbers, and a product is three: the fourth is too small to
// matter. a comes already split, with its low boxes after its high ones.
FUNCTION void start_step(uint a_boxes, uint b_box, Value sums[SUM_COUNT]) {
  uint high[K_STEPS][4], low[K_STEPS][4];
#pragma unroll
  for (int i = 0; i < 4 * K_STEPS; ++i) {
    split_to_tf32(load_b(b_box, i / 4, i % 4), &high[i / 4][i % 4], &low[i / 4][i % 4]);
  }

  // Matrix units round toward zero. So they sum one step only, its small terms first, and the
  // steps are added up outside them.
  Value step[SUM_COUNT];
  open_products();
#pragma unroll
  for (int k_step = 0; k_step < K_STEPS; ++k_step) {
    start_product(low[k_step], descriptor_of(a_boxes, true, k_step), k_step > 0, step);
    start_product(high[k_step], descriptor_of(a_boxes + TILE_M * LINE_BYTES, true, k_step), true,
                  step);
  }
#pragma unroll
  for (int k_step = 0; k_step < K_STEPS; ++k_step) {
    start_product(high[k_step], descriptor_of(a_boxes, true, k_step), true, step);
  }
  close_products();
  await_all_products();
  pin_sums(step);
#pragma unroll
  for (int i = 0; i < SUM_COUNT; ++i) sums[i] += step[i];
}

#else

FUNCTION void start_step(uint a_boxes, uint b_box, Value sums[SUM_COUNT]) {
  uint b[K_STEPS][4];  // Already rounded to tf32 by TMA.
#pragma unroll
  for (int i = 0; i < 4 * K_STEPS; ++i)
    b[i / 4][i % 4] = bits_of_float(load_b(b_box, i / 4, i % 4));
  open_products();
#pragma unroll
  for (int k_step = 0; k_step < K_STEPS; ++k_step) {
    start_product(b[k_step], descriptor_of(a_boxes, true, k_step), true, sums);
  }
  close_products();
  await_all_products();
}

#endif
#endif

FUNCTION void consume(const SharedLayout layout, uint warpgroup, const Depth depth,
                      RingPosition* position, Value sums[SUM_COUNT]) {
#pragma unroll
  for (int i = 0; i < SUM_COUNT; ++i) sums[i] = 0;
  pin_sums(sums);

  uint previous = 0;
#pragma unroll 1
  for (int done = 0; done < depth.count; done += TILE_K) {
    const uint stage = layout.stages + position->stage * STAGE_BYTES;
    await_barrier(layout.filled + 8 * position->stage, position->lap);
    start_step(stage, stage + B_IN_STAGE + warpgroup * BOX_BYTES, sums);
    if (OVERLAPS_STEPS) {
      await_older_products();
      if (done > 0) release_stage(layout, previous);
    } else {
      release_stage(layout, position->stage);
    }
    previous = position->stage;
    advance(position);
  }
  await_all_products();
  pin_sums(sums);
  if (OVERLAPS_STEPS && depth.count > 0) release_stage(layout, previous);
}
