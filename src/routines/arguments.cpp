#include "routines/arguments.hpp"

#include "core/routine.hpp"
#include "routines/validate.hpp"

namespace temper::impl {
namespace {

std::string_view kind_of(const View& view) {
  if (view.structure == Structure::symmetric) return "symmetric";
  if (view.structure == Structure::hermitian) return "Hermitian";
  if (view.structure == Structure::triangular) return "triangular";
  return view.is_plain() ? "general" : "banded";
}

View of_kind(bool is_of_kind, const View& view, std::string_view name, std::string_view wanted) {
  if (!is_of_kind) reject("{} is a {} view; it must be {}", name, kind_of(view), wanted);
  require_in_bounds(view, name);
  return view;
}

bool takes_batches(Operation operation) {
  return operation == Operation::gemm || operation == Operation::gemv ||
         operation == Operation::axpy || operation == Operation::convgemm;
}

void require_output(const View& view, std::string_view name) {
  if (view.conjugated && is_complex(view.type))
    reject("{} is conjugated; only inputs can be", name);
  require_distinct_elements(view, name);
}

/// Each element is then read before it is written, by the one work-item.
bool are_the_same(const View& x, const View& y) {
  const auto place = [](const View& view) {
    Layout layout = view;
    normalize_strides(layout);
    return std::tuple(view.memory.whole(), view.memory.start + view.offset * size_of(view.type),
                      layout.row_stride, layout.col_stride, layout.batch_stride, view.is_plain());
  };
  return place(x) == place(y) && std::ranges::equal(x.batch_offsets, y.batch_offsets);
}

}  // namespace

View general(const View& view, std::string_view name) {
  return of_kind(view.is_plain(), view, name, "general and dense");
}

View general_or_banded(const View& view, std::string_view name) {
  return of_kind(view.structure == Structure::general, view, name, "general");
}

View symmetric_or_hermitian(const View& view, std::string_view name) {
  return of_kind(view.is_mirrored(), view, name, "symmetric or Hermitian");
}

View triangular(const View& view, std::string_view name) {
  return of_kind(view.structure == Structure::triangular, view, name, "triangular");
}

View column(const View& view, std::string_view name) {
  if (view.rows != 1 && view.cols != 1) {
    reject("{} is {}x{}; a vector has one column or one row", name, view.rows, view.cols);
  }
  return view.cols == 1 ? general(view, name) : transposed(general(view, name));
}

View column_of(int64_t size, const View& view, std::string_view name) {
  const View result = column(view, name);
  if (result.rows != size) reject("{} has {} elements; it must have {}", name, result.rows, size);
  return result;
}

void require_dense(const View& view, std::string_view name) {
  if (view.storage() != Storage::dense) reject("{} is banded or packed; it must be dense", name);
}

void require_real(const Scalar& scalar, std::string_view name) {
  const auto is_real = [](Number value) { return value.imag() == 0; };
  if (!is_real(scalar.value) || !std::ranges::all_of(scalar.per_matrix, is_real) ||
      (scalar.device != nullptr && is_complex(scalar.device->type))) {
    reject("{} is complex; it must be real", name);
  }
}

void require_type(const View& view, std::string_view name, DType type) {
  if (view.type != type) reject("{} is {}; it must be {}", name, name_of(view.type), name_of(type));
}

void check_and_run(Queue& queue, const Work& work, const Names& names, const CallOptions& options) {
  const Operation operation = work.operation;
  const View& c = work.c;
  if (!names.b.empty() && work.a.type != work.b.type) {
    reject("{} is {} but {} is {}; they must have one type", names.a, name_of(work.a.type), names.b,
           name_of(work.b.type));
  }
  require_types(operation, work.a.type, c.type);
  require_output(c, names.c);
  const bool changes_a = is_among(operation, Operation::swap, Operation::rotm);
  if (changes_a) require_output(work.a, names.a);

  for (const auto& [view, name] :
       {std::pair{&work.a, names.a}, {&work.b, names.b}, {&c, names.c}}) {
    if (name.empty()) continue;
    if (!takes_batches(operation) && (view->batch != 1 || !view->batch_offsets.empty())) {
      reject("{} is a batch; only gemm, gemv, axpy and convgemm take one", name);
    }
    require_batch(*view, name, c.batch);
    const bool is_aligned_with_c =
        is_pointwise(operation) && !(operation == Operation::rotm && view == &work.b);
    if (view == &c || (is_aligned_with_c && are_the_same(*view, c))) continue;
    require_apart(*view, name, c, names.c);
  }
  if (operation == Operation::rotm) require_apart(work.b, names.b, work.a, names.a);

  // One value for a batch of one is a host value, which a routine's steps can share.
  Work plain = work;
  for (const auto& [scalar, name] :
       {std::pair{&plain.alpha, names.alpha}, {&plain.beta, names.beta}}) {
    require_scalar(*scalar, name, accumulator_of(work.a.type), c.batch);
    if (scalar->per_matrix.size() == 1 && !takes_batches(operation)) {
      *scalar = {.value = scalar->per_matrix.front()};
    }
    if (scalar->device == nullptr) continue;
    require_apart(*scalar->device, name, c, names.c);
    if (changes_a) require_apart(*scalar->device, name, work.a, names.a);
  }
  run(queue, plain, options);
}

}  // namespace temper::impl
