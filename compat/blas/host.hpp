// The machine's own BLAS.
#pragma once

#include "compat/blas/entry.hpp"
#include "compat/blas/operand.hpp"

namespace temper::system_blas {

/// c = alpha * a * b + beta * c, for general dense operands.
struct Product {
  Number alpha;
  Operand a;
  Operand b;
  Number beta;
  Operand c;
};

/// Of the integers that a library's Fortran functions take, which their names do not tell. It is 0
/// unless `library`, with those that it needs, is a BLAS that returns results as gfortran does.
int integer_bits_of(void* library);

/// Null if there is no other BLAS, or if it lacks the function.
void* host_function(const char* name);

/// Fills in `entry.host`. Returns false if that stays null.
bool find_host_function(Entry& entry);

bool has_host_blas();

/// The same product, transposed if that is needed for c to be stored by columns.
Product with_c_by_columns(const Product& product);

/// Without `gemms` there must be a host BLAS. c must be stored by columns.
void multiply_on_host(const Product& product, const Gemms* gemms = nullptr);

/// The same for one triangle of c. It needs only the host's gemm.
void multiply_triangle_on_host(const Product& product, temper_triangle triangle);

/// Measures the host BLAS on one core, in f64. It takes about 200 us with an optimised library.
double host_flops_per_core(const Gemms* gemms);

}  // namespace temper::system_blas
