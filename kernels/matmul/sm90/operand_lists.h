// Inline assembly must name each of an instruction's registers. These lists do so eight at a time,
// for any TILE_M.

// clang-format off
// The numbers of the eight operands that follow the sums of so many rows.
#define AFTER_0(F) F(0, 1, 2, 3, 4, 5, 6, 7)
#define AFTER_16(F) F(8, 9, 10, 11, 12, 13, 14, 15)
#define AFTER_32(F) F(16, 17, 18, 19, 20, 21, 22, 23)
#define AFTER_48(F) F(24, 25, 26, 27, 28, 29, 30, 31)
#define AFTER_64(F) F(32, 33, 34, 35, 36, 37, 38, 39)
#define AFTER_80(F) F(40, 41, 42, 43, 44, 45, 46, 47)
#define AFTER_96(F) F(48, 49, 50, 51, 52, 53, 54, 55)
#define AFTER_112(F) F(56, 57, 58, 59, 60, 61, 62, 63)
#define AFTER_128(F) F(64, 65, 66, 67, 68, 69, 70, 71)
#define AFTER_144(F) F(72, 73, 74, 75, 76, 77, 78, 79)
#define AFTER_160(F) F(80, 81, 82, 83, 84, 85, 86, 87)
#define AFTER_176(F) F(88, 89, 90, 91, 92, 93, 94, 95)
#define AFTER_192(F) F(96, 97, 98, 99, 100, 101, 102, 103)
#define AFTER_208(F) F(104, 105, 106, 107, 108, 109, 110, 111)
#define AFTER_224(F) F(112, 113, 114, 115, 116, 117, 118, 119)
#define AFTER_240(F) F(120, 121, 122, 123, 124, 125, 126, 127)
#define AFTER_256(F) F(128, 129, 130, 131, 132, 133, 134, 135)

#define UP_TO_16(FIRST, F) AFTER_0(FIRST)
#define UP_TO_32(FIRST, F) UP_TO_16(FIRST, F) AFTER_16(F)
#define UP_TO_48(FIRST, F) UP_TO_32(FIRST, F) AFTER_32(F)
#define UP_TO_64(FIRST, F) UP_TO_48(FIRST, F) AFTER_48(F)
#define UP_TO_80(FIRST, F) UP_TO_64(FIRST, F) AFTER_64(F)
#define UP_TO_96(FIRST, F) UP_TO_80(FIRST, F) AFTER_80(F)
#define UP_TO_112(FIRST, F) UP_TO_96(FIRST, F) AFTER_96(F)
#define UP_TO_128(FIRST, F) UP_TO_112(FIRST, F) AFTER_112(F)
#define UP_TO_144(FIRST, F) UP_TO_128(FIRST, F) AFTER_128(F)
#define UP_TO_160(FIRST, F) UP_TO_144(FIRST, F) AFTER_144(F)
#define UP_TO_176(FIRST, F) UP_TO_160(FIRST, F) AFTER_160(F)
#define UP_TO_192(FIRST, F) UP_TO_176(FIRST, F) AFTER_176(F)
#define UP_TO_208(FIRST, F) UP_TO_192(FIRST, F) AFTER_192(F)
#define UP_TO_224(FIRST, F) UP_TO_208(FIRST, F) AFTER_208(F)
#define UP_TO_240(FIRST, F) UP_TO_224(FIRST, F) AFTER_224(F)
#define UP_TO_256(FIRST, F) UP_TO_240(FIRST, F) AFTER_240(F)

#define NAMES(a, b, c, d, e, f, g, h) \
  "%" #a ", %" #b ", %" #c ", %" #d ", %" #e ", %" #f ", %" #g ", %" #h
#define MORE_NAMES(a, b, c, d, e, f, g, h) ", " NAMES(a, b, c, d, e, f, g, h)
#define SUMS(a, b, c, d, e, f, g, h) SUM(a), SUM(b), SUM(c), SUM(d), SUM(e), SUM(f), SUM(g), SUM(h)
#define MORE_SUMS(a, b, c, d, e, f, g, h) , SUMS(a, b, c, d, e, f, g, h)
#define TWO_DESCRIPTORS(a, b, c, d, e, f, g, h) "%" #a ", %" #b
#define FRAGMENT_AND_DESCRIPTOR(a, b, c, d, e, f, g, h) "{%" #a ", %" #b ", %" #c ", %" #d "}, %" #e
// clang-format on

#if INPUT_TYPE == I8
#define SUM(i) "+r"(sums[i])
#else
#define SUM(i) "+f"(sums[i])
#endif

#define PASTED(x, y) x##y
#define JOINED(name, number) PASTED(name, number)
#define SUM_NAMES JOINED(UP_TO_, TILE_M)(NAMES, MORE_NAMES)
#define ALL_SUMS JOINED(UP_TO_, TILE_M)(SUMS, MORE_SUMS)
#define FROM_SHARED JOINED(AFTER_, TILE_M)(TWO_DESCRIPTORS)
#define FROM_REGISTERS JOINED(AFTER_, TILE_M)(FRAGMENT_AND_DESCRIPTOR)
