// cublasLtMatmul: d = activation(alpha * a * b + beta * c + bias).

#include <temper/expression.hpp>

#include "compat/cublas/routines.hpp"

namespace temper::cublas_face {
namespace {

enum class Operation {
  compute_type = 0,
  scale_type = 1,
  pointer_mode = 2,
  transpose_a = 3,
  transpose_b = 4,
  transpose_c = 5,
  fill_mode = 6,
  epilogue = 7,
  bias = 8,
  bias_batch_stride = 10,
  units = 15,
  a_scale = 17,
  b_scale = 18,
  c_scale = 19,
  d_scale = 20,
  largest_of_d = 21,
  bias_type = 26,
};

enum class Layout { type, order, rows, cols, lead, batch, batch_stride, plane_offset, batch_mode };

constexpr int32_t kNoEpilogue = 1, kRelu = 2, kBias = 4, kGelu = 32;

/// One of cuBLASLt's opaque descriptions, whose attributes are a `Name`.
template <typename Name>
class Description {
 public:
  explicit Description(CublasCall& call) : call_(call), handle_(call.next_pointer()) {}

  template <typename Value = int32_t>
  Value get(Name name) const {
    Value value = {};
    call_.require(read(name, value));
    return value;
  }

  /// For an attribute that an earlier release may lack.
  int32_t get_or(Name name, int32_t otherwise) const {
    int32_t value = 0;
    return read(name, value) ? value : otherwise;
  }

  bool is_null() const { return handle_ == nullptr; }

 private:
  template <typename Value>
  bool read(Name name, Value& value) const {
    const auto function = std::is_same_v<Name, Layout> ? call_.lt().cublasLtMatrixLayoutGetAttribute
                                                       : call_.lt().cublasLtMatmulDescGetAttribute;
    size_t written = 0;
    return handle_ != nullptr &&
           function(handle_, static_cast<int>(name), &value, sizeof value, &written) == kSuccess;
  }

  CublasCall& call_;
  const void* handle_;
};

struct Operand {
  explicit Operand(CublasCall& call) : data(call.next_pointer()), layout(call) {}

  Type type(CublasCall& call) const { return call.type_of(layout.get(Layout::type)); }

  /// A batch even of one. cuBLASLt has rules of its own for any order but by columns.
  View view(CublasCall& call) const {
    using enum Layout;
    const auto stride = layout.get<int64_t>(batch_stride);
    const View first = call.matrix({}, data, this->type(call), layout.get<int64_t>(rows),
                                   layout.get<int64_t>(cols), layout.get<int64_t>(lead));
    call.require(layout.get(order) == 0 && layout.get<int64_t>(plane_offset) == 0 &&
                 layout.get_or(batch_mode, 0) == 0 && stride >= 0 && first.rows > 0 &&
                 first.cols > 0 && layout.get(batch) > 0);
    return batched(first, layout.get(batch), stride);
  }

  const void* data;
  Description<Layout> layout;
};

/// Nothing that only cuBLASLt does is asked for.
bool is_plain(const Description<Operation>& operation) {
  using enum Operation;
  constexpr int32_t kWholeMatrix = 2;
  return operation.get(transpose_c) == 0 && operation.get(fill_mode) == kWholeMatrix &&
         operation.get(units) == 0 &&
         std::ranges::all_of(std::array{a_scale, b_scale, c_scale, d_scale, largest_of_d},
                             [&](Operation name) { return operation.get<void*>(name) == nullptr; });
}

Expression activated(int32_t epilogue, const Expression& sum) {
  if ((epilogue & kRelu) != 0) return maximum(sum, Expression::constant(0));
  return (epilogue & kGelu) != 0 ? gelu_tanh(sum) : sum;
}

View bias_of(CublasCall& call, const Description<Operation>& operation, const View& d) {
  const auto type = static_cast<Type>(d.type);
  const int32_t stated = operation.get_or(Operation::bias_type, -1);
  call.require(stated == -1 || type_of(stated) == type);
  const View column =
      call.matrix({}, operation.get<void*>(Operation::bias), type, d.rows, 1, d.rows);
  return batched(column, d.batch, operation.get<int64_t>(Operation::bias_batch_stride));
}

bool have_same_shape(const View& x, const View& y) {
  return x.rows == y.rows && x.cols == y.cols && x.batch == y.batch && x.type == y.type;
}

}  // namespace

Status lt_matmul(CublasCall& call) {
  const Description<Operation> operation(call);
  const void* alpha_at = call.next_pointer();
  const Operand a_operand(call), b_operand(call);
  const void* beta_at = call.next_pointer();
  const Operand c_operand(call), d_operand(call);
  call.next_pointer();  // Any algorithm gives the same product.
  const Workspace workspace = {call.next_pointer(), static_cast<size_t>(call.next_long())};
  auto* stream = static_cast<CUstream_st*>(call.next_pointer());

  const Type input = a_operand.type(call);
  if (!call.may_take({Routine::gemm, input, INT32_MAX, INT32_MAX, INT32_MAX})) return kLeftToCublas;
  const View a = call.transpose_of(operation.get(Operation::transpose_a))(a_operand.view(call));
  const View b = call.transpose_of(operation.get(Operation::transpose_b))(b_operand.view(call));
  const View d = d_operand.view(call);
  const auto computation =
      computation_of(operation.get(Operation::compute_type), input, static_cast<Type>(d.type));
  const int32_t epilogue = operation.get(Operation::epilogue);
  const int32_t activation = epilogue & ~kBias;
  const int32_t pointer_mode = operation.get(Operation::pointer_mode);
  call.require(is_plain(operation) && !c_operand.layout.is_null() && a.type == b.type &&
               a.batch == d.batch && b.batch == d.batch && a.rows == d.rows && b.cols == d.cols &&
               a.cols == b.rows && (pointer_mode == 0 || pointer_mode == 1));
  // cuBLASLt has no epilogue for complex types, and only a bias for f64.
  call.require(epilogue == kNoEpilogue ||
               (!compat::is_complex(input) &&
                (epilogue == kBias ||
                 (input != Type::f64 && (activation == kRelu || activation == kGelu)))));
  if (!computation || type_of(operation.get(Operation::scale_type)) != computation->scalars ||
      !call.takes_under({Routine::gemm, input, d.rows, d.cols, a.cols, d.batch},
                        {stream, workspace, pointer_mode == 1, computation->may_round})) {
    return kLeftToCublas;
  }

  const Type scalars = computation->scalars;
  const bool reads_c = pointer_mode == 1 || call.number_at(beta_at, scalars) != 0.0;
  const View c = reads_c ? c_operand.view(call) : d;
  call.require(have_same_shape(c, d));
  const bool is_in_place =
      c.memory == d.memory && c.col_stride == d.col_stride && c.batch_stride == d.batch_stride;
  const Scalar alpha = call.factor(alpha_at, scalars), beta = call.scalar(beta_at, scalars);
  if (epilogue == kNoEpilogue && is_in_place) {
    return call.run([&](Queue& queue) { temper::gemm(queue, alpha, a, b, beta, d); });
  }

  // A beta on the device may be 0, and c must then not be read; an expression cannot say that.
  if (pointer_mode == 1) return kLeftToCublas;
  const auto times = [&](const void* scalar, const Expression& term) {
    const std::complex<double> value = call.number_at(scalar, scalars);
    if (value == 1.0) return term;
    return compat::is_complex(input) ? value * term : value.real() * term;
  };
  Expression sum = times(alpha_at, matmul(a, b));
  if (reads_c) sum = sum + times(beta_at, c);
  if ((epilogue & kBias) != 0) sum = sum + bias_of(call, operation, d);
  return call.run([&](Queue& queue) { assign(queue, d, activated(epilogue, sum)); });
}

}  // namespace temper::cublas_face
