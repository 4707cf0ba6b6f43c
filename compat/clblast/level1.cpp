#include <bit>

#include "compat/clblast/call.hpp"

using namespace temper;
using namespace temper::clblast_face;

namespace {

using Reduction = void(Queue&, const View& x, const View& result, const Options&);

/// CLBlast stores the real result of a complex vector in the real part of a complex number.
View real_part(View number) {
  if (number.type != TEMPER_C32 && number.type != TEMPER_C64) return number;
  number.type = number.type == TEMPER_C32 ? TEMPER_F32 : TEMPER_F64;
  number.offset *= 2;
  return number;
}

/// Temper's index has 64 bits and CLBlast's has 32, so the low word is moved over as if it were a
/// float, by im2col on an image of one pixel. That only loads and stores. copy multiplies, which
/// may flush such small numbers to zero, and swap reads the result, which may be write-only.
void find_index(const ClblastCall& call, Reduction* find, size_t n, const Place& result,
                const Place& vector) {
  const View x = call.vector(kX, n, vector);
  const View index = Operands(Type::f32).numbers(1, result.buffer, result.offset);
  require(n <= size_t{UINT32_MAX} + 1, StatusCode::kInvalidDimension);
  // CBLAS gives 0 for an empty vector, as does an empty sum.
  if (n == 0)
    return sum(call.queue(), Operands(Type::f32).vector(kX, 0, {}), index, call.options());

  const std::lock_guard lock(call.shared().index_mutex);
  std::optional<Buffer>& wide = call.shared().wide_index;
  if (!wide) wide.emplace(call.queue(), Type::i64, 1);
  find(call.queue(), x, element_of(*wide), {});
  const Memory words = Memory::from_opencl(static_cast<cl_mem>(wide->native()), Type::f32);
  const View low_word = element_of(words, std::endian::native == std::endian::little ? 0 : 1);
  im2col(call.queue(), {.image = {1, 1}, .kernel = {1, 1}}, low_word, index, call.options());
}

}  // namespace

namespace clblast {

template <typename T>
StatusCode Rotg(cl_mem sa_buffer, size_t sa_offset, cl_mem sb_buffer, size_t sb_offset,
                cl_mem sc_buffer, size_t sc_offset, cl_mem ss_buffer, size_t ss_offset,
                cl_command_queue* queue, cl_event* event) {
  return run<T>("?rotg", queue, event, [&](const ClblastCall& call) {
    rotg(call.queue(), call.numbers(1, sa_buffer, sa_offset), call.numbers(1, sb_buffer, sb_offset),
         call.numbers(1, sc_buffer, sc_offset), call.numbers(1, ss_buffer, ss_offset),
         call.options());
  });
}
EXPORT_SD(Rotg);

template <typename T>
StatusCode Rotmg(cl_mem sd1_buffer, size_t sd1_offset, cl_mem sd2_buffer, size_t sd2_offset,
                 cl_mem sx1_buffer, size_t sx1_offset, cl_mem sy1_buffer, size_t sy1_offset,
                 cl_mem sparam_buffer, size_t sparam_offset, cl_command_queue* queue,
                 cl_event* event) {
  return run<T>("?rotmg", queue, event, [&](const ClblastCall& call) {
    rotmg(call.queue(), call.numbers(1, sd1_buffer, sd1_offset),
          call.numbers(1, sd2_buffer, sd2_offset), call.numbers(1, sx1_buffer, sx1_offset),
          call.numbers(1, sy1_buffer, sy1_offset), call.numbers(5, sparam_buffer, sparam_offset),
          call.options());
  });
}
EXPORT_SD(Rotmg);

template <typename T>
StatusCode Rot(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer,
               size_t y_offset, size_t y_inc, T cos, T sin, cl_command_queue* queue,
               cl_event* event) {
  return run<T>("?rot", queue, event, [&](const ClblastCall& call) {
    const auto [x, y] =
        call.vectors(n, {x_buffer, x_offset, x_inc}, n, {y_buffer, y_offset, y_inc});
    rot(call.queue(), x, y, cos, sin, call.options());
  });
}
EXPORT_SD(Rot);

template <typename T>
StatusCode Rotm(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer,
                size_t y_offset, size_t y_inc, cl_mem sparam_buffer, size_t sparam_offset,
                cl_command_queue* queue, cl_event* event) {
  return run<T>("?rotm", queue, event, [&](const ClblastCall& call) {
    if (n == 0) return call.skip();
    const auto [x, y] =
        call.vectors(n, {x_buffer, x_offset, x_inc}, n, {y_buffer, y_offset, y_inc});
    rotm(call.queue(), x, y, call.numbers(5, sparam_buffer, sparam_offset), call.options());
  });
}
EXPORT_SD(Rotm);

template <typename T>
StatusCode Swap(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer,
                size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>("?swap", queue, event, [&](const ClblastCall& call) {
    const auto [x, y] =
        call.vectors(n, {x_buffer, x_offset, x_inc}, n, {y_buffer, y_offset, y_inc});
    swap(call.queue(), x, y, call.options());
  });
}
EXPORT_SDCZH(Swap);

template <typename T>
StatusCode Scal(size_t n, T alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc,
                cl_command_queue* queue, cl_event* event) {
  return run<T>("?scal", queue, event, [&](const ClblastCall& call) {
    scal(call.queue(), number(alpha), call.vector(kX, n, {x_buffer, x_offset, x_inc}),
         call.options());
  });
}
EXPORT_SDCZH(Scal);

template <typename T>
StatusCode Copy(size_t n, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer,
                size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>("?copy", queue, event, [&](const ClblastCall& call) {
    const auto [x, y] =
        call.vectors(n, {x_buffer, x_offset, x_inc}, n, {y_buffer, y_offset, y_inc});
    copy(call.queue(), x, y, call.options());
  });
}
EXPORT_SDCZH(Copy);

template <typename T>
StatusCode Axpy(size_t n, T alpha, cl_mem x_buffer, size_t x_offset, size_t x_inc, cl_mem y_buffer,
                size_t y_offset, size_t y_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>("?axpy", queue, event, [&](const ClblastCall& call) {
    const auto [x, y] =
        call.vectors(n, {x_buffer, x_offset, x_inc}, n, {y_buffer, y_offset, y_inc});
    axpy(call.queue(), number(alpha), x, y, call.options());
  });
}
EXPORT_SDCZH(Axpy);

template <typename T>
StatusCode Dot(size_t n, cl_mem dot_buffer, size_t dot_offset, cl_mem x_buffer, size_t x_offset,
               size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc,
               cl_command_queue* queue, cl_event* event) {
  return run<T>("?dot", queue, event, [&](const ClblastCall& call) {
    const auto [x, y] =
        call.vectors(n, {x_buffer, x_offset, x_inc}, n, {y_buffer, y_offset, y_inc});
    dot(call.queue(), x, y, call.numbers(1, dot_buffer, dot_offset), call.options());
  });
}
EXPORT_SDH(Dot);

template <typename T>
StatusCode Dotu(size_t n, cl_mem dot_buffer, size_t dot_offset, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc,
                cl_command_queue* queue, cl_event* event) {
  return run<T>("?dotu", queue, event, [&](const ClblastCall& call) {
    const auto [x, y] =
        call.vectors(n, {x_buffer, x_offset, x_inc}, n, {y_buffer, y_offset, y_inc});
    dot(call.queue(), x, y, call.numbers(1, dot_buffer, dot_offset), call.options());
  });
}
EXPORT_CZ(Dotu);

template <typename T>
StatusCode Dotc(size_t n, cl_mem dot_buffer, size_t dot_offset, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_mem y_buffer, size_t y_offset, size_t y_inc,
                cl_command_queue* queue, cl_event* event) {
  return run<T>("?dotc", queue, event, [&](const ClblastCall& call) {
    const auto [x, y] =
        call.vectors(n, {x_buffer, x_offset, x_inc}, n, {y_buffer, y_offset, y_inc});
    dot(call.queue(), conjugated(x), y, call.numbers(1, dot_buffer, dot_offset), call.options());
  });
}
EXPORT_CZ(Dotc);

template <typename T>
StatusCode Nrm2(size_t n, cl_mem nrm2_buffer, size_t nrm2_offset, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>("#nrm2", queue, event, [&](const ClblastCall& call) {
    const View x = call.vector(kX, n, {x_buffer, x_offset, x_inc});
    nrm2(call.queue(), x, real_part(call.numbers(1, nrm2_buffer, nrm2_offset)), call.options());
  });
}
EXPORT_SDCZH(Nrm2);

template <typename T>
StatusCode Asum(size_t n, cl_mem asum_buffer, size_t asum_offset, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>("#asum", queue, event, [&](const ClblastCall& call) {
    const View x = call.vector(kX, n, {x_buffer, x_offset, x_inc});
    asum(call.queue(), x, real_part(call.numbers(1, asum_buffer, asum_offset)), call.options());
  });
}
EXPORT_SDCZH(Asum);

template <typename T>
StatusCode Sum(size_t n, cl_mem sum_buffer, size_t sum_offset, cl_mem x_buffer, size_t x_offset,
               size_t x_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>("#sum", queue, event, [&](const ClblastCall& call) {
    const View x = call.vector(kX, n, {x_buffer, x_offset, x_inc});
    sum(call.queue(), x, call.numbers(1, sum_buffer, sum_offset), call.options());
  });
}
EXPORT_SDCZH(Sum);

template <typename T>
StatusCode Amax(size_t n, cl_mem imax_buffer, size_t imax_offset, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>("i?amax", queue, event, [&](const ClblastCall& call) {
    find_index(call, iamax, n, {imax_buffer, imax_offset}, {x_buffer, x_offset, x_inc});
  });
}
EXPORT_SDCZH(Amax);

template <typename T>
StatusCode Amin(size_t n, cl_mem imin_buffer, size_t imin_offset, cl_mem x_buffer, size_t x_offset,
                size_t x_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>("i?amin", queue, event, [&](const ClblastCall& call) {
    find_index(call, iamin, n, {imin_buffer, imin_offset}, {x_buffer, x_offset, x_inc});
  });
}
EXPORT_SDCZH(Amin);

template <typename T>
StatusCode Max(size_t n, cl_mem imax_buffer, size_t imax_offset, cl_mem x_buffer, size_t x_offset,
               size_t x_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>("i?max", queue, event, [&](const ClblastCall& call) {
    // CLBlast orders complex numbers by |re| + |im| here too, and in Min.
    find_index(call, is_complex(call.type()) ? iamax : imax, n, {imax_buffer, imax_offset},
               {x_buffer, x_offset, x_inc});
  });
}
EXPORT_SDCZH(Max);

template <typename T>
StatusCode Min(size_t n, cl_mem imin_buffer, size_t imin_offset, cl_mem x_buffer, size_t x_offset,
               size_t x_inc, cl_command_queue* queue, cl_event* event) {
  return run<T>("i?min", queue, event, [&](const ClblastCall& call) {
    find_index(call, is_complex(call.type()) ? iamin : imin, n, {imin_buffer, imin_offset},
               {x_buffer, x_offset, x_inc});
  });
}
EXPORT_SDCZH(Min);

}  // namespace clblast
