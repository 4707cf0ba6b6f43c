#include "compat/clblast/opencl.hpp"

#include <temper/temper.hpp>

namespace temper::clblast_face {

const OpenCl& opencl() {
  // Never destroyed, because a program may call from its own destructors.
  static const OpenCl* const loaded = []() -> const OpenCl* {
    const auto library = impl::SharedLibrary::open(impl::opencl_library_names());
    return library ? new OpenCl{*library} : nullptr;
  }();
  if (loaded == nullptr) throw Error(TEMPER_NO_DEVICE, "the OpenCL loader is not installed");
  return *loaded;
}

}  // namespace temper::clblast_face
