// Changing bytes mostly breaks a file's syntax. Half of the mutations keep it, and so reach the
// code that uses the values.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <random>
#include <string>

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  constexpr const char* kValues[] = {"0",
                                     "1",
                                     "-1",
                                     "3",
                                     "4096",
                                     "2147483647",
                                     "3037000499",
                                     "4294967296",
                                     "17592186044416",
                                     "1152921504606846975",
                                     "9223372036854775807",
                                     "-9223372036854775808",
                                     "1e-12",
                                     "3e7",
                                     "1e300",
                                     "null",
                                     "[]",
                                     "{}",
                                     "\"\""};
  std::minstd_rand random(seed);
  std::string text(data, data + size);
  const size_t digit = text.find_first_of("0123456789", random() % (size + 1));
  if (digit == std::string::npos || random() % 2 == 0)
    return LLVMFuzzerMutate(data, size, max_size);

  constexpr const char* kOfNumber = "0123456789.e-";
  const size_t begin = text.find_last_not_of(kOfNumber, digit) + 1;
  const size_t end = std::min(text.find_first_not_of(kOfNumber, digit), size);
  text.replace(begin, end - begin, kValues[random() % std::size(kValues)]);
  return text.copy(reinterpret_cast<char*>(data), max_size);
}
