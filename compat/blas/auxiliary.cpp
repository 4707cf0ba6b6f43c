// What the reference BLAS exports besides its routines.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <string_view>

#include "compat/blas/host.hpp"
#include "compat/blas/serve.hpp"

using temper::system_blas::capital_of;
using temper::system_blas::host_function;

#pragma GCC visibility push(default)
extern "C" {

// The reference CBLAS's state. A cblas_xerbla written for it renumbers arguments if the second is
// set.
int CBLAS_CallFromC = 0;
int RowMajorStrg = 0;

// A program's own definitions of these two take their place. The host BLAS's calls of them come
// here too, so they pass on to the host's, which may end the process.

void xerbla_(const char* name, const int* position, size_t length) {
  if (void* host = host_function("xerbla_")) {
    return reinterpret_cast<void (*)(const char*, const int*, size_t)>(host)(name, position,
                                                                             length);
  }
  constexpr size_t kLongestName = 32;  // A caller in C may have passed no length.
  std::string_view shown(name, strnlen(name, std::min(length, kLongestName)));
  shown = shown.substr(0, shown.find(' '));
  std::fprintf(stderr, "temper: argument %d of %.*s is invalid\n", *position,
               static_cast<int>(shown.size()), shown.data());
}

void cblas_xerbla(int position, const char* name, const char* format, ...) {
  std::array<char, 1024> detail = {};
  std::va_list values;
  va_start(values, format);
  std::vsnprintf(detail.data(), detail.size(), format, values);
  va_end(values);
  if (void* host = host_function("cblas_xerbla")) {
    return reinterpret_cast<void (*)(int, const char*, const char*, ...)>(host)(
        position, name, "%s", detail.data());
  }
  if (position != 0) xerbla_(name, &position, std::strlen(name));
  std::fputs(detail.data(), stderr);
}

void xerbla_array_(const char* name, const int* length, const int* position) {
  std::array<char, 32> padded;
  padded.fill(' ');
  std::copy_n(name, std::clamp<int>(*length, 0, padded.size()), padded.begin());
  xerbla_(padded.data(), position, padded.size());
}

int lsame_(const char* first, const char* second) {
  return capital_of(*first) == capital_of(*second) ? 1 : 0;
}

float scabs1_(const float* parts) { return std::abs(parts[0]) + std::abs(parts[1]); }
double dcabs1_(const double* parts) { return std::abs(parts[0]) + std::abs(parts[1]); }
float cblas_scabs1(const float* parts) { return scabs1_(parts); }
double cblas_dcabs1(const double* parts) { return dcabs1_(parts); }
void scabs1sub_(const float* parts, float* result) { *result = scabs1_(parts); }
void dcabs1sub_(const double* parts, double* result) { *result = dcabs1_(parts); }
}
#pragma GCC visibility pop

void temper::system_blas::report_invalid_argument(const Entry& entry, Position position) {
  if (!entry.is_fortran) {
    RowMajorStrg = 0;
    return cblas_xerbla(position, entry.name, "");
  }
  // Capitals, padded with spaces to at least six. The zero is for handlers in C.
  std::array<char, sizeof "DGEMMTR"> name = {"      "};
  const std::string_view symbol = entry.name;
  std::transform(symbol.begin(), symbol.end() - 1, name.begin(), capital_of);
  xerbla_(name.data(), &position, std::strlen(name.data()));
}
