// Some of an item's LINES lines, as a bit for each.
//
// Only the first byte of each word counts, because NVIDIA's assembler can test one of its bits in
// place of the same bit of the second byte.

typedef struct {
  uint words[(LINES + 7) / 8];
} LineSet;

FUNCTION uint bits_between(int least, int end) { return ((1U << end) - 1) >> least << least; }

// The lines from `least` that come before `end`. Both are from 0 to LINES.
FUNCTION LineSet lines_between(int least, int end) {
  LineSet set = {{bits_between(least, end)}};
#pragma unroll
  for (int line = 8; line < LINES; line += 8) {
    set.words[line / 8] = bits_between(max(least - line, 0), max(end - line, 0));
  }
  return set;
}

FUNCTION bool has_line(const LineSet set, int line) { return set.words[line / 8] >> line % 8 & 1; }
