// Preloaded over libtemper, this makes a queue "from CUDA" run on the OpenCL device, for pointers
// to the host's memory. So the results of the face can be checked without a GPU.

#include <dlfcn.h>

#include <cstring>
#include <list>
#include <temper/expression.hpp>

namespace {

using temper::detail::bytes_of;

/// Device copies of what a call's operands cover, which go back to the host at the end.
class Copies {
 public:
  explicit Copies(temper_queue* queue) : queue_(queue) {}
  Copies(Copies&&) = delete;
  ~Copies() {
    for (const auto& [buffer, host, before] : copies_) {
      std::string after = before;
      temper_buffer_read(queue_, buffer, 0, std::ssize(after), after.data());
      if (after != before) std::memcpy(host, after.data(), after.size());
      temper_buffer_release(buffer);
    }
  }

  const temper_view* of(const temper_view* given) {
    temper_view& view = views_.emplace_back(*given);
    int64_t last =
        view.offset + (view.rows - 1) * view.row_stride + (view.cols - 1) * view.col_stride;
    if (view.batch_kind == TEMPER_BATCH_STRIDED) last += (view.batch - 1) * view.batch_stride;
    if (view.batch_kind == TEMPER_BATCH_POINTERS) {
      const std::span pointers(static_cast<char**>(view.memory), view.batch);
      char* lowest = std::ranges::min(pointers);
      std::vector<int64_t>& offsets = offsets_.emplace_back();
      for (const char* pointer : pointers) offsets.push_back((pointer - lowest) / bytes(view, 1));
      last += std::ranges::max(offsets);
      view.memory = lowest;
      view.batch_kind = TEMPER_BATCH_OFFSETS;
      view.batch_offsets = offsets.data();
    }
    copy(view, last);
    return &view;
  }

  const temper_scalar* of(const temper_scalar* given) {
    temper_scalar& scalar = scalars_.emplace_back(*given);
    if (scalar.on_device != nullptr) scalar.on_device = of(scalar.on_device);
    return &scalar;
  }

  const temper_expression* of(const temper_expression* given) {
    expression_ = *given;
    expression_.inputs = of(given->inputs, given->input_count);
    expression_.outputs = of(given->outputs, given->output_count);
    return &expression_;
  }

  static const temper_options* of(const temper_options* options) { return options; }

 private:
  struct Copy {
    temper_buffer* buffer;
    void* host;
    std::string before;
  };

  static int64_t bytes(const auto& operand, int64_t count) {
    return bytes_of(static_cast<temper::Type>(operand.type), count);
  }

  temper_array* of(const temper_array* first, size_t count) {
    std::vector<temper_array>& arrays = arrays_.emplace_back(first, first + count);
    for (temper_array& array : arrays) {
      int64_t last = array.offset;
      for (int axis = 0; axis < array.rank; ++axis)
        last += (array.sizes[axis] - 1) * array.strides[axis];
      copy(array, last);
    }
    return arrays.data();
  }

  void copy(auto& operand, int64_t last) {
    const int64_t size = bytes(operand, last + 1);
    Copy& own = copies_.emplace_back(Copy{
        nullptr, operand.memory, {static_cast<char*>(operand.memory), static_cast<size_t>(size)}});
    temper_buffer_create(queue_, size, &own.buffer);
    temper_buffer_write(queue_, own.buffer, 0, size, own.host);
    operand.memory = own.buffer;
    operand.memory_kind = TEMPER_MEMORY_BUFFER;
  }

  temper_queue* queue_;
  std::list<Copy> copies_;
  std::list<temper_view> views_;
  std::list<temper_scalar> scalars_;
  std::list<std::vector<int64_t>> offsets_;
  std::list<std::vector<temper_array>> arrays_;
  temper_expression expression_ = {};
};

template <typename... Arguments>
temper_status on_copies(const char* name, temper_queue* queue, Arguments... arguments) {
  Copies copies(queue);
  const auto real =
      reinterpret_cast<temper_status (*)(temper_queue*, Arguments...)>(dlsym(RTLD_NEXT, name));
  return real(queue, copies.of(arguments)...);
}

using Matrix = const temper_view*;
using Number = const temper_scalar*;
using Options = const temper_options*;

}  // namespace

temper_status temper_queue_from_cuda(CUstream_st* /*stream*/, temper_queue** queue) {
  return temper_queue_create("opencl", queue);
}
temper_status temper_queue_set_cuda_stream(temper_queue* /*queue*/, CUstream_st* /*stream*/) {
  return TEMPER_SUCCESS;
}
temper_status temper_queue_set_workspace(temper_queue* /*queue*/, void* /*memory*/,
                                         int64_t /*bytes*/, temper_memory_kind /*kind*/) {
  return TEMPER_SUCCESS;
}

#define ROUTINE(name, parameters, ...)                              \
  temper_status temper_##name parameters {                          \
    return on_copies("temper_" #name, queue, __VA_ARGS__, options); \
  }
#define OF(...) (temper_queue * queue, __VA_ARGS__, Options options)

ROUTINE(axpy, OF(Number alpha, Matrix x, Matrix y), alpha, x, y)
ROUTINE(copy, OF(Matrix x, Matrix y), x, y)
ROUTINE(scal, OF(Number alpha, Matrix x), alpha, x)
ROUTINE(swap, OF(Matrix x, Matrix y), x, y)
ROUTINE(dot, OF(Matrix x, Matrix y, Matrix result), x, y, result)
ROUTINE(nrm2, OF(Matrix x, Matrix result), x, result)
ROUTINE(asum, OF(Matrix x, Matrix result), x, result)
ROUTINE(iamax, OF(Matrix x, Matrix index), x, index)
ROUTINE(iamin, OF(Matrix x, Matrix index), x, index)
ROUTINE(gemv, OF(Number alpha, Matrix a, Matrix x, Number beta, Matrix y), alpha, a, x, beta, y)
ROUTINE(syrk, OF(Number alpha, Matrix a, Number beta, Matrix c), alpha, a, beta, c)
ROUTINE(trsm, OF(Number alpha, Matrix a, Matrix b), alpha, a, b)
ROUTINE(gemm, OF(Number alpha, Matrix a, Matrix b, Number beta, Matrix c), alpha, a, b, beta, c)
ROUTINE(evaluate, OF(const temper_expression* expression), expression)
