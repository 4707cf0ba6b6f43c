#include "cli/peers/peer_call.hpp"

#include <cstring>
#include <utility>

#include "core/error.hpp"

namespace temper::impl::cli {
namespace {

/// BLAS's arguments, a letter for each:
///
///   m n k   sizes                  a b c   an operand, then its leading dimension or increment
///   * +     alpha and beta         A B C   an operand alone
///   t u     the transposes         l < d   lower, on the left, not a unit diagonal
///   r s     the result's rows and columns  o   stored by columns
std::string_view signature_of(const Routine& routine, const Shape& shape, bool is_cublas) {
  const bool is_banded = routine.storage == Storage::banded;
  const bool is_packed = routine.storage == Storage::packed;
  switch (routine.operation) {
    case Operation::gemm: return "tumnk*ab+c";
    case Operation::gemv: return is_banded ? "tmnkk*ab+c" : "tmn*ab+c";
    case Operation::symm: return "<lmn*ab+c";
    case Operation::symv: return is_banded ? "lnk*ab+c" : (is_packed ? "ln*Ab+c" : "ln*ab+c");
    case Operation::syrk: return "ltnk*a+c";
    case Operation::syr2k: return "ltnk*ab+c";
    case Operation::trmv:
    case Operation::trsv: return is_banded ? "ltdnkac" : (is_packed ? "ltdnAc" : "ltdnac");
    case Operation::trmm:
    case Operation::trsm:
      if (shape.trans_b != Transpose::none) return {};
      return is_cublas && routine.operation == Operation::trmm ? "<ltdmn*acc" : "<ltdmn*ac";
    case Operation::ger: return "mn*abc";
    case Operation::syr: return is_packed ? "ln*aC" : "ln*ac";
    case Operation::syr2: return is_packed ? "ln*abC" : "ln*abc";
    case Operation::omatcopy: return is_cublas ? "turs*a+cc" : "otmn*ac";
    case Operation::copy:
    case Operation::swap: return "nac";
    case Operation::scal: return "n*c";
    case Operation::axpy: return "n*ac";
    case Operation::rot: return "nac*+";
    case Operation::dot: return is_cublas ? "nabC" : "nab";
    case Operation::nrm2:
    case Operation::asum:
    case Operation::iamax:
    case Operation::iamin: return is_cublas ? "naC" : "na";
    default: return {};
  }
}

std::string symbol_of(const Problem& problem, bool is_cublas) {
  const DType type = problem.a.type;
  const Operation operation = problem.operation;
  const auto letter_of = [](DType of) {
    return "sdcz"[static_cast<int>(of) - static_cast<int>(DType::f32)];
  };
  std::string name(routine_of(problem).name);
  if (is_complex(type) && (name == "dot" || name == "ger")) name += 'u';
  if (is_cublas && operation == Operation::omatcopy) name = "geam";
  if (is_complex(type) && operation == Operation::rot)
    name.insert(name.begin(), letter_of(real_of(type)));

  name.insert(name.begin() + (finds_index(operation) ? 1 : 0), letter_of(type));
  if (is_complex(type) && (operation == Operation::nrm2 || operation == Operation::asum)) {
    name.insert(name.begin(), letter_of(real_of(type)));
  }
  if (!is_cublas) return name + '_';
  name.front() = static_cast<char>(std::toupper(name.front()));
  return "cublas" + name + (operation == Operation::omatcopy ? "" : "_v2");
}

/// Or 1, the increment of a vector.
int64_t leading_dimension_of(const View& view, bool is_vector, bool is_transposed) {
  if (is_vector) return 1;
  if (view.storage() == Storage::banded) return view.below + view.above + 1;
  return is_transposed ? view.cols : view.rows;
}

}  // namespace

PeerCall::PeerCall(const WorkloadRow& call, const Trial& trial, const Dialect& dialect)
    : is_cublas_(dialect.is_cublas) {
  const Problem& problem = trial.problem();
  const Operation operation = problem.operation;
  const Routine& routine = routine_of(problem);
  const Shape& shape = call.shape;
  const DType type = shape.type;
  const std::string_view signature = signature_of(routine, shape, is_cublas_);
  if (signature.empty() || is_integer(type) || size_of(type) == 2 ||
      shape.out_type != usual_out_type(routine, type) || (is_cublas_ && shape.batch > 1)) {
    fail(ErrorKind::unsupported, "this {} is not compared with it", call.routine);
  }
  symbol_ = symbol_of(problem, is_cublas_);

  const bool is_rank_k = operation == Operation::syrk || operation == Operation::syr2k;
  Transpose trans_a = routine.takes('a') ? shape.trans_a : Transpose::none;
  if (is_rank_k && trans_a != Transpose::none) {
    trans_a =
        problem.c.structure == Structure::hermitian ? Transpose::conjugate : Transpose::transpose;
  }
  const Transpose trans_b = routine.takes('b') ? shape.trans_b : Transpose::none;
  const auto add_transpose = [&](Transpose transpose) {
    add_option(static_cast<char>(transpose),
               static_cast<int>(std::string_view("NTC").find(static_cast<char>(transpose))));
  };
  const bool all_matrices = is_level_3(operation) || operation == Operation::omatcopy;
  const bool a_is_matrix = is_product(operation) || is_in_place(operation);
  const char matrix = is_rank_update(operation) ? 'c' : (a_is_matrix ? 'a' : ' ');
  const auto add_operand = [&](char letter, View view, bool is_transposed) {
    // BLAS points to the unused corner of banded storage.
    if (view.storage() == Storage::banded) view.offset -= is_transposed ? view.below : view.above;
    arguments_.push_back(dialect.address_of(view));
    if (std::isupper(letter) != 0) return;
    add_integer(leading_dimension_of(view, !all_matrices && letter != matrix, is_transposed));
  };

  for (const char letter : signature) {
    switch (letter) {
      case 'm': add_integer(shape.m); break;
      case 'n': add_integer(shape.n); break;
      case 'k': add_integer(shape.k); break;
      case 'r': add_integer(problem.m()); break;
      case 's': add_integer(problem.n()); break;
      // A real scalar is the start of a complex one.
      case '*': add_number(type, trial.alpha().value); break;
      case '+': add_number(type, trial.beta().value); break;
      case 't': add_transpose(trans_a); break;
      case 'u': add_transpose(trans_b); break;
      case 'l':
      case '<': add_option('L', 0); break;
      case 'd': add_option('N', 0); break;
      case 'o': add_option('C', 0); break;
      case 'a':
      case 'A': add_operand(letter, trial.a(), trans_a != Transpose::none); break;
      case 'b':
        add_operand(letter, trial.b(),
                    is_rank_k ? trans_a == Transpose::none : trans_b != Transpose::none);
        break;
      default: add_operand(letter, trial.c(), false);
    }
  }
}

void PeerCall::add_integer(int64_t value) {
  if (!std::in_range<int32_t>(value))
    fail(ErrorKind::unsupported, "{} is too large for an int", value);
  if (is_cublas_) return arguments_.push_back(reinterpret_cast<void*>(value));
  add_number(DType::i32, static_cast<double>(value));
}

void PeerCall::add_option(char letter, int cublas_code) {
  if (is_cublas_) return add_integer(cublas_code);
  add_number(DType::i8, letter);
}

void PeerCall::add_number(DType type, Number value) {
  std::byte* cell = cells_.emplace_back().bytes.data();
  store_element(type, value, cell);
  arguments_.push_back(cell);
}

}  // namespace temper::impl::cli
