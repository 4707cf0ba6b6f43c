// The names that the manual's fragments of C++ take for granted; see test_manual.py.
#pragma once

#include <temper/expression.hpp>
#include <temper/lapack.hpp>
#include <temper/tuning.hpp>

/// One fragment has a view where another has memory.
struct ViewOrMemory : temper::View {
  operator temper::Memory() const;
};

extern temper::Queue queue;
extern temper::Options options;
extern ViewOrMemory a, b, c, w, x, y;
extern std::vector<float> host_vector, host_range;
extern int64_t channels, count, incx, kernels, n, offset;
extern double alpha, beta, seconds;
extern float* pointer;
extern _cl_mem* mem;
extern _cl_event* event;
extern _cl_command_queue* my_queue;

bool try_to_build(const temper::tuning::NamedIntegers& parameters);
