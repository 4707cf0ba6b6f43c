// How the groups of one panel, which all run at once, tell each other their part of a column.
//
// Scratch memory starts as zeros, and has room for `count` values twice. Each word travels with the
// number of its round, so no fence need order the two. A group posts for the round after next only
// when it has heard from all in the next, and they post for that only when they have read this one.

#include "common/chunk.h"
#include "common/unroll.h"

#define WORDS ((int)sizeof(Value) / 4)
#define BURST (12 / WORDS)  // The values that an item waits for at once.
#define EACH_WORD_OF_BURST(f) UNROLL_4(f, 0) UNROLL_4(f, 4) UNROLL_4(f, 8)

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
#define INDEX_OF(i) (first + (i) / WORDS * GROUP_SIZE)
#define LOAD_WORD(i) \
  words[i] =         \
      INDEX_OF(i) < count ? mailbox[(i) % WORDS * count + INDEX_OF(i)] : (ulong)(round + 1) << 32;
#define CHECK_WORD(i) is_whole &= (uint)(words[i] >> 32) == round + 1;
#define KEEP_WORD(i)                               \
  chunk = with_word(chunk, (i) % WORDS, words[i]); \
  if ((i) % WORDS == WORDS - 1 && INDEX_OF(i) < count) to[INDEX_OF(i)] = whole_value_in(chunk, 0);
    ulong words[BURST * WORDS];
    for (bool is_whole = false; !is_whole;) {
      EACH_WORD_OF_BURST(LOAD_WORD)
      is_whole = true;
      EACH_WORD_OF_BURST(CHECK_WORD)
    }
    Chunk chunk = zero_chunk();
    EACH_WORD_OF_BURST(KEEP_WORD)
  }
  group_barrier();
}
