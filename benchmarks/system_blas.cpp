// libblas.so.3 beside OpenBLAS, as a program that knows only BLAS sees them.
//
//   system_blas_benchmark overhead [LARGEST_ORDER]   Warm calls of all sizes; 2048 by default.
//   system_blas_benchmark dgemm [ORDER]              One large product; 8192 by default.

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <limits>
#include <random>
#include <string>
#include <vector>

extern "C" {
double cblas_ddot(int, const double*, int, const double*, int);
void cblas_daxpy(int, double, const double*, int, double*, int);
void cblas_dgemv(int, int, int, int, double, const double*, int, const double*, int, double,
                 double*, int);
void cblas_dgemm(int, int, int, int, int, int, double, const double*, int, const double*, int,
                 double, double*, int);
void cblas_dsyrk(int, int, int, int, int, double, const double*, int, double, double*, int);
void cblas_dtrsm(int, int, int, int, int, int, int, double, const double*, int, double*, int);
void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
            const double*, const int*, const double*, const int*, const double*, double*,
            const int*);
}

namespace {

constexpr const char* kOpenBlas = "libopenblas.so.0";
constexpr int kByRows = 101, kByColumns = 102, kNoTrans = 111, kLower = 122, kUnit = 132,
              kLeft = 141;

template <typename Function>
Function* in_openblas(Function* /*ours*/, const char* name) {
  static void* const library = dlopen(kOpenBlas, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) {
    fmt::print(stderr, "{}\n", dlerror());
    std::exit(1);
  }
  return reinterpret_cast<Function*>(dlsym(library, name));
}

std::vector<double> random_values(size_t count) {
  static std::minstd_rand random;
  std::uniform_real_distribution<double> value(-1, 1);
  std::vector<double> values(count);
  for (double& each : values) each = value(random);
  return values;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// Of one call, as the mean of so many.
using Timer = std::function<double(int calls)>;

template <typename Function, typename... Arguments>
Timer timer_of(Function* function, Arguments... arguments) {
  return [=](int calls) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) function(arguments...);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
  };
}

/// Prints a row, and returns whether we are within 10% or 100 ns of OpenBLAS.
bool compare(const std::string& label, const Timer& ours, const Timer& theirs) {
  constexpr double kSecondsPerTurn = 0.002;
  constexpr int kWarmingTurns = 8;  // Both sides have then had their trials.
  constexpr int kTurns = 15;
  theirs(1);
  const int calls = static_cast<int>(std::clamp(kSecondsPerTurn / theirs(3), 1.0, 1e5));
  ours(kWarmingTurns * calls);
  std::vector<double> bases, ratios;
  for (int turn = 0; turn < kTurns; ++turn) {
    bases.push_back(theirs(calls));
    ratios.push_back(ours(calls) / bases.back());
  }
  const double base = median(bases);
  const double extra = base * (median(ratios) - 1);
  const bool is_within = extra <= std::max(0.1 * base, 100e-9);
  fmt::print("{:<32} {:>14.0f} {:>+14.0f} {:>+8.1f}%{}\n", label, base * 1e9, extra * 1e9,
             extra / base * 100, is_within ? "" : "  TOO SLOW");
  return is_within;
}

int measure_overhead(int largest) {
  const size_t elements = static_cast<size_t>(largest) * largest;
  const std::vector<double> inputs = random_values(2 * elements);
  const std::vector<double> zeros(elements);
  std::vector<double> outputs = random_values(elements);
  const double* a = inputs.data();
  const double* b = a + elements;
  double* c = outputs.data();
  const double one = 1;

  int slow_rows = 0;
  const auto row = [&](auto* function, const char* name, const std::string& sizes,
                       auto... arguments) {
    const Timer theirs = timer_of(in_openblas(function, name), arguments...);
    if (!compare(name + (' ' + sizes), timer_of(function, arguments...), theirs)) ++slow_rows;
  };
  fmt::print("{:<32} {:>14} {:>14}\n", "Call", "OpenBLAS, ns", "Temper adds");
  for (const int n : {1, 4, 16, 64, 256, 512, 768, 1024, 2048, 4096, 8192}) {
    if (n > largest) break;
    const std::string order = std::to_string(n);
    const int thin = std::min(n, 32);
    row(cblas_ddot, "cblas_ddot", std::to_string(n * n), n * n, a, 1, b, 1);
    row(cblas_daxpy, "cblas_daxpy", std::to_string(n * n), n * n, one, a, 1, c, 1);
    row(cblas_dgemv, "cblas_dgemv", order, kByRows, kNoTrans, n, n, one, a, n, b, 1, 0.0, c, 1);
    row(cblas_dgemm, "cblas_dgemm", order, kByRows, kNoTrans, kNoTrans, n, n, n, one, a, n, b, n,
        0.0, c, n);
    row(dgemm_, "dgemm_", fmt::format("{0}x{0}x{1}", n, thin), "N", "T", &n, &n, &thin, &one, a, &n,
        b, &n, &one, c, &n);
    row(cblas_dsyrk, "cblas_dsyrk", order, kByColumns, kLower, kNoTrans, n, n, one, a, n, 0.0, c,
        n);
    row(cblas_dtrsm, "cblas_dtrsm", order, kByColumns, kLeft, kLower, kNoTrans, kUnit, n, n, one,
        zeros.data(), n, c, n);
  }
  fmt::print("{} calls are slower than OpenBLAS by more than both 10% and 100 ns\n", slow_rows);
  return 0;
}

int measure_dgemm(int n) {
  const size_t elements = static_cast<size_t>(n) * n;
  const std::vector<double> a = random_values(elements);
  const std::vector<double> b = random_values(elements);
  const auto warm_seconds = [&](const char* name, auto* dgemm, std::vector<double>& c) {
    const Timer timer = timer_of(dgemm, kByRows, kNoTrans, kNoTrans, n, n, n, 1.0, a.data(), n,
                                 b.data(), n, 0.0, c.data(), n);
    fmt::print("{:<9} first call {:.3f} s, then", name, timer(1));
    std::vector<double> seconds(5);
    for (double& each : seconds) {
      std::ranges::fill(c, NAN);
      fmt::print(" {:.3f}", each = timer(1));
    }
    fmt::print("\n");
    return median(seconds);
  };
  std::vector<double> ours(elements);
  std::vector<double> theirs(elements);
  const double their_seconds =
      warm_seconds("OpenBLAS", in_openblas(cblas_dgemm, "cblas_dgemm"), theirs);
  const double our_seconds = warm_seconds("Temper", cblas_dgemm, ours);

  // Each side sums n terms of at most 1.
  const double bound = static_cast<double>(n) * n * std::numeric_limits<double>::epsilon();
  const bool agree = std::ranges::equal(
      ours, theirs, [&](double x, double y) { return std::abs(x - y) <= bound; });
  fmt::print("Temper is {:.2f} times as fast; the results {}\n", their_seconds / our_seconds,
             agree ? "agree" : "DIFFER");
  return agree ? 0 : 1;
}

}  // namespace

int main(int count, char** arguments) {
  const std::string mode = count > 1 ? arguments[1] : "";
  const int order = count > 2 ? std::atoi(arguments[2]) : (mode == "dgemm" ? 8192 : 2048);
  if ((mode != "overhead" && mode != "dgemm") || order < 1) {
    fmt::print(stderr, "usage: {} overhead|dgemm [ORDER]\n", arguments[0]);
    return 2;
  }
  setenv("TEMPER_HOST_BLAS", kOpenBlas, 1);
  return mode == "dgemm" ? measure_dgemm(order) : measure_overhead(order);
}
