// A consumer warpgroup's work on one stage: `a_boxes` are shared by all, `b_box` is its own.
//
// start_step may leave its products under way, and says so by OVERLAPS_STEPS.

#if !B_IN_REGISTERS

#define OVERLAPS_STEPS 1

FUNCTION void start_step(uint a_boxes, uint b_box, Value sums[SUM_COUNT]) {
  open_products();
#pragma unroll
  for (int beat = 0; beat < BEATS; ++beat) {
    start_product(descriptor_of(b_box, !B_ALONG_ROWS, beat),
                  descriptor_of(a_boxes, !A_ALONG_ROWS, beat), sums);
  }
  close_products();
}

#else

// b goes through registers, where an f32 operand can be transposed or split. The registers must
// rest until the products end, so here only the other warpgroups overlap with this one.
#define OVERLAPS_STEPS 0

// One of the four values that a work-item holds for a beat.
FUNCTION float load_b(uint b_box, int beat, int which) {
  const uint lane = item_index() % 32;
  const uint row = item_index() % 128 / 32 * 16 + lane / 4 + which % 2 * 8;
  const uint k = lane % 4 + which / 2 * 4;
  // Along the rows, b comes as two half boxes of 32 rows, with a line for each k.
  const uint offset =
      B_ALONG_ROWS ? row / 32 * (BOX_BYTES / 2) + swizzled(k, row % 32 * 4) + beat * 8 * LINE_BYTES
                   : swizzled(row, (8 * beat + k) * 4);
  float value;
  asm volatile("ld.shared.f32 %0, [%1];" : "=f"(value) : "r"(b_box + offset));
  return value;
}

#if SPLIT_PRODUCT

// Each value is high + low, two tf32 numbers, and a product is three: the fourth is too small to
// matter. a comes already split, with its low boxes after its high ones.
FUNCTION void start_step(uint a_boxes, uint b_box, Value sums[SUM_COUNT]) {
  uint high[BEATS][4], low[BEATS][4];
#pragma unroll
  for (int i = 0; i < 4 * BEATS; ++i) {
    split_to_tf32(load_b(b_box, i / 4, i % 4), &high[i / 4][i % 4], &low[i / 4][i % 4]);
  }

  // Matrix units round toward zero. So they sum one step only, its small terms first, and the
  // steps are added up outside them.
  Value step[SUM_COUNT];
  open_products();
#pragma unroll
  for (int beat = 0; beat < BEATS; ++beat) {
    start_product_from_registers(low[beat], descriptor_of(a_boxes, true, beat), beat > 0, step);
    start_product_from_registers(
        high[beat], descriptor_of(a_boxes + TILE_M * LINE_BYTES, true, beat), true, step);
  }
#pragma unroll
  for (int beat = 0; beat < BEATS; ++beat) {
    start_product_from_registers(high[beat], descriptor_of(a_boxes, true, beat), true, step);
  }
  close_products();
  await_all_products();
  pin_sums(step);
#pragma unroll
  for (int i = 0; i < SUM_COUNT; ++i) sums[i] += step[i];
}

#else

FUNCTION void start_step(uint a_boxes, uint b_box, Value sums[SUM_COUNT]) {
  uint b[BEATS][4];  // Already rounded to tf32 by the copy engine.
#pragma unroll
  for (int i = 0; i < 4 * BEATS; ++i) b[i / 4][i % 4] = bits_of_float(load_b(b_box, i / 4, i % 4));
  open_products();
#pragma unroll
  for (int beat = 0; beat < BEATS; ++beat) {
    start_product_from_registers(b[beat], descriptor_of(a_boxes, true, beat), true, sums);
  }
  close_products();
  await_all_products();
}

#endif
#endif
