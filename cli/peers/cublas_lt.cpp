#include "cli/peers/cublas_lt.hpp"

#include <array>

#include "cli/peers/cublas_types.hpp"

namespace temper::impl::cli::cublas {
namespace {

constexpr int64_t kWorkspaceBytes = 64 * kMiB;
constexpr int kMostAlgorithms = 16;

// From cublasLt.h.
constexpr int kTransposeA = 3, kTransposeB = 4;
constexpr int kBatchCount = 5, kBatchStride = 6;
constexpr int kMostWorkspace = 1, kAlignmentOfA = 5;  // Those of B, C and D follow.

struct Suggestion {
  std::array<uint64_t, 8> algorithm;
  size_t workspace_bytes;
  int status;
  float waves;
  std::array<int, 4> reserved;
};

using Suggest = int(Handle, void* operation, void* a, void* b, void* c, void* d, void* preference,
                    int most, Suggestion* suggestions, int* count);
using Matmul = int(Handle, void* operation, const void* alpha, const void* a, void* a_layout,
                   const void* b, void* b_layout, const void* beta, const void* c, void* c_layout,
                   void* d, void* d_layout, const void* algorithm, void* workspace,
                   size_t workspace_bytes, void* stream);

}  // namespace

Lt::Lt(SharedLibrary library, void* handle, Queue& queue)
    : library_(std::move(library)),
      handle_(handle),
      queue_(queue),
      workspace_(queue.device(), kWorkspaceBytes) {}

template <typename... Arguments>
Lt::Descriptor Lt::create(const std::string& kind, Arguments... arguments) const {
  const std::string name = "cublasLt" + kind + "Create";
  auto* destroy = library_.function<int(void*)>(("cublasLt" + kind + "Destroy").c_str());
  void* made = nullptr;
  check(library_.function<int(void**, Arguments...)>(name.c_str())(&made, arguments...), name);
  return {made, destroy};
}

template <typename Value>
void Lt::set(const std::string& kind, const Descriptor& descriptor, int attribute,
             Value value) const {
  const std::string name = "cublasLt" + kind + "SetAttribute";
  auto* function = library_.function<int(void*, int, const void*, size_t)>(name.c_str());
  check(function(descriptor.get(), attribute, &value, sizeof value), name);
}

Lt::Descriptor Lt::layout_of(const View& view, Transpose transpose, int64_t batch) const {
  const bool is_transposed = transpose != Transpose::none;
  const View stored = is_transposed ? transposed(view) : view;
  Descriptor layout = create("MatrixLayout", data_type(view.type), stored.rows, stored.cols,
                             int64_t{leading_dimension_of(view, is_transposed)});
  set("MatrixLayout", layout, kBatchCount, narrowed(batch));
  set("MatrixLayout", layout, kBatchStride, view.batch_stride);
  return layout;
}

std::vector<Binder> Lt::algorithms_for(const Shape& shape, const Trial& trial) {
  const BlasArguments given(trial);
  const DType sums = accumulator_of(shape.type);
  const Descriptor product = create("MatmulDesc", compute_type(trial.problem()), data_type(sums));
  set("MatmulDesc", product, kTransposeA, operation(shape.trans_a));
  set("MatmulDesc", product, kTransposeB, operation(shape.trans_b));
  const Descriptor a = layout_of(given.a, shape.trans_a, shape.batch);
  const Descriptor b = layout_of(given.b, shape.trans_b, shape.batch);
  const Descriptor c = layout_of(given.c, Transpose::none, shape.batch);

  const Descriptor preference = create("MatmulPreference");
  set("MatmulPreference", preference, kMostWorkspace, kWorkspaceBytes);
  int attribute = kAlignmentOfA;
  for (const View* view : {&given.a, &given.b, &given.c, &given.c}) {
    const int64_t bytes = power_of_two_factor(reinterpret_cast<intptr_t>(address_of(*view)), 256);
    set("MatmulPreference", preference, attribute++, static_cast<uint32_t>(bytes));
  }
  std::array<Suggestion, kMostAlgorithms> suggestions{};
  int count = 0;
  if (library_.function<Suggest>("cublasLtMatmulAlgoGetHeuristic")(
          handle_, product.get(), a.get(), b.get(), c.get(), c.get(), preference.get(),
          kMostAlgorithms, suggestions.data(), &count) != 0) {
    return {};
  }

  auto* matmul = library_.function<Matmul>("cublasLtMatmul");
  std::vector<Binder> binders;
  for (const Suggestion& suggestion : std::span(suggestions).first(count)) {
    binders.emplace_back([=, this, &trial]() -> std::function<void()> {
      return [=, this, now = BlasArguments(trial)] {
        alignas(16) std::array<std::byte, sizeof(Number)> one{}, zero{};
        store_element(sums, 1, one.data());
        check(matmul(handle_, product.get(), one.data(), address_of(now.a), a.get(),
                     address_of(now.b), b.get(), zero.data(), address_of(now.c), c.get(),
                     address_of(now.c), c.get(), &suggestion.algorithm, workspace_.memory().handle,
                     kWorkspaceBytes, queue_.stream().native()),
              "cublasLtMatmul");
      };
    });
  }
  return binders;
}

}  // namespace temper::impl::cli::cublas
