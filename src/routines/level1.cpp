#include "core/routine.hpp"
#include "routines/arguments.hpp"
#include "routines/routines.hpp"
#include "routines/validate.hpp"

namespace temper::impl {
namespace {

constexpr int64_t kRotationParameters = 5;

/// For the routines on two vectors of one size.
Work pair_of(Operation operation, const View& x, const View& y) {
  const View a = column(x, "x");
  return {.operation = operation, .a = a, .c = column_of(a.rows, y, "y")};
}

void reduce(Queue& queue, Operation operation, const View& x, const View& result,
            const CallOptions& options) {
  const std::string_view name = finds_index(operation) ? "index" : "result";
  check_and_run(queue,
                {.operation = operation, .a = column(x, "x"), .c = column_of(1, result, name)},
                {.a = "x", .c = name}, options);
}

void reduce_pair(Queue& queue, Operation operation, const Scalar& addend, const View& x,
                 const View& y, const View& result, const CallOptions& options) {
  const Work pair = pair_of(operation, x, y);
  check_and_run(queue, {operation, addend, pair.a, pair.c, {}, column_of(1, result, "result")},
                {"x", "y", "result", "addend"}, options);
}

struct Argument {
  const View* view;
  std::string_view name;
  DType type;
  int64_t size = 1;
};

/// For the arguments of rotg and rotmg, which are nearly all written.
void require_separate_numbers(std::initializer_list<Argument> numbers) {
  for (const Argument& number : numbers) {
    const View view = column_of(number.size, *number.view, number.name);
    require_type(view, number.name, number.type);
    require_distinct_elements(view, number.name);
    if (view.batch != 1 || !view.batch_offsets.empty() ||
        (view.conjugated && is_complex(view.type))) {
      reject("{} must be neither a batch nor conjugated", number.name);
    }
    for (const Argument* other = numbers.begin(); other != &number; ++other) {
      require_apart(*other->view, other->name, view, number.name);
    }
  }
}

}  // namespace

void rotg(Queue& queue, const View& a, const View& b, const View& c, const View& s,
          const CallOptions& options) {
  as_routine("rotg", [&] {
    require_types(Operation::rotg, a.type, a.type);
    require_separate_numbers(
        {{&a, "a", a.type}, {&b, "b", a.type}, {&c, "c", real_of(a.type)}, {&s, "s", a.type}});
    run(queue, {Operation::rotg, {.device = &c}, a, {}, {.device = &s}, b}, options);
  });
}

void rotmg(Queue& queue, const View& d1, const View& d2, const View& x1, const View& y1,
           const View& parameters, const CallOptions& options) {
  as_routine("rotmg", [&] {
    const DType type = d1.type;
    require_types(Operation::rotmg, type, type);
    require_separate_numbers({{&d1, "d1", type},
                              {&d2, "d2", type},
                              {&x1, "x1", type},
                              {&y1, "y1", type},
                              {&parameters, "parameters", type, kRotationParameters}});
    run(queue,
        {Operation::rotmg,
         {.device = &x1},
         d1,
         column(parameters, "parameters"),
         {.device = &y1},
         d2},
        options);
  });
}

void rot(Queue& queue, const View& x, const View& y, const Scalar& c, const Scalar& s,
         const CallOptions& options) {
  as_routine("rot", [&] {
    require_real(c, "c");
    Work work = pair_of(Operation::rot, x, y);
    work.alpha = c;
    work.beta = s;
    check_and_run(queue, work, {"x", "", "y", "c", "s"}, options);
  });
}

void rotm(Queue& queue, const View& x, const View& y, const View& parameters,
          const CallOptions& options) {
  as_routine("rotm", [&] {
    Work work = pair_of(Operation::rotm, x, y);
    work.b = column_of(kRotationParameters, parameters, "parameters");
    check_and_run(queue, work, {"x", "parameters", "y"}, options);
  });
}

void swap(Queue& queue, const View& x, const View& y, const CallOptions& options) {
  as_routine("swap", [&] {
    check_and_run(queue, pair_of(Operation::swap, x, y), {"x", "", "y"}, options);
  });
}

void scal(Queue& queue, const Scalar& alpha, const View& x, const CallOptions& options) {
  as_routine("scal", [&] {
    const View vector = column(x, "x");
    check_and_run(queue, {.operation = Operation::scal, .alpha = alpha, .a = vector, .c = vector},
                  {.c = "x"}, options);
  });
}

void copy(Queue& queue, const View& x, const View& y, const CallOptions& options) {
  as_routine("copy", [&] {
    check_and_run(queue, pair_of(Operation::copy, x, y), {"x", "", "y"}, options);
  });
}

void axpy(Queue& queue, const Scalar& alpha, const View& x, const View& y,
          const CallOptions& options) {
  as_routine("axpy", [&] {
    Work work = pair_of(Operation::axpy, x, y);
    work.alpha = alpha;
    work.beta.value = 1;
    check_and_run(queue, work, {"x", "", "y"}, options);
  });
}

void dot(Queue& queue, const View& x, const View& y, const View& result,
         const CallOptions& options) {
  as_routine("dot", [&] { reduce_pair(queue, Operation::dot, {}, x, y, result, options); });
}

void sdsdot(Queue& queue, const Scalar& addend, const View& x, const View& y, const View& result,
            const CallOptions& options) {
  as_routine("sdsdot",
             [&] { reduce_pair(queue, Operation::sdsdot, addend, x, y, result, options); });
}

void nrm2(Queue& queue, const View& x, const View& result, const CallOptions& options) {
  as_routine("nrm2", [&] { reduce(queue, Operation::nrm2, x, result, options); });
}

void asum(Queue& queue, const View& x, const View& result, const CallOptions& options) {
  as_routine("asum", [&] { reduce(queue, Operation::asum, x, result, options); });
}

void sum(Queue& queue, const View& x, const View& result, const CallOptions& options) {
  as_routine("sum", [&] { reduce(queue, Operation::sum, x, result, options); });
}

void iamax(Queue& queue, const View& x, const View& index, const CallOptions& options) {
  as_routine("iamax", [&] { reduce(queue, Operation::iamax, x, index, options); });
}

void iamin(Queue& queue, const View& x, const View& index, const CallOptions& options) {
  as_routine("iamin", [&] { reduce(queue, Operation::iamin, x, index, options); });
}

void imax(Queue& queue, const View& x, const View& index, const CallOptions& options) {
  as_routine("imax", [&] { reduce(queue, Operation::imax, x, index, options); });
}

void imin(Queue& queue, const View& x, const View& index, const CallOptions& options) {
  as_routine("imin", [&] { reduce(queue, Operation::imin, x, index, options); });
}

}  // namespace temper::impl
