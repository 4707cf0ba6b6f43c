#include <CL/cl_platform.h>
#include <algorithm>
#include "cli/peers/peer.hpp"
#include "core/error.hpp"
#include "os/log.hpp"
#include "os/paths.hpp"
#include "os/shared_library.hpp"

namespace temper::impl::cli {
namespace {

// From clblast_c.h.
constexpr int kLower = 122;
constexpr int kNonUnit = 131;
constexpr int kLeft = 141;

/// A buffer, an offset, and an increment or a leading dimension.
using Place = std::tuple<void*, size_t, size_t>;

Place vector_at(const View& view) { return {view.memory.handle, view.offset, increment_of(view)}; }

Place matrix_at(const View& view, Transpose transpose = Transpose::none) {
  return {view.memory.handle, view.offset,
          leading_dimension_of(view, transpose != Transpose::none)};
}

std::tuple<void*, size_t> result_in(const View& view) { return {view.memory.handle, view.offset}; }

template <typename Value>
Value scalar_of(DType type, Number number) {
  Value value{};
  store_element(type, number, reinterpret_cast<std::byte*>(&value));
  return value;
}

[[noreturn]] void pass_over(const WorkloadRow& call) {
  fail(ErrorKind::unsupported, "this {} is not compared with it", call.routine);
}

/// Temper's own CLBlast brings libtemper with it, which this program does not otherwise load.
bool is_tempers(const SharedLibrary& library) {
  if (std::ranges::none_of(SharedLibrary::names_of("temper", 1), SharedLibrary::is_loaded))
    return false;
  log::warn("{} is Temper's own, so that is what is timed as CLBlast", library.name());
  return true;
}

class Clblast : public Peer {
 public:
  Clblast(SharedLibrary library, Queue& queue)
      : library_(std::move(library)), queue_(queue), is_tempers_(is_tempers(library_)) {}

  Entrant enter(const WorkloadRow& call, Trial& trial, Timing timing) override {
    const Binder bind = [this, &call, &trial] { return prepare(call, trial); };
    const Verdict verdict = trial.check([&] {
      // CLBlast writes only the low half of an index.
      if (const View& index = trial.result(); index.type == DType::i64) {
        queue_.stream().write(index.memory, index.offset * size_of(index.type),
                              std::array<std::byte, sizeof(int64_t)>{});
      }
      bind()();
    });
    return {verdict, round_of(bind, trial, queue_.stream(), timing)};
  }

  // It has no function for that, but its file is named for it.
  std::string version() const override {
    const std::string name = to_utf8(to_path(library_.file_of("CLBlastSgemm")).filename());
    return name.substr(std::min(name.find_first_of("0123456789"), name.size()));
  }

 private:
  std::function<void()> prepare(const WorkloadRow& call, const Trial& trial) {
    const Shape& shape = call.shape;
    if (shape.out_type != usual_out_type(find_routine(call.routine), shape.type)) pass_over(call);
    switch (shape.type) {
      case DType::f32: return prepare_as<float>("S", call, trial);
      case DType::f64: return prepare_as<double>("D", call, trial);
      case DType::c32: return prepare_as<cl_float2>("C", call, trial);
      case DType::c64: return prepare_as<cl_double2>("Z", call, trial);
      default:
        // The real CLBlast also sums f16 in f16, which is another problem.
        if (shape.type != DType::f16 || !is_tempers_) pass_over(call);
        return prepare_as<uint16_t>("H", call, trial);
    }
  }

  template <typename Value>
  std::function<void()> prepare_as(const std::string& letter, const WorkloadRow& call,
                                   const Trial& trial) {
    using std::tuple;
    const Shape& shape = call.shape;
    const std::string& routine = call.routine;
    const std::string name = letter + routine;
    const int64_t m = shape.m, n = shape.n, k = shape.k;
    const auto [a, b, c, alpha_value, beta_value] = BlasArguments(trial);
    const auto alpha = scalar_of<Value>(shape.type, alpha_value);
    const auto beta = tuple(scalar_of<Value>(shape.type, beta_value));
    const int layout = kCblasColumnMajor;
    const int trans_a = cblas_transpose(shape.trans_a);
    const bool is_real = !is_complex(shape.type);

    if (routine == "gemm") {
      const tuple head(layout, trans_a, cblas_transpose(shape.trans_b), m, n, k, alpha);
      const auto a_place = matrix_at(a, shape.trans_a);
      const auto b_place = matrix_at(b, shape.trans_b);
      if (shape.batch == 1) return bound(name, head, a_place, b_place, beta, matrix_at(c));
      return bound(name + "StridedBatched", head, a_place, tuple(a.batch_stride), b_place,
                   tuple(b.batch_stride), beta, matrix_at(c), tuple(c.batch_stride, shape.batch));
    }
    if (shape.batch > 1 || shape.trans_b != Transpose::none) pass_over(call);

    if (routine == "axpy") return bound(name, tuple(n, alpha), vector_at(a), vector_at(c));
    if (routine == "dot")
      return bound(is_real ? name : name + 'u', tuple(n), result_in(c), vector_at(a), vector_at(b));
    if (routine == "nrm2" && is_real) return bound(name, tuple(n), result_in(c), vector_at(a));
    if (routine == "iamax")
      return bound('i' + letter + "amax", tuple(n), result_in(c), vector_at(a));

    if (routine == "gemv")
      return bound(name, tuple(layout, trans_a, m, n, alpha), matrix_at(a, shape.trans_a),
                   vector_at(b), beta, vector_at(c));
    if (routine == "symv" && is_real)
      return bound(name, tuple(layout, kLower, n, alpha), matrix_at(a), vector_at(b), beta,
                   vector_at(c));
    if (routine == "ger")
      return bound(is_real ? name : name + 'u', tuple(layout, m, n, alpha), vector_at(a),
                   vector_at(b), matrix_at(c));
    if (routine == "trsv")
      return bound(name, tuple(layout, kLower, trans_a, kNonUnit, n), matrix_at(a, shape.trans_a),
                   vector_at(c));
    if (routine == "omatcopy")
      return bound(name, tuple(layout, trans_a, m, n, alpha), matrix_at(a, shape.trans_a),
                   matrix_at(c));

    if (routine == "symm")
      return bound(name, tuple(layout, kLeft, kLower, m, n, alpha), matrix_at(a), matrix_at(b),
                   beta, matrix_at(c));
    if (routine == "syrk")
      return bound(name, tuple(layout, kLower, trans_a, n, k, alpha), matrix_at(a, shape.trans_a),
                   beta, matrix_at(c));
    if (routine == "trmm" || routine == "trsm")
      return bound(name, tuple(layout, kLeft, kLower, trans_a, kNonUnit, m, n, alpha),
                   matrix_at(a, shape.trans_a), matrix_at(c));
    pass_over(call);
  }

  /// A call whose arguments are the members of the tuples, then the queue and no event.
  template <typename... Tuples>
  std::function<void()> bound(const std::string& name, const Tuples&... groups) {
    return std::apply([&](auto... arguments) { return bound_to(name, arguments...); },
                      std::tuple_cat(groups...));
  }

  template <typename... Arguments>
  std::function<void()> bound_to(const std::string& name, Arguments... arguments) {
    auto* function = library_.function<int(Arguments..., void** queue, void** event)>(
        ("CLBlast" + name).c_str());
    return [=, queue = queue_.stream().native()]() mutable {
      const int status = function(arguments..., &queue, nullptr);
      if (status != 0) fail(ErrorKind::unsupported, "it returned the status {}", status);
    };
  }

  SharedLibrary library_;
  Queue& queue_;
  bool is_tempers_;
};

}  // namespace

std::unique_ptr<Peer> open_clblast(Queue& queue) {
  if (queue.target().device.backend() != Backend::opencl) {
    fail(ErrorKind::no_device, "it needs an OpenCL device");
  }
  const std::vector<std::string> names = SharedLibrary::names_of("clblast", 1);
  auto library = SharedLibrary::open(names);
  if (!library) fail(ErrorKind::no_device, "{} was not found", names.front());
  return std::make_unique<Clblast>(std::move(*library), queue);
}

}  // namespace temper::impl::cli
