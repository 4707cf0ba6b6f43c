#include "routines/routines.hpp"

#include "api/arguments.hpp"
#include "api/boundary.hpp"

namespace impl = temper::impl;
using namespace temper::impl::api;

namespace {

/// An argument in its C form, with what messages call it.
template <typename Struct>
struct Named {
  const Struct* pointer;
  const char* name;
};

template <typename Struct>
Named(const Struct*, const char*) -> Named<Struct>;

impl::View converted(Named<temper_view> view, const impl::Queue& queue) {
  return view_of(view.pointer, queue, view.name);
}
ScalarArgument converted(Named<temper_scalar> scalar, const impl::Queue& queue) {
  return {scalar.pointer, queue, scalar.name};
}
impl::Window converted(Named<temper_window> window, const impl::Queue& /*queue*/) {
  return window_of(window.pointer);
}

template <typename Routine, typename... Structs>
temper_status call_routine(Routine routine, temper_queue* queue, const temper_options* options,
                           Named<Structs>... arguments) {
  return guarded([&] {
    impl::Queue& on = required(queue, "the queue").queue;
    OptionsArgument call(options, *queue);
    routine(on, converted(arguments, on)..., call.get());
    call.deliver_completion();
  });
}

}  // namespace

temper_status temper_rotg(temper_queue* queue, const temper_view* a, const temper_view* b,
                          const temper_view* c, const temper_view* s,
                          const temper_options* options) {
  return call_routine(impl::rotg, queue, options, Named{a, "a"}, Named{b, "b"}, Named{c, "c"},
                      Named{s, "s"});
}

temper_status temper_rotmg(temper_queue* queue, const temper_view* d1, const temper_view* d2,
                           const temper_view* x1, const temper_view* y1,
                           const temper_view* parameters, const temper_options* options) {
  return call_routine(impl::rotmg, queue, options, Named{d1, "d1"}, Named{d2, "d2"},
                      Named{x1, "x1"}, Named{y1, "y1"}, Named{parameters, "parameters"});
}

temper_status temper_rot(temper_queue* queue, const temper_view* x, const temper_view* y,
                         const temper_scalar* c, const temper_scalar* s,
                         const temper_options* options) {
  return call_routine(impl::rot, queue, options, Named{x, "x"}, Named{y, "y"}, Named{c, "c"},
                      Named{s, "s"});
}

temper_status temper_rotm(temper_queue* queue, const temper_view* x, const temper_view* y,
                          const temper_view* parameters, const temper_options* options) {
  return call_routine(impl::rotm, queue, options, Named{x, "x"}, Named{y, "y"},
                      Named{parameters, "parameters"});
}

temper_status temper_swap(temper_queue* queue, const temper_view* x, const temper_view* y,
                          const temper_options* options) {
  return call_routine(impl::swap, queue, options, Named{x, "x"}, Named{y, "y"});
}

temper_status temper_scal(temper_queue* queue, const temper_scalar* alpha, const temper_view* x,
                          const temper_options* options) {
  return call_routine(impl::scal, queue, options, Named{alpha, "alpha"}, Named{x, "x"});
}

temper_status temper_copy(temper_queue* queue, const temper_view* x, const temper_view* y,
                          const temper_options* options) {
  return call_routine(impl::copy, queue, options, Named{x, "x"}, Named{y, "y"});
}

temper_status temper_axpy(temper_queue* queue, const temper_scalar* alpha, const temper_view* x,
                          const temper_view* y, const temper_options* options) {
  return call_routine(impl::axpy, queue, options, Named{alpha, "alpha"}, Named{x, "x"},
                      Named{y, "y"});
}

temper_status temper_dot(temper_queue* queue, const temper_view* x, const temper_view* y,
                         const temper_view* result, const temper_options* options) {
  return call_routine(impl::dot, queue, options, Named{x, "x"}, Named{y, "y"},
                      Named{result, "result"});
}

temper_status temper_sdsdot(temper_queue* queue, const temper_scalar* addend, const temper_view* x,
                            const temper_view* y, const temper_view* result,
                            const temper_options* options) {
  return call_routine(impl::sdsdot, queue, options, Named{addend, "addend"}, Named{x, "x"},
                      Named{y, "y"}, Named{result, "result"});
}

temper_status temper_nrm2(temper_queue* queue, const temper_view* x, const temper_view* result,
                          const temper_options* options) {
  return call_routine(impl::nrm2, queue, options, Named{x, "x"}, Named{result, "result"});
}

temper_status temper_asum(temper_queue* queue, const temper_view* x, const temper_view* result,
                          const temper_options* options) {
  return call_routine(impl::asum, queue, options, Named{x, "x"}, Named{result, "result"});
}

temper_status temper_sum(temper_queue* queue, const temper_view* x, const temper_view* result,
                         const temper_options* options) {
  return call_routine(impl::sum, queue, options, Named{x, "x"}, Named{result, "result"});
}

temper_status temper_iamax(temper_queue* queue, const temper_view* x, const temper_view* index,
                           const temper_options* options) {
  return call_routine(impl::iamax, queue, options, Named{x, "x"}, Named{index, "index"});
}

temper_status temper_iamin(temper_queue* queue, const temper_view* x, const temper_view* index,
                           const temper_options* options) {
  return call_routine(impl::iamin, queue, options, Named{x, "x"}, Named{index, "index"});
}

temper_status temper_imax(temper_queue* queue, const temper_view* x, const temper_view* index,
                          const temper_options* options) {
  return call_routine(impl::imax, queue, options, Named{x, "x"}, Named{index, "index"});
}

temper_status temper_imin(temper_queue* queue, const temper_view* x, const temper_view* index,
                          const temper_options* options) {
  return call_routine(impl::imin, queue, options, Named{x, "x"}, Named{index, "index"});
}

temper_status temper_gemv(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                          const temper_view* x, const temper_scalar* beta, const temper_view* y,
                          const temper_options* options) {
  return call_routine(impl::gemv, queue, options, Named{alpha, "alpha"}, Named{a, "A"},
                      Named{x, "x"}, Named{beta, "beta"}, Named{y, "y"});
}

temper_status temper_symv(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                          const temper_view* x, const temper_scalar* beta, const temper_view* y,
                          const temper_options* options) {
  return call_routine(impl::symv, queue, options, Named{alpha, "alpha"}, Named{a, "A"},
                      Named{x, "x"}, Named{beta, "beta"}, Named{y, "y"});
}

temper_status temper_trmv(temper_queue* queue, const temper_view* a, const temper_view* x,
                          const temper_options* options) {
  return call_routine(impl::trmv, queue, options, Named{a, "A"}, Named{x, "x"});
}

temper_status temper_trsv(temper_queue* queue, const temper_view* a, const temper_view* x,
                          const temper_options* options) {
  return call_routine(impl::trsv, queue, options, Named{a, "A"}, Named{x, "x"});
}

temper_status temper_ger(temper_queue* queue, const temper_scalar* alpha, const temper_view* x,
                         const temper_view* y, const temper_view* a,
                         const temper_options* options) {
  return call_routine(impl::ger, queue, options, Named{alpha, "alpha"}, Named{x, "x"},
                      Named{y, "y"}, Named{a, "A"});
}

temper_status temper_syr(temper_queue* queue, const temper_scalar* alpha, const temper_view* x,
                         const temper_view* a, const temper_options* options) {
  return call_routine(impl::syr, queue, options, Named{alpha, "alpha"}, Named{x, "x"},
                      Named{a, "A"});
}

temper_status temper_syr2(temper_queue* queue, const temper_scalar* alpha, const temper_view* x,
                          const temper_view* y, const temper_view* a,
                          const temper_options* options) {
  return call_routine(impl::syr2, queue, options, Named{alpha, "alpha"}, Named{x, "x"},
                      Named{y, "y"}, Named{a, "A"});
}

temper_status temper_gemm(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                          const temper_view* b, const temper_scalar* beta, const temper_view* c,
                          const temper_options* options) {
  return call_routine(impl::gemm, queue, options, Named{alpha, "alpha"}, Named{a, "A"},
                      Named{b, "B"}, Named{beta, "beta"}, Named{c, "C"});
}

temper_status temper_gemmt(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                           const temper_view* b, const temper_scalar* beta, const temper_view* c,
                           const temper_options* options) {
  return call_routine(impl::gemmt, queue, options, Named{alpha, "alpha"}, Named{a, "A"},
                      Named{b, "B"}, Named{beta, "beta"}, Named{c, "C"});
}

temper_status temper_symm(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                          const temper_view* b, const temper_scalar* beta, const temper_view* c,
                          const temper_options* options) {
  return call_routine(impl::symm, queue, options, Named{alpha, "alpha"}, Named{a, "A"},
                      Named{b, "B"}, Named{beta, "beta"}, Named{c, "C"});
}

temper_status temper_syrk(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                          const temper_scalar* beta, const temper_view* c,
                          const temper_options* options) {
  return call_routine(impl::syrk, queue, options, Named{alpha, "alpha"}, Named{a, "A"},
                      Named{beta, "beta"}, Named{c, "C"});
}

temper_status temper_syr2k(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                           const temper_view* b, const temper_scalar* beta, const temper_view* c,
                           const temper_options* options) {
  return call_routine(impl::syr2k, queue, options, Named{alpha, "alpha"}, Named{a, "A"},
                      Named{b, "B"}, Named{beta, "beta"}, Named{c, "C"});
}

temper_status temper_trmm(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                          const temper_view* b, const temper_options* options) {
  return call_routine(impl::trmm, queue, options, Named{alpha, "alpha"}, Named{a, "A"},
                      Named{b, "B"});
}

temper_status temper_trsm(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                          const temper_view* b, const temper_options* options) {
  return call_routine(impl::trsm, queue, options, Named{alpha, "alpha"}, Named{a, "A"},
                      Named{b, "B"});
}

temper_status temper_omatcopy(temper_queue* queue, const temper_scalar* alpha, const temper_view* a,
                              const temper_view* b, const temper_options* options) {
  return call_routine(impl::omatcopy, queue, options, Named{alpha, "alpha"}, Named{a, "A"},
                      Named{b, "B"});
}

temper_status temper_hadamard(temper_queue* queue, const temper_scalar* alpha, const temper_view* x,
                              const temper_view* y, const temper_scalar* beta, const temper_view* z,
                              const temper_options* options) {
  return call_routine(impl::hadamard, queue, options, Named{alpha, "alpha"}, Named{x, "x"},
                      Named{y, "y"}, Named{beta, "beta"}, Named{z, "z"});
}

temper_status temper_im2col(temper_queue* queue, const temper_window* window,
                            const temper_view* image, const temper_view* patches,
                            const temper_options* options) {
  return call_routine(impl::im2col, queue, options, Named{window, "window"}, Named{image, "image"},
                      Named{patches, "patches"});
}

temper_status temper_col2im(temper_queue* queue, const temper_window* window,
                            const temper_view* patches, const temper_view* image,
                            const temper_options* options) {
  return call_routine(impl::col2im, queue, options, Named{window, "window"},
                      Named{patches, "patches"}, Named{image, "image"});
}

temper_status temper_convgemm(temper_queue* queue, const temper_window* window,
                              const temper_view* images, const temper_view* kernels,
                              const temper_view* result, const temper_options* options) {
  return call_routine(impl::convgemm, queue, options, Named{window, "window"},
                      Named{images, "images"}, Named{kernels, "kernels"}, Named{result, "result"});
}
