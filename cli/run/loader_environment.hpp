#pragma once

#include <string>

namespace temper::impl::cli {

/// Sets this process's variables so that the program, and those that it starts, load Temper's
/// libblas.so.3 and libclblast.so, and find what the first lacks in the host BLAS.
void put_faces_in_place(const std::string& program);

/// For a program of which no call was reported. `loaded_cublas` is empty, or names one that it had.
std::string why_unreached(const std::string& program, const std::string& loaded_cublas);

}  // namespace temper::impl::cli
