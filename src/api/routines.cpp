#include "api/arguments.hpp"
#include "api/boundary.hpp"
#include "workload/recorder.hpp"

using namespace temper::impl;
using namespace temper::impl::api;

namespace {

Argument converted(const temper_view* view, const Queue& queue, std::string_view name) {
  return view_of(view, queue, name);
}
Argument converted(const temper_scalar* scalar, const Queue& queue, std::string_view name) {
  return scalar_of(scalar, queue, name);
}

/// `given` follows the routine's signature.
template <typename... Structs>
void convert_and_call(const Routine& routine, temper_queue* queue, const temper_options* options,
                      const Window& window, const Structs*... given) {
  Queue& on = required(queue, "the queue").queue;
  OptionsArgument own(options, *queue);
  Call call;
  (call.arguments.push_back(converted(given, on, routine.signature[call.arguments.size()].name)),
   ...);
  call_routine(on, routine, call, own.get(), window);
  if (on.call_mode() != CallMode::prepares) record(call);
  own.deliver_completion();
}

template <RoutineName name, typename... Structs>
temper_status call(temper_queue* queue, const temper_options* options, const Structs*... given) {
  return guarded([&] { convert_and_call(routine<name>(), queue, options, {}, given...); });
}

template <RoutineName name, typename... Structs>
temper_status call_with_window(temper_queue* queue, const temper_options* options,
                               const temper_window* window, const Structs*... given) {
  return guarded(
      [&] { convert_and_call(routine<name>(), queue, options, window_of(window), given...); });
}

}  // namespace

temper_status temper_rotg(temper_queue* queue, const temper_view* a, const temper_view* b,
                          const temper_view* c, const temper_view* s,
                          const temper_options* options) {
  return call<"rotg">(queue, options, a, b, c, s);
}

temper_status temper_rotmg(temper_queue* queue, const temper_view* d1, const temper_view* d2,
                           const temper_view* x1, const temper_view* y1,
                           const temper_view* parameters, const temper_options* options) {
  return call<"rotmg">(queue, options, d1, d2, x1, y1, parameters);
}

temper_status temper_rot(temper_queue* queue, const temper_view* x, const temper_view* y,
                         const temper_scalar* c, const temper_scalar* s,
                         const temper_options* options) {
  return call<"rot">(queue, options, x, y, c, s);
}

temper_status temper_rotm(temper_queue* queue, const temper_view* x, const temper_view* y,
                          const temper_view* parameters, const temper_options* options) {
  return call<"rotm">(queue, options, x, y, parameters);
}

temper_status temper_swap(temper_queue* queue, const temper_view* x, const temper_view* y,
                          const temper_options* options) {
  return call<"swap">(queue, options, x, y);
}

temper_status temper_scal(temper_queue* queue, const temper_scalar* alpha, const temper_view* x,
                          const temper_options* options) {
  return call<"scal">(queue, options, alpha, x);
}

temper_status temper_copy(temper_queue* queue, const temper_view* x, const temper_view* y,
                          const temper_options* options) {
  return call<"copy">(queue, options, x, y);
}

temper_status temper_axpy(temper_queue* queue, const temper_scalar* alpha, const temper_view* x,
                          const temper_view* y, const temper_options* options) {
  return call<"axpy">(queue, options, alpha, x, y);
}

temper_status temper_dot(temper_queue* queue, const temper_view* x, const temper_view* y,
                         const temper_view* result, const temper_options* options) {
  return call<"dot">(queue, options, x, y, result);
}

temper_status temper_sdsdot(temper_queue* queue, const temper_scalar* addend, const temper_view* x,
                            const temper_view* y, const temper_view* result,
                            const temper_options* options) {
  return call<"sdsdot">(queue, options, addend, x, y, result);
}

temper_status temper_nrm2(temper_queue* queue, const temper_view* x, const temper_view* result,
                          const temper_options* options) {
  return call<"nrm2">(queue, options, x, result);
}

temper_status temper_asum(temper_queue* queue, const temper_view* x, const temper_view* result,
                          const temper_options* options) {
  return call<"asum">(queue, options, x, result);
}

temper_status temper_sum(temper_queue* queue, const temper_view* x, const temper_view* result,
                         const temper_options* options) {
  return call<"sum">(queue, options, x, result);
}

temper_status temper_iamax(temper_queue* queue, const temper_view* x, const temper_view* index,
                           const temper_options* options) {
  return call<"iamax">(queue, options, x, index);
}

temper_status temper_iamin(temper_queue* queue, const temper_view* x, const temper_view* index,
                           const temper_options* options) {
  return call<"iamin">(queue, options, x, index);
}

temper_status temper_imax(temper_queue* queue, const temper_view* x, const temper_view* index,
                          const temper_options* options) {
  return call<"imax">(queue, options, x, index);
}

temper_status temper_imin(temper_queue* queue, const temper_view* x, const temper_view* index,
                          const temper_options* options) {
  return call<"imin">(queue, options, x, index);
}

temper_status temper_gemv(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                          const temper_view* x, const temper_scalar* beta, const temper_view* y,
                          const temper_options* options) {
  return call<"gemv">(queue, options, alpha, a, x, beta, y);
}

temper_status temper_symv(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                          const temper_view* x, const temper_scalar* beta, const temper_view* y,
                          const temper_options* options) {
  return call<"symv">(queue, options, alpha, a, x, beta, y);
}

temper_status temper_trmv(temper_queue* queue, const temper_view* a, const temper_view* x,
                          const temper_options* options) {
  return call<"trmv">(queue, options, a, x);
}

temper_status temper_trsv(temper_queue* queue, const temper_view* a, const temper_view* x,
                          const temper_options* options) {
  return call<"trsv">(queue, options, a, x);
}

temper_status temper_ger(temper_queue* queue, const temper_scalar* alpha, const temper_view* x,
                         const temper_view* y, const temper_view* a,
                         const temper_options* options) {
  return call<"ger">(queue, options, alpha, x, y, a);
}

temper_status temper_syr(temper_queue* queue, const temper_scalar* alpha, const temper_view* x,
                         const temper_view* a, const temper_options* options) {
  return call<"syr">(queue, options, alpha, x, a);
}

temper_status temper_syr2(temper_queue* queue, const temper_scalar* alpha, const temper_view* x,
                          const temper_view* y, const temper_view* a,
                          const temper_options* options) {
  return call<"syr2">(queue, options, alpha, x, y, a);
}

temper_status temper_gemm(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                          const temper_view* b, const temper_scalar* beta, const temper_view* c,
                          const temper_options* options) {
  return call<"gemm">(queue, options, alpha, a, b, beta, c);
}

temper_status temper_gemmt(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                           const temper_view* b, const temper_scalar* beta, const temper_view* c,
                           const temper_options* options) {
  return call<"gemmt">(queue, options, alpha, a, b, beta, c);
}

temper_status temper_symm(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                          const temper_view* b, const temper_scalar* beta, const temper_view* c,
                          const temper_options* options) {
  return call<"symm">(queue, options, alpha, a, b, beta, c);
}

temper_status temper_syrk(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                          const temper_scalar* beta, const temper_view* c,
                          const temper_options* options) {
  return call<"syrk">(queue, options, alpha, a, beta, c);
}

temper_status temper_syr2k(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                           const temper_view* b, const temper_scalar* beta, const temper_view* c,
                           const temper_options* options) {
  return call<"syr2k">(queue, options, alpha, a, b, beta, c);
}

temper_status temper_trmm(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                          const temper_view* b, const temper_options* options) {
  return call<"trmm">(queue, options, alpha, a, b);
}

temper_status temper_trsm(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                          const temper_view* b, const temper_options* options) {
  return call<"trsm">(queue, options, alpha, a, b);
}

temper_status temper_omatcopy(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                              const temper_view* b, const temper_options* options) {
  return call<"omatcopy">(queue, options, alpha, a, b);
}

temper_status temper_hadamard(temper_queue* queue, const temper_scalar* alpha, const temper_view* x,
                              const temper_view* y, const temper_scalar* beta, const temper_view* z,
                              const temper_options* options) {
  return call<"hadamard">(queue, options, alpha, x, y, beta, z);
}

temper_status temper_im2col(temper_queue* queue, const temper_window* window,
                            const temper_view* image, const temper_view* patches,
                            const temper_options* options) {
  return call_with_window<"im2col">(queue, options, window, image, patches);
}

temper_status temper_col2im(temper_queue* queue, const temper_window* window,
                            const temper_view* patches, const temper_view* image,
                            const temper_options* options) {
  return call_with_window<"col2im">(queue, options, window, patches, image);
}

temper_status temper_convgemm(temper_queue* queue, const temper_window* window,
                              const temper_view* images, const temper_view* kernels,
                              const temper_view* result, const temper_options* options) {
  return call_with_window<"convgemm">(queue, options, window, images, kernels, result);
}
