#include "routines/matrix.hpp"

namespace temper::testing {
namespace {

class Errors : public ::testing::Test {
 protected:
  void expect(const std::string& words, const std::function<void()>& call) {
    EXPECT_THAT(call, ::testing::ThrowsMessage<Error>(::testing::HasSubstr(words)));
    for (const Matrix* operand : {&a, &b, &x, &y})
      EXPECT_TRUE(operand->holds(std::cref(*operand), 0)) << words;
  }

  Queue& on = queue();
  const Matrix a{Type::f32, 4, 4}, b{Type::f32, 4, 3}, x = vector(Type::f32, 4),
                                                       y = vector(Type::f32, 3);
  const Buffer small{on, Type::f32, 9};
};

TEST_F(Errors, SizesThatDoNotAgreeAreNamed) {
  expect("axpy: y has 3 elements; it must have 4", [&] { axpy(on, 1, x, y); });
  expect("gemv: x has 4 elements; it must have 3", [&] { gemv(on, 1, b, x, 0, y); });
  expect("nrm2: x is 4x3; a vector has one column or one row",
         [&] { nrm2(on, b, element_of(small)); });
  expect("trsv: A is 4x3; a matrix that keeps one triangle must be square",
         [&] { trsv(on, lower_triangular(b), x); });
  expect("trsm: B is 3x4 but A is 4x4; it must be 4x4",
         [&] { trsm(on, 1, lower_triangular(a), transposed(b)); });
  expect("omatcopy: B is 4x3 but A is 4x4; it must be 4x4", [&] { omatcopy(on, 1, a, b); });
  expect("im2col: patches is 4x4 but image is 4x3; it must be 1x12", [&] {
    im2col(on, {.image = {2, 2}, .kernel = {2, 2}}, b, a);
  });
  expect("stride 0", [&] {
    im2col(on, {.image = {2, 2}, .kernel = {1, 1}, .stride = {1, 0}}, b, a);
  });
}

TEST_F(Errors, AViewOfTheWrongKindIsNamed) {
  expect("trsm: A is a general view; it must be triangular", [&] { trsm(on, 1, a, b); });
  expect("gemm: A is a symmetric view", [&] { gemm(on, 1, lower_symmetric(a), b, 0, b); });
  expect("symv: A is a triangular view", [&] { symv(on, 1, upper_triangular(a), x, 0, x); });
  expect("A keeps one triangle", [&] { gemv(on, 1, packed_column_major(small, 3), y, 0, y); });
  expect("A has a unit diagonal, but is not triangular",
         [&] { symv(on, 1, unit_diagonal(lower_symmetric(a)), x, 0, x); });
  expect("trmm: A is banded or packed",
         [&] { trmm(on, 1, lower_triangular(packed_row_major(small, 3)), transposed(b)); });
  expect("copy: x is a batch", [&] { copy(on, batched(vector_of(small, 4), 2, 4), x); });
}

TEST_F(Errors, TypesThatARoutineLacksAreNamed) {
  const Matrix z(Type::c32, 4, 4, {.kind = Kind::hermitian}), w = vector(Type::c32, 4);
  expect("the output must be i64", [&] { iamax(on, x, element_of(small)); });
  expect("x is f32 but y is c32", [&] { dot(on, x, w, element_of(small)); });
  expect("syr: alpha is complex; it must be real", [&] { syr(on, std::complex(1.0, 1.0), w, z); });
  expect("the input is i8", [&] { scal(on, 2, vector(Type::i8, 4)); });
}

TEST_F(Errors, MemoryThatIsTooSmallIsNamedInEachStorage) {
  expect("A needs 40 bytes but its memory has 36",
         [&] { trmv(on, lower_triangular(packed_column_major(small, 4)), x); });
  expect("A needs 44 bytes but its memory has 36",
         [&] { symv(on, 1, upper_symmetric(banded_column_major(small, 4, 4, 0, 1, 3)), x, 0, x); });
  expect("x needs 40 bytes", [&] { copy(on, vector_of(small, 4, -3), x); });
  expect("overflow", [&] { scal(on, 2, vector_of(small, INT64_MAX, -3)); });
  expect("overflow",
         [&] { syr(on, 1, x, lower_symmetric(packed_column_major(small, INT64_MAX))); });
}

TEST_F(Errors, OutputsThatOverlapAreNamed) {
  expect("y overlaps x", [&] { copy(on, vector_of(small, 4), vector_of(small, 4, 1, 2)); });
  expect("y overlaps parameters", [&] {
    const Buffer other(on, Type::f32, 5);
    const View five = vector_of(small, 5);
    rotm(on, vector_of(other, 5), five, five);
  });
  expect("y overlaps x", [&] { gemv(on, 1, a, x, 0, x); });
  expect("B overlaps A", [&] { trsm(on, 1, lower_triangular(a), a); });
  expect("B overlaps A", [&] { omatcopy(on, 1, transposed(a), a); });
  expect("its elements overlap", [&] { swap(on, vector_of(small, 4, 0), x); });
  expect("a overlaps s", [&] {
    rotg(on, element_of(small), element_of(small, 1), element_of(small, 2), element_of(small));
  });
}

}  // namespace
}  // namespace temper::testing
