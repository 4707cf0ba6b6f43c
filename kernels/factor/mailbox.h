// How the groups of one panel, which all run at once, tell each other their part of a column.
//
// Scratch memory starts as zeros, and has room for `count` values twice. Each word travels with the
// number of its round, so no fence need order the two. A group posts for the round after next only
// when it has heard from all in the next, and they post for that only when they have read this one.

#include "common/chunk.h"

#define WORDS ((int)sizeof(Value) / 4)
#define BURST (12 / WORDS)  // The values that an item waits for at once.

FUNCTION volatile GLOBAL ulong* mailbox_of(GLOBAL Value* scratch, uint round, int count) {
  return (volatile GLOBAL ulong*)scratch + round % 2 * count * WORDS;
}

FUNCTION void post(GLOBAL Value* scratch, uint round, int count, int index, Value value) {
  volatile GLOBAL ulong* mailbox = mailbox_of(scratch, round, count);
  const Chunk chunk = with_whole_value(zero_chunk(), 0, value);
#pragma unroll
  for (int w = 0; w < WORDS; ++w) {
    mailbox[w * count + index] = (ulong)(round + 1) << 32 | word_in(chunk, w);
  }
}

// Every item calls it, after its posts.
FUNCTION void receive_all(GLOBAL Value* scratch, uint round, int count, LOCAL Value* to) {
  volatile GLOBAL ulong* mailbox = mailbox_of(scratch, round, count);
  group_barrier();  // Where items run one after another, none may wait before all have posted.
#pragma unroll 1
  for (int first = item_index(); first < count; first += BURST * GROUP_SIZE) {
    ulong words[BURST][WORDS];
    for (bool is_whole = false; !is_whole;) {
#pragma unroll
      for (int i = 0; i < BURST; ++i) {
        const int index = first + i * GROUP_SIZE;
#pragma unroll
        for (int w = 0; w < WORDS; ++w) {
          words[i][w] = index < count ? mailbox[w * count + index] : (ulong)(round + 1) << 32;
        }
      }
      is_whole = true;
#pragma unroll
      for (int i = 0; i < BURST * WORDS; ++i) {
        is_whole &= (uint)(words[i / WORDS][i % WORDS] >> 32) == round + 1;
      }
    }
#pragma unroll
    for (int i = 0; i < BURST; ++i) {
      Chunk chunk = zero_chunk();
#pragma unroll
      for (int w = 0; w < WORDS; ++w) chunk = with_word(chunk, w, words[i][w]);
      if (first + i * GROUP_SIZE < count) to[first + i * GROUP_SIZE] = whole_value_in(chunk, 0);
    }
  }
  group_barrier();
}
