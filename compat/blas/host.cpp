#include "compat/blas/host.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <string>
#include <vector>

#include "compat/blas/floating_point.hpp"
#include "compat/blas/settings.hpp"

namespace temper::system_blas {
namespace {

/// The folders that the loader searches for this program, in its order.
std::vector<std::string> library_folders() {
  void* program = dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo size = {};
  if (dlinfo(program, RTLD_DI_SERINFOSIZE, &size) != 0) return {};
  std::vector<Dl_serinfo> storage(size.dls_size / sizeof size + 1, size);
  if (dlinfo(program, RTLD_DI_SERINFO, storage.data()) != 0) return {};
  const Dl_serpath* paths = storage.front().dls_serpath;
  std::vector<std::string> folders(size.dls_cnt);
  for (size_t i = 0; i < folders.size(); ++i) folders[i] = paths[i].dls_name;
  return folders;
}

/// First what the program would have loaded without this library. Its bare name would find us.
std::vector<std::string> candidates() {
  std::vector<std::string> paths;
  const auto add_existing = [&, folders = library_folders()](const char* name) {
    for (const std::string& folder : folders) {
      if (access((folder + name).c_str(), R_OK) == 0) paths.push_back(folder + name);
    }
  };
  add_existing("/libblas.so.3");
  paths.emplace_back("libopenblas.so.0");
  add_existing("/blas/libblas.so.3");
  return paths;
}

/// Privately, so that none of the program's symbols bind to it. Else null, and the reason.
std::pair<void*, std::string> open_blas(const std::string& name) {
  void* library = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return {nullptr, dlerror()};
  if (dlsym(library, "temper_version") != nullptr) return {nullptr, name + " is Temper's own"};
  if (integer_bits_of(library) != 32) {
    return {nullptr, name + " is no BLAS with 32-bit integers and gfortran's conventions"};
  }
  debug("the host BLAS is " + name);
  return {library, ""};
}

void* find_blas() {
  const std::string& named = settings().host_blas;
  if (named == "none") return nullptr;
  // The library's threads must start as they would have before main.
  const DefaultFloatingPoint default_environment;
  if (!named.empty()) {
    const auto [library, reason] = open_blas(named);
    if (library != nullptr) return library;
    warn(fmt::format("ignoring TEMPER_HOST_BLAS: {}", reason));
  }
  for (const std::string& name : candidates()) {
    const auto [library, reason] = open_blas(name);
    if (library != nullptr) return library;
    debug(reason);
  }
  return nullptr;
}

void* host_blas() {
  static void* const library = find_blas();
  return library;
}

void* gemm_for(Type type, const Gemms* gemms) {
  constexpr std::array kNames = {"sgemm_", "dgemm_", "cgemm_", "zgemm_"};
  const size_t index = (is_complex(type) ? 2 : 0) + (is_double(type) ? 1 : 0);
  return gemms != nullptr ? (*gemms)[index] : host_function(kNames[index]);
}

const char* transposition_of(const Operand& operand) {
  if (operand.conjugated) return operand.by_rows ? "C" : "R";
  return operand.by_rows ? "T" : "N";
}

}  // namespace

/// Each probe is harmless under every convention.
int integer_bits_of(void* library) {
  using Pointer = const void*;
  const auto sdot = reinterpret_cast<float (*)(Pointer, Pointer, Pointer, Pointer, Pointer)>(
      dlsym(library, "sdot_"));
  const auto zdotc = reinterpret_cast<void (*)(void*, Pointer, Pointer, Pointer, Pointer, Pointer)>(
      dlsym(library, "zdotc_"));
  if (sdot == nullptr || zdotc == nullptr || dlsym(library, "dgemm_") == nullptr) return 0;

  const int64_t zero = 0, one = 1;
  const float three = 3;
  if (sdot(&one, &three, &zero, &three, &zero) != 9) return 0;
  std::array<int64_t, 2> size_or_result = {0, -1};
  zdotc(&size_or_result, &zero, &zero, &zero, &zero, &zero);
  if (size_or_result[1] != -1) return 0;
  alignas(8) const std::array<int, 2> one_or_negative = {1, -1};
  return sdot(&one_or_negative, &three, &zero, &three, &zero) == 9 ? 32 : 64;
}

void* host_function(const char* name) {
  return has_host_blas() ? dlsym(host_blas(), name) : nullptr;
}

bool find_host_function(Entry& entry) {
  if (entry.host == nullptr) entry.host = host_function(entry.name);
  return entry.host != nullptr;
}

bool has_host_blas() { return host_blas() != nullptr; }

Product with_c_by_columns(const Product& product) {
  const auto& [alpha, a, b, beta, c] = product;
  return c.by_rows ? Product{alpha, transposed(b), transposed(a), beta, transposed(c)} : product;
}

void multiply_on_host(const Product& product, const Gemms* gemms) {
  // A library of 32-bit integers reads the lower half of each.
  static_assert(std::endian::native == std::endian::little);
  using Int = const int64_t&;
  using Data = const void*;
  using Gemm = void(const char*, const char*, Int, Int, Int, Data, Data, Int, Data, Int, Data,
                    void*, Int, size_t, size_t);
  const auto& [alpha, a, b, beta, c] = product;
  const std::complex<float> single_alpha(alpha);
  const std::complex<float> single_beta(beta);
  const bool doubles = is_double(c.type);
  reinterpret_cast<Gemm*>(gemm_for(c.type, gemms))(
      transposition_of(a), transposition_of(b), c.rows, c.cols, a.cols,
      doubles ? Data{&alpha} : &single_alpha, a.data, a.lead, b.data, b.lead,
      doubles ? Data{&beta} : &single_beta, c.data, c.lead, 1, 1);
}

void multiply_triangle_on_host(const Product& product, temper_triangle triangle) {
  const auto part = [&](int64_t row, int64_t col, int64_t rows, int64_t cols) {
    const auto& [alpha, a, b, beta, c] = product;
    return Product{alpha, block_of(a, row, 0, rows, a.cols), block_of(b, 0, col, b.rows, cols),
                   beta, block_of(c, row, col, rows, cols)};
  };
  if (product.c.rows == 1) return multiply_on_host(product);
  // Two smaller triangles, and the rectangle between them.
  const int64_t half = product.c.rows / 2;
  const int64_t rest = product.c.rows - half;
  multiply_triangle_on_host(part(0, 0, half, half), triangle);
  multiply_on_host(triangle == TEMPER_LOWER ? part(half, 0, rest, half)
                                            : part(0, half, half, rest));
  multiply_triangle_on_host(part(half, half, rest, rest), triangle);
}

double host_flops_per_core(const Gemms* gemms) {
  constexpr int64_t kOrder = 64;  // Libraries run this on one thread.
  constexpr int kTries = 16;
  std::vector<double> ones(kOrder * kOrder, 1);
  std::vector<double> sums(ones.size());
  const auto square = [](std::vector<double>& values) {
    return Operand{.data = reinterpret_cast<std::byte*>(values.data()),
                   .rows = kOrder,
                   .cols = kOrder,
                   .lead = kOrder,
                   .type = Type::f64};
  };
  auto best = std::chrono::duration<double>::max();
  for (int turn = 0; turn < kTries; ++turn) {
    const auto start = std::chrono::steady_clock::now();
    multiply_on_host({1, square(ones), square(ones), 0, square(sums)}, gemms);
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  constexpr double kShortestPlausible = 1e-6;  // A coarse clock may not tick at all.
  return 2.0 * kOrder * kOrder * kOrder / std::max(best.count(), kShortestPlausible);
}

}  // namespace temper::system_blas
