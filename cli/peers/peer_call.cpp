#include "cli/peers/peer_call.hpp"

#include <cstring>
#include <utility>

#include "cli/peers/peer.hpp"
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
  struct Row {
    std::string_view routines, signature;
    std::string_view in_cublas = signature;
  };
  static constexpr Row kRows[] = {
      {" gemm ", "tumnk*ab+c"},
      {" gemv ", "tmn*ab+c"},
      {" gbmv ", "tmnkk*ab+c"},
      {" symm hemm ", "<lmn*ab+c"},
      {" symv hemv ", "ln*ab+c"},
      {" sbmv hbmv ", "lnk*ab+c"},
      {" spmv hpmv ", "ln*Ab+c"},
      {" syrk herk ", "ltnk*a+c"},
      {" syr2k her2k ", "ltnk*ab+c"},
      {" trmv trsv ", "ltdnac"},
      {" tbmv tbsv ", "ltdnkac"},
      {" tpmv tpsv ", "ltdnAc"},
      {" trmm ", "<ltdmn*ac", "<ltdmn*acc"},
      {" trsm ", "<ltdmn*ac"},
      {" ger gerc ", "mn*abc"},
      {" syr her ", "ln*ac"},
      {" spr hpr ", "ln*aC"},
      {" syr2 her2 ", "ln*abc"},
      {" spr2 hpr2 ", "ln*abC"},
      {" omatcopy ", "otmn*ac", "turs*a+cc"},
      {" copy swap ", "nac"},
      {" scal ", "n*c"},
      {" axpy ", "n*ac"},
      {" rot ", "nac*+"},
      {" dot dotc ", "nab", "nabC"},
      {" nrm2 asum iamax iamin ", "na", "naC"},
  };
  if (std::holds_alternative<Solve>(routine.kind) && shape.trans_b != Transpose::none) return {};
  for (const Row& row : kRows) {
    if (row.routines.find(fmt::format(" {} ", routine.name)) != std::string_view::npos) {
      return is_cublas ? row.in_cublas : row.signature;
    }
  }
  return {};
}

std::string symbol_of(const Routine& routine, DType type, bool is_cublas) {
  const auto letter_of = [](DType of) {
    return "sdcz"[static_cast<int>(of) - static_cast<int>(DType::f32)];
  };
  const ArgumentSpec& result = routine.signature[routine.c];
  std::string name(routine.name);
  if (is_complex(type) && (name == "dot" || name == "ger")) name += 'u';
  if (is_cublas && name == "omatcopy") name = "geam";
  if (is_complex(type) && name == "rot") name.insert(name.begin(), letter_of(real_of(type)));

  name.insert(name.begin() + (result.is(ArgumentSpec::kIndex) ? 1 : 0), letter_of(type));
  if (is_complex(type) && result.is(ArgumentSpec::kReal))
    name.insert(name.begin(), letter_of(real_of(type)));
  if (!is_cublas) return name + '_';
  name.front() = static_cast<char>(std::toupper(name.front()));
  return "cublas" + name + (routine.name == "omatcopy" ? "" : "_v2");
}

}  // namespace

PeerCall::PeerCall(const WorkloadRow& call, const Trial& trial, const Dialect& dialect)
    : is_cublas_(dialect.is_cublas) {
  const Problem& problem = trial.problem();
  const BlasArguments given(trial);
  const Routine& routine = routine_of(problem);
  const Shape& shape = call.shape;
  const DType type = shape.type;
  const std::string_view signature = signature_of(routine, shape, is_cublas_);
  if (signature.empty() || is_integer(type) || size_of(type) <= 2 ||
      shape.out_type != usual_out_type(routine, type) || (is_cublas_ && shape.batch > 1)) {
    fail(ErrorKind::unsupported, "this {} is not compared with it", call.routine);
  }
  symbol_ = symbol_of(routine, type, is_cublas_);

  const bool is_rank_k = routine.level == 3 && given.c.is_mirrored();
  Transpose trans_a = routine.takes('a') ? shape.trans_a : Transpose::none;
  if (is_rank_k && trans_a != Transpose::none) {
    trans_a =
        given.c.structure == Structure::hermitian ? Transpose::conjugate : Transpose::transpose;
  }
  const Transpose trans_b = routine.takes('b') ? shape.trans_b : Transpose::none;
  const auto add_transpose = [&](Transpose transpose) {
    add_option(static_cast<char>(transpose),
               static_cast<int>(std::string_view("NTC").find(static_cast<char>(transpose))));
  };
  const auto add_operand = [&](char letter, View view, bool is_transposed) {
    // BLAS points to the unused corner of banded storage.
    if (view.storage() == Storage::banded) view.offset -= is_transposed ? view.below : view.above;
    arguments_.push_back(dialect.address_of(view));
    if (std::isupper(letter) != 0) return;
    const bool is_vector =
        routine.signature[letter == 'a' ? routine.a : routine.slot_of(letter)].form ==
        ArgumentSpec::Form::vector;
    add_integer(is_vector ? increment_of(view) : leading_dimension_of(view, is_transposed));
  };

  for (const char letter : signature) {
    switch (letter) {
      case 'm': add_integer(shape.m); break;
      case 'n': add_integer(shape.n); break;
      case 'k': add_integer(shape.k); break;
      case 'r': add_integer(problem.m()); break;
      case 's': add_integer(problem.n()); break;
      // A real scalar is the start of a complex one.
      case '*': add_number(type, given.alpha); break;
      case '+': add_number(type, given.beta); break;
      case 't': add_transpose(trans_a); break;
      case 'u': add_transpose(trans_b); break;
      case 'l':
      case '<': add_option('L', 0); break;
      case 'd': add_option('N', 0); break;
      case 'o': add_option('C', 0); break;
      case 'a':
      case 'A': add_operand(letter, given.a, trans_a != Transpose::none); break;
      case 'b':
        add_operand(letter, given.b, (is_rank_k ? trans_a : trans_b) != Transpose::none);
        break;
      default: add_operand(letter, given.c, false);
    }
  }
}

void PeerCall::add_integer(int64_t value) {
  narrowed(value);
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
