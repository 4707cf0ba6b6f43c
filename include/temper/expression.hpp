// Fused expressions, as operators. docs/expressions.md is their manual.
#pragma once

#include <temper/expression.h>

#include <algorithm>
#include <initializer_list>
#include <map>
#include <temper/temper.hpp>

namespace temper {

/// Of a view. A batch is its first axis.
enum class Along { rows = -1, columns = -2, batch = -3 };

/// Arithmetic on views, which `assign` evaluates. It refers to the views' memory, and owns the
/// rest. A view is a matrix, or a batch of them; one row or one column repeats beside a larger
/// matrix.
class Expression {
 public:
  Expression(const View& view) : Expression(TEMPER_OP_INPUT, {}) { term_->input = array_of(view); }

  /// Numbers are arguments of the kernel, so that a new value compiles nothing.
  template <typename Number>
  requires std::is_arithmetic_v<Number> Expression(Number value)
      : Expression(TEMPER_OP_SCALAR, {}) {
    term_->node.type = std::is_integral_v<Number> ? TEMPER_I64 : TEMPER_F64;
    term_->scalar = static_cast<double>(value);
  }
  template <std::floating_point Real>
  Expression(std::complex<Real> value) : Expression(TEMPER_OP_SCALAR, {}) {
    term_->node.type = TEMPER_C64;
    term_->scalar = value;
  }

  /// A number that is compiled into the kernel.
  static Expression constant(double value) {
    Expression result(TEMPER_OP_CONSTANT, {});
    result.term_->node.type = TEMPER_F64;
    result.term_->node.real = value;
    return result;
  }

  /// Any node of <temper/expression.h>, whose arguments are filled in from these.
  Expression(const temper_node& node, std::initializer_list<Expression> arguments)
      : term_(std::make_shared<Term>()) {
    term_->node = node;
    for (const Expression& argument : arguments) {
      term_->arguments.push_back(argument.term_);
      term_->depth = std::max(term_->depth, argument.term_->depth + 1);
    }
    // Deeper ones would exhaust the stack before the library could refuse them.
    if (term_->depth > 4096) throw Error(TEMPER_UNSUPPORTED, "an expression may have 4096 nodes");
  }
  Expression(temper_operation operation, std::initializer_list<Expression> arguments)
      : Expression(node_of(operation), arguments) {}

  static temper_node node_of(temper_operation operation) {
    temper_node node{};
    node.operation = operation;
    return node;
  }

  static temper_array array_of(const View& view) {
    if (view.structure != TEMPER_GENERAL || view.storage != TEMPER_DENSE ||
        view.batch_kind > TEMPER_BATCH_STRIDED) {
      throw Error(TEMPER_INVALID_ARGUMENT,
                  "an expression takes dense views without a structure, in strided batches");
    }
    auto array = detail::blank<temper_array>();
    array.memory = view.memory;
    array.memory_bytes = view.memory_bytes;
    array.memory_kind = view.memory_kind;
    array.type = view.type;
    array.offset = view.offset;
    array.conjugated = view.conjugated;
    const auto add_axis = [&](int64_t size, int64_t stride) {
      array.sizes[array.rank] = size;
      array.strides[array.rank++] = stride;
    };
    if (view.batch_kind == TEMPER_BATCH_STRIDED) add_axis(view.batch, view.batch_stride);
    add_axis(view.rows, view.row_stride);
    add_axis(view.cols, view.col_stride);
    return array;
  }

 private:
  friend class Assignments;

  struct Term {
    temper_node node{};
    std::vector<std::shared_ptr<const Term>> arguments;
    temper_array input{};
    std::complex<double> scalar;
    int depth = 1;
  };

  std::shared_ptr<Term> term_;
};

/// Outputs with their expressions, as the library takes them.
class Assignments {
 public:
  Assignments(std::initializer_list<std::pair<View, Expression>> pairs) {
    for (const auto& [output, expression] : pairs) {
      outputs_.push_back(Expression::array_of(output));
      results_.push_back(place_of(*expression.term_));
    }
    places_.clear();
  }

  /// Valid as long as this is.
  temper_expression handle() {
    return {sizeof(temper_expression),
            nodes_.data(),
            nodes_.size(),
            inputs_.data(),
            inputs_.size(),
            nullptr,
            reinterpret_cast<const double*>(scalars_.data()),
            scalars_.size(),
            results_.data(),
            outputs_.data(),
            outputs_.size()};
  }

 private:
  /// A view that is named twice is loaded once.
  int32_t input_of(const temper_array& array) {
    const auto known = std::ranges::find_if(inputs_, [&](const temper_array& other) {
      return other.memory == array.memory && other.offset == array.offset &&
             other.type == array.type && other.rank == array.rank &&
             other.conjugated == array.conjugated && std::ranges::equal(other.sizes, array.sizes) &&
             std::ranges::equal(other.strides, array.strides);
    });
    const auto place = static_cast<int32_t>(known - inputs_.begin());
    if (known == inputs_.end()) inputs_.push_back(array);
    return place;
  }

  int32_t place_of(const Expression::Term& term) {
    if (const auto known = places_.find(&term); known != places_.end()) return known->second;
    temper_node node = term.node;
    for (size_t i = 0; i < std::min(term.arguments.size(), std::size(node.arguments)); ++i)
      node.arguments[i] = place_of(*term.arguments[i]);
    if (node.operation == TEMPER_OP_INPUT) node.arguments[0] = input_of(term.input);
    if (node.operation == TEMPER_OP_SCALAR) {
      node.arguments[0] = static_cast<int32_t>(scalars_.size());
      scalars_.push_back(term.scalar);
    }
    nodes_.push_back(node);
    return places_[&term] = static_cast<int32_t>(nodes_.size()) - 1;
  }

  std::vector<temper_node> nodes_;
  std::vector<temper_array> inputs_, outputs_;
  std::vector<std::complex<double>> scalars_;
  std::vector<int32_t> results_;
  std::map<const Expression::Term*, int32_t> places_;
};

/// Every output gets what its expression was before any output changed.
inline void assign(Queue& queue, Assignments assignments, const Options& options = {}) {
  const temper_expression expression = assignments.handle();
  detail::call(temper_evaluate, options, queue.handle(), &expression);
}

inline void assign(Queue& queue, const View& output, const Expression& expression,
                   const Options& options = {}) {
  assign(queue, {{output, expression}}, options);
}

/// A line for each kernel that `assign` would run.
inline std::string explain(Queue& queue, Assignments assignments) {
  const temper_expression expression = assignments.handle();
  return detail::get<const char*>(temper_expression_explain, queue.handle(), &expression);
}

#define TEMPER_OF_ONE(name, operation) \
  inline Expression name(const Expression& x) { return {TEMPER_OP_##operation, {x}}; }
#define TEMPER_OF_TWO(name, operation)                               \
  inline Expression name(const Expression& x, const Expression& y) { \
    return {TEMPER_OP_##operation, {x, y}};                          \
  }
// Along rows, each row gives one element, so that the result is a column.
#define TEMPER_REDUCTION(name, operation)                                              \
  inline Expression name(const Expression& x) { return {TEMPER_OP_##operation, {x}}; } \
  inline Expression name(const Expression& x, Along along) {                           \
    temper_node node = Expression::node_of(TEMPER_OP_##operation);                     \
    node.keeps_axes = node.integer_count = 1;                                          \
    node.integers[0] = static_cast<int64_t>(along);                                    \
    return {node, {x}};                                                                \
  }

// clang-format off
TEMPER_OF_ONE(operator-, NEGATIVE)  TEMPER_OF_ONE(operator!, LOGICAL_NOT)  TEMPER_OF_ONE(is_nan, IS_NAN)
TEMPER_OF_ONE(abs, ABS)             TEMPER_OF_ONE(floor, FLOOR)            TEMPER_OF_ONE(ceil, CEIL)
TEMPER_OF_ONE(conj, CONJ)           TEMPER_OF_ONE(real, REAL)              TEMPER_OF_ONE(imag, IMAG)
TEMPER_OF_ONE(exp, EXP)             TEMPER_OF_ONE(expm1, EXPM1)            TEMPER_OF_ONE(sqrt, SQRT)
TEMPER_OF_ONE(log, LOG)             TEMPER_OF_ONE(log1p, LOG1P)            TEMPER_OF_ONE(rsqrt, RSQRT)
TEMPER_OF_ONE(sin, SIN)             TEMPER_OF_ONE(cos, COS)                TEMPER_OF_ONE(tan, TAN)
TEMPER_OF_ONE(asin, ASIN)           TEMPER_OF_ONE(acos, ACOS)              TEMPER_OF_ONE(atan, ATAN)
TEMPER_OF_ONE(sinh, SINH)           TEMPER_OF_ONE(cosh, COSH)              TEMPER_OF_ONE(tanh, TANH)
TEMPER_OF_ONE(erf, ERF)             TEMPER_OF_ONE(sigmoid, SIGMOID)        TEMPER_OF_ONE(silu, SILU)
TEMPER_OF_ONE(gelu, GELU)           TEMPER_OF_ONE(gelu_tanh, GELU_TANH)

TEMPER_OF_TWO(operator+, ADD)       TEMPER_OF_TWO(operator-, SUBTRACT)     TEMPER_OF_TWO(pow, POW)
TEMPER_OF_TWO(operator*, MULTIPLY)  TEMPER_OF_TWO(operator/, DIVIDE)       TEMPER_OF_TWO(atan2, ATAN2)
TEMPER_OF_TWO(minimum, MINIMUM)     TEMPER_OF_TWO(maximum, MAXIMUM)        TEMPER_OF_TWO(matmul, MATMUL)
TEMPER_OF_TWO(operator<, LESS)      TEMPER_OF_TWO(operator<=, LESS_EQUAL)
TEMPER_OF_TWO(equal, EQUAL)         TEMPER_OF_TWO(not_equal, NOT_EQUAL)    TEMPER_OF_TWO(scaled, SCALED)
TEMPER_OF_TWO(operator&&, LOGICAL_AND)  TEMPER_OF_TWO(operator||, LOGICAL_OR)

TEMPER_REDUCTION(sum, SUM)          TEMPER_REDUCTION(max, MAX)             TEMPER_REDUCTION(argmax, ARGMAX)
TEMPER_REDUCTION(mean, MEAN)        TEMPER_REDUCTION(min, MIN)             TEMPER_REDUCTION(argmin, ARGMIN)

inline Expression operator>(const Expression& x, const Expression& y) { return y < x; }
inline Expression operator>=(const Expression& x, const Expression& y) { return y <= x; }
// clang-format on

#undef TEMPER_OF_ONE
#undef TEMPER_OF_TWO
#undef TEMPER_REDUCTION

inline Expression where(const Expression& condition, const Expression& x, const Expression& y) {
  return {TEMPER_OP_WHERE, {condition, x, y}};
}

inline Expression cast(const Expression& x, Type type) {
  temper_node node = Expression::node_of(TEMPER_OP_CAST);
  node.type = static_cast<temper_type>(type);
  return {node, {x}};
}

/// Where a matrix lies in host memory, in elements. Each matrix of a batch is batch_stride further.
template <typename Element>
struct HostMatrix {
  Element* first;
  int64_t row_stride, col_stride;
  int64_t batch_stride = 0;
};

namespace detail {

/// A view's elements without gaps, on the host and on the device.
template <typename Element>
struct PackedCopy {
  PackedCopy(const Queue& queue, const View& like)
      : count(like.batch_kind == TEMPER_BATCH_NONE ? 1 : like.batch),
        buffer(queue, static_cast<Type>(like.type),
               product_of(product_of(like.rows, like.cols), count)),
        view(column_major(buffer, like.rows, like.cols)),
        host(static_cast<size_t>(buffer.size())) {
    if (bytes_of(buffer.type(), 1) != sizeof(Element))
      throw Error(TEMPER_INVALID_ARGUMENT, "the host's element type must be the view's");
    if (like.batch_kind != TEMPER_BATCH_NONE) view = batched(view, count, like.rows * like.cols);
  }

  static int64_t product_of(int64_t x, int64_t y) {
    if (x < 0 || y < 0 || (y > 0 && x > INT64_MAX / y))
      throw Error(TEMPER_INVALID_ARGUMENT, "a size is negative, or the sizes overflow 64 bits");
    return x * y;
  }

  /// Calls `visit(the packed element, the matrix's)` for each.
  template <typename Matrix, typename Visit>
  void for_each(const Matrix& matrix, const Visit& visit) {
    auto next = host.begin();
    for (int64_t p = 0; next != host.end(); ++p) {
      for (int64_t j = 0; j < view.cols; ++j) {
        for (int64_t i = 0; i < view.rows; ++i)
          visit(*next++, matrix.first[i * matrix.row_stride + j * matrix.col_stride +
                                      p * matrix.batch_stride]);
      }
    }
  }

  int64_t count;
  Buffer buffer;
  View view;
  std::vector<Element> host;
};

}  // namespace detail

/// Copies to a view's elements, and leaves what lies between them. The host's may change at once.
template <typename Element>
void write(Queue& queue, const View& to, const HostMatrix<Element>& from) {
  detail::PackedCopy<std::remove_const_t<Element>> copy(queue, to);
  copy.for_each(from, [](auto& packed, const Element& element) { packed = element; });
  copy.buffer.write(queue, copy.host);
  assign(queue, to, copy.view);
}

/// Copies a view's elements to the host, after the queue's earlier work.
template <typename Element>
void read(Queue& queue, const View& from, const HostMatrix<Element>& to) {
  detail::PackedCopy<Element> copy(queue, from);
  assign(queue, copy.view, from);
  copy.buffer.read(queue, copy.host);
  copy.for_each(to, [](const Element& packed, Element& element) { element = packed; });
}

}  // namespace temper
