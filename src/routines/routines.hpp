#pragma once

#include "core/view.hpp"
#include "core/window.hpp"
#include "dispatch/queue.hpp"
#include "routines/call_options.hpp"

// Each routine validates its arguments, and enqueues its work. <temper/temper.h> says what it is.
namespace temper::impl {

void rotg(Queue& queue, const View& a, const View& b, const View& c, const View& s,
          const CallOptions& options = {});
void rotmg(Queue& queue, const View& d1, const View& d2, const View& x1, const View& y1,
           const View& parameters, const CallOptions& options = {});
void rot(Queue& queue, const View& x, const View& y, const Scalar& c, const Scalar& s,
         const CallOptions& options = {});
void rotm(Queue& queue, const View& x, const View& y, const View& parameters,
          const CallOptions& options = {});
void swap(Queue& queue, const View& x, const View& y, const CallOptions& options = {});
void scal(Queue& queue, const Scalar& alpha, const View& x, const CallOptions& options = {});
void copy(Queue& queue, const View& x, const View& y, const CallOptions& options = {});
void axpy(Queue& queue, const Scalar& alpha, const View& x, const View& y,
          const CallOptions& options = {});
void dot(Queue& queue, const View& x, const View& y, const View& result,
         const CallOptions& options = {});
void sdsdot(Queue& queue, const Scalar& addend, const View& x, const View& y, const View& result,
            const CallOptions& options = {});
void nrm2(Queue& queue, const View& x, const View& result, const CallOptions& options = {});
void asum(Queue& queue, const View& x, const View& result, const CallOptions& options = {});
void sum(Queue& queue, const View& x, const View& result, const CallOptions& options = {});
void iamax(Queue& queue, const View& x, const View& index, const CallOptions& options = {});
void iamin(Queue& queue, const View& x, const View& index, const CallOptions& options = {});
void imax(Queue& queue, const View& x, const View& index, const CallOptions& options = {});
void imin(Queue& queue, const View& x, const View& index, const CallOptions& options = {});

void gemv(Queue& queue, const Scalar& alpha, const View& a, const View& x, const Scalar& beta,
          const View& y, const CallOptions& options = {});
void symv(Queue& queue, const Scalar& alpha, const View& a, const View& x, const Scalar& beta,
          const View& y, const CallOptions& options = {});
void trmv(Queue& queue, const View& a, const View& x, const CallOptions& options = {});
void trsv(Queue& queue, const View& a, const View& x, const CallOptions& options = {});
void ger(Queue& queue, const Scalar& alpha, const View& x, const View& y, const View& a,
         const CallOptions& options = {});
void syr(Queue& queue, const Scalar& alpha, const View& x, const View& a,
         const CallOptions& options = {});
void syr2(Queue& queue, const Scalar& alpha, const View& x, const View& y, const View& a,
          const CallOptions& options = {});

void gemm(Queue& queue, const Scalar& alpha, const View& a, const View& b, const Scalar& beta,
          const View& c, const CallOptions& options = {});
void gemmt(Queue& queue, const Scalar& alpha, const View& a, const View& b, const Scalar& beta,
           const View& c, const CallOptions& options = {});
void symm(Queue& queue, const Scalar& alpha, const View& a, const View& b, const Scalar& beta,
          const View& c, const CallOptions& options = {});
void syrk(Queue& queue, const Scalar& alpha, const View& a, const Scalar& beta, const View& c,
          const CallOptions& options = {});
void syr2k(Queue& queue, const Scalar& alpha, const View& a, const View& b, const Scalar& beta,
           const View& c, const CallOptions& options = {});
void trmm(Queue& queue, const Scalar& alpha, const View& a, const View& b,
          const CallOptions& options = {});
void trsm(Queue& queue, const Scalar& alpha, const View& a, const View& b,
          const CallOptions& options = {});

void omatcopy(Queue& queue, const Scalar& alpha, const View& a, const View& b,
              const CallOptions& options = {});
void hadamard(Queue& queue, const Scalar& alpha, const View& x, const View& y, const Scalar& beta,
              const View& z, const CallOptions& options = {});
void im2col(Queue& queue, const Window& window, const View& image, const View& patches,
            const CallOptions& options = {});
void col2im(Queue& queue, const Window& window, const View& patches, const View& image,
            const CallOptions& options = {});
void convgemm(Queue& queue, const Window& window, const View& images, const View& kernels,
              const View& result, const CallOptions& options = {});

}  // namespace temper::impl
