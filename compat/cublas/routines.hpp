// What serves each row of functions.h.
#pragma once

#include "compat/cublas/call.hpp"

namespace temper::cublas_face {

Status axpy(CublasCall& call);
Status copy(CublasCall& call);
Status scal(CublasCall& call);
Status swap(CublasCall& call);
Status dot(CublasCall& call);
Status nrm2(CublasCall& call);
Status asum(CublasCall& call);
Status iamax(CublasCall& call);
Status iamin(CublasCall& call);

Status gemv(CublasCall& call);
Status syrk(CublasCall& call);
Status trsm(CublasCall& call);

Status gemm(CublasCall& call);
Status gemm_with_types(CublasCall& call);
Status gemm_ex(CublasCall& call);
Status lt_matmul(CublasCall& call);

Status note_workspace(CublasCall& call);
Status forget_workspace(CublasCall& call);

}  // namespace temper::cublas_face
