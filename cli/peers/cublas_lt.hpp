#pragma once

#include "cli/peers/peer.hpp"
#include "os/shared_library.hpp"

namespace temper::impl::cli::cublas {

/// cuBLASLt, whose caller chooses among its kernels for a product.
class Lt {
 public:
  /// `library` is cuBLAS, which brings cuBLASLt with it. `handle` serves both.
  Lt(SharedLibrary library, void* handle, Queue& queue);

  /// Those that its heuristic likes best; none if it refuses the product.
  std::vector<Binder> algorithms_for(const Shape& shape, const Trial& trial);

 private:
  using Descriptor = std::shared_ptr<void>;

  template <typename... Arguments>
  Descriptor create(const std::string& kind, Arguments... arguments) const;
  template <typename Value>
  void set(const std::string& kind, const Descriptor& descriptor, int attribute, Value value) const;
  Descriptor layout_of(const View& view, Transpose transpose, int64_t batch) const;

  SharedLibrary library_;
  void* handle_;
  Queue& queue_;
  Buffer workspace_;
};

}  // namespace temper::impl::cli::cublas
