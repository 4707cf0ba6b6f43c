#include "cli/peers/peer.hpp"
#include "core/error.hpp"
#include "device/shared_library.hpp"

namespace temper::impl::cli {
namespace {

// From clblast_c.h and cl_platform.h. Scalars go by value, so their types must be passed in the
// same registers as cl_float2 and cl_double2: unions with a vector and with two plain numbers.
template <typename Real>
union Pair {
  Real parts[2];
  Real vector __attribute__((vector_size(2 * sizeof(Real))));
};

template <typename Value>
using Gemm = int(int layout, int trans_a, int trans_b, size_t m, size_t n, size_t k, Value alpha,
                 void* a, size_t a_offset, size_t lda, void* b, size_t b_offset, size_t ldb,
                 Value beta, void* c, size_t c_offset, size_t ldc, void** queue, void** event);
template <typename Value>
using StridedGemm = int(int layout, int trans_a, int trans_b, size_t m, size_t n, size_t k,
                        Value alpha, void* a, size_t a_offset, size_t lda, size_t a_stride, void* b,
                        size_t b_offset, size_t ldb, size_t b_stride, Value beta, void* c,
                        size_t c_offset, size_t ldc, size_t c_stride, size_t batch, void** queue,
                        void** event);

void check(int status) {
  if (status != 0) fail(ErrorKind::unsupported, "it returned the status {}", status);
}

class Clblast : public Peer {
 public:
  Clblast(SharedLibrary library, Queue& queue) : library_(std::move(library)), queue_(queue) {}

  Entrant enter(const Call& call, Trial& trial) override {
    if (call.routine != "gemm") fail(ErrorKind::unsupported, "only its gemm is compared");
    // Its f16 product also sums in f16, which is another problem.
    require_type_among(call.shape, {DType::f32, DType::f64, DType::c32, DType::c64});
    switch (call.shape.type) {
      case DType::f32: return enter_as<float>('S', call.shape, trial);
      case DType::f64: return enter_as<double>('D', call.shape, trial);
      case DType::c32: return enter_as<Pair<float>>('C', call.shape, trial);
      default: return enter_as<Pair<double>>('Z', call.shape, trial);
    }
  }

 private:
  template <typename Value>
  Entrant enter_as(char prefix, const Shape& shape, Trial& trial) {
    const std::string name = fmt::format("CLBlast{}gemm", prefix);
    auto* plain = library_.function<Gemm<Value>>(name.c_str());
    auto* strided = library_.function<StridedGemm<Value>>((name + "StridedBatched").c_str());
    const BlasSizes sizes(shape);
    const int trans_a = cblas_transpose(shape.trans_a);
    const int trans_b = cblas_transpose(shape.trans_b);
    Value one{};
    store_element(shape.type, 1, reinterpret_cast<std::byte*>(&one));

    const auto gemm = [=, this, a = trial.a(), b = trial.b(), c = trial.c()] {
      const auto& [m, n, k, batch, lda, ldb, ldc] = sizes;
      void* queue = queue_.stream().native();
      if (batch == 1) {
        check(plain(kCblasColumnMajor, trans_a, trans_b, m, n, k, one, a.memory.handle, a.offset,
                    lda, b.memory.handle, b.offset, ldb, Value{}, c.memory.handle, c.offset, ldc,
                    &queue, nullptr));
      } else {
        check(strided(kCblasColumnMajor, trans_a, trans_b, m, n, k, one, a.memory.handle, a.offset,
                      lda, a.batch_stride, b.memory.handle, b.offset, ldb, b.batch_stride, Value{},
                      c.memory.handle, c.offset, ldc, c.batch_stride, batch, &queue, nullptr));
      }
    };
    return entrant_for(trial, gemm, [this] { queue_.stream().finish(); });
  }

  SharedLibrary library_;
  Queue& queue_;
};

}  // namespace

std::unique_ptr<Peer> open_clblast(Queue& queue) {
  if (queue.target().device.backend() != Backend::opencl) {
    fail(ErrorKind::no_device, "it needs an OpenCL device");
  }
  auto library = SharedLibrary::open({"libclblast.so.1", "libclblast.so"});
  if (!library) fail(ErrorKind::no_device, "libclblast.so.1 was not found");
  return std::make_unique<Clblast>(std::move(*library), queue);
}

}  // namespace temper::impl::cli
