#include "routines/view_checks.hpp"

#include <set>

#include "support/checks.hpp"
#include "support/product.hpp"
#include "support/setup.hpp"

namespace temper::testing {
namespace {

using namespace impl;

/// Spoils the arguments of a sound product: 8x6x4, in a batch of 3.
class BadGemm : public ::testing::Test {
 protected:
  void expect_rejected(std::string_view words, const std::function<void(GemmArguments&)>& spoil) {
    GemmArguments call = product.call();
    spoil(call);
    EXPECT_TRUE(rejects(words, [&] { product.run(call); })) << "expected: " << words;
    EXPECT_TRUE(product.is_untouched());
  }

  /// For each of A, B and C, whose name the message must start with.
  void expect_each_rejected(std::string_view words, const std::function<void(View&)>& spoil) {
    expect_rejected(fmt::format("gemm: A{}", words), [&](GemmArguments& call) { spoil(call.a); });
    expect_rejected(fmt::format("gemm: B{}", words), [&](GemmArguments& call) { spoil(call.b); });
    expect_rejected(fmt::format("gemm: C{}", words), [&](GemmArguments& call) { spoil(call.c); });
  }

  Queue queue = new_queue();
  TestProduct product{queue, {.m = 8, .n = 6, .k = 4, .batch = 3}};
};

TEST_F(BadGemm, MismatchedShapes) {
  expect_rejected("gemm: A is 8x3 but B is 4x6; A's columns must equal B's rows",
                  [](GemmArguments& call) { call.a.cols = 3; });
  expect_rejected("C is 7x6 but A times B is 8x6", [](GemmArguments& call) { call.c.rows = 7; });
  expect_rejected("C is 8x0 but A times B is 8x6", [](GemmArguments& call) { call.c.cols = 0; });
  expect_rejected("A has a batch of 2", [](GemmArguments& call) { call.a.batch = 2; });
  expect_rejected("B has a batch of 0", [](GemmArguments& call) { call.b.batch = 0; });
  expect_rejected("the output's is 1", [](GemmArguments& call) { call.c.batch = 1; });
}

TEST_F(BadGemm, MismatchedTypes) {
  expect_rejected("A is f16 but B is f32", [](GemmArguments& call) { call.a.type = DType::f16; });
  expect_rejected("no result from f32 to f16; the output must be f32",
                  [](GemmArguments& call) { call.c.type = DType::f16; });
  expect_rejected("the input is i32", [](GemmArguments& call) {
    call.a.type = call.b.type = call.c.type = DType::i32;
  });
}

TEST_F(BadGemm, NegativeSizes) {
  expect_each_rejected(" is -1x", [](View& view) { view.rows = -1; });
  expect_rejected("cannot be negative", [](GemmArguments& call) { call.b.cols = INT64_MIN; });
  expect_rejected("cannot be negative", [](GemmArguments& call) { call.c.batch = -1; });
}

TEST_F(BadGemm, MemoryThatIsMissingOrMisaligned) {
  expect_each_rejected(" has no memory", [](View& view) { view.memory.handle = nullptr; });
  expect_each_rejected("'s address is not a multiple of 4",
                       [](View& view) { view.memory.alignment = 2; });
}

TEST_F(BadGemm, ElementsOutsideTheMemory) {
  expect_each_rejected(" needs",
                       [](View& view) { view.memory.bytes = view.batch_stride * 12 - 1; });
  expect_each_rejected(" needs", [](View& view) { view.offset = 1000; });
  expect_each_rejected(" reaches element -1", [](View& view) { view.offset = -1; });
  expect_each_rejected(" reaches element -", [](View& view) { view.col_stride = -8; });
  static constexpr std::array<int64_t, 3> kBefore = {0, -1, 48};
  static constexpr std::array<int64_t, 3> kBeyond = {0, 1000, 48};
  expect_each_rejected(" reaches element -1", [](View& view) { view.batch_offsets = kBefore; });
  expect_each_rejected(" needs", [](View& view) { view.batch_offsets = kBeyond; });
}

TEST_F(BadGemm, SizesOffsetsAndStridesThatWrap) {
  for (const int64_t huge : {INT64_MAX, int64_t{1} << 62, (int64_t{1} << 62) + 1}) {
    for (int64_t Layout::*member :
         {&Layout::rows, &Layout::cols, &Layout::batch, &Layout::row_stride, &Layout::col_stride,
          &Layout::batch_stride}) {
      expect_each_rejected("'s sizes and strides overflow",
                           [&](View& view) { view.*member = huge; });
    }
    expect_each_rejected("'s offset, sizes and strides overflow",
                         [&](View& view) { view.offset = huge; });
    const std::array<int64_t, 3> offsets = {0, huge, 0};
    expect_each_rejected("'s offset, sizes and strides overflow",
                         [&](View& view) { view.batch_offsets = offsets; });
  }
  expect_each_rejected("'s sizes and strides overflow",
                       [](View& view) { view.col_stride = INT64_MIN; });
}

TEST_F(BadGemm, OutputsThatOverlap) {
  expect_rejected("its elements overlap", [](GemmArguments& call) { call.c.col_stride = 7; });
  expect_rejected("two matrices of C's batch overlap",
                  [](GemmArguments& call) { call.c.batch_stride = 47; });
  expect_rejected("two matrices of C's batch overlap",
                  [](GemmArguments& call) { call.c.batch_stride = 0; });
  static constexpr std::array<int64_t, 3> kRepeated = {48, 0, 48};
  expect_rejected("two matrices of C's batch overlap",
                  [](GemmArguments& call) { call.c.batch_offsets = kRepeated; });
  expect_rejected("C overlaps A", [](GemmArguments& call) { call.a.memory = call.c.memory; });
  expect_rejected("C overlaps B", [](GemmArguments& call) { call.b.memory = call.c.memory; });
}

TEST_F(BadGemm, ScalarsThatDoNotSuit) {
  expect_rejected("alpha has the imaginary part",
                  [](GemmArguments& call) { call.alpha = Number(1, 1); });
  const std::array<Number, 3> values = {1.0, 2.0, Number(0, 1)};
  expect_rejected("beta has the imaginary part",
                  [&](GemmArguments& call) { call.beta = std::span<const Number>(values); });
  expect_rejected("beta has 2 values for a batch of 3", [&](GemmArguments& call) {
    call.beta = std::span<const Number>(values).first(2);
  });
  expect_rejected("must be a plain 1x1 view of f32", [&](GemmArguments& call) {
    call.alpha = {call.a, Source::device};
  });
  const View in_c = {{.rows = 1, .cols = 1}, product.c.view().memory, 9};
  expect_rejected("C overlaps alpha", [&](GemmArguments& call) {
    call.alpha = {in_c, Source::device};
  });
  EXPECT_TRUE(
      rejects("needs a 32-bit integer", [] { require_scalar(0.5, "alpha", DType::i32, 1); }));
}

TEST_F(BadGemm, AConjugatedOutput) {
  const TestProduct complex(queue, {.type = DType::c32, .c = {.conjugated = true}});
  EXPECT_TRUE(rejects("C is conjugated", [&] { complex.run(); }));
  EXPECT_TRUE(complex.is_untouched());
}

/// Small random views, and what enumerating their elements says of them.
class BruteForce : public ::testing::Test {
 protected:
  static constexpr int kDraws = 20'000;

  int64_t draw(int64_t least, int64_t most) {
    return std::uniform_int_distribution<int64_t>(least, most)(random_);
  }

  View draw_view(std::vector<int64_t>& offsets) {
    View view = {{.rows = draw(1, 4),
                  .cols = draw(1, 4),
                  .row_stride = draw(-6, 6),
                  .col_stride = draw(-14, 14),
                  .batch = draw(1, 4),
                  .batch_stride = draw(-30, 30)},
                 {.handle = this, .bytes = 4000},
                 draw(480, 520)};
    offsets.resize(draw(0, 1) * view.batch);
    for (int64_t& offset : offsets) offset = draw(-40, 40);
    view.batch_offsets = offsets;
    return view;
  }

  /// Gives it any type, and perhaps a triangle or a band.
  void vary(View& view) {
    view.type = std::array{DType::f16, DType::f32, DType::f32, DType::c32}[draw(0, 3)];
    view.offset = view.offset * 4 / size_of(view.type);
    const int64_t structure = draw(0, 3);
    if (structure == 1) std::tie(view.below, view.above) = std::pair(draw(0, 2), draw(0, 2));
    if (structure != 2) return;
    view.cols = view.rows;
    view.structure = Structure::triangular;
    view.unit_diagonal = draw(0, 1) == 0;
    (draw(0, 1) == 0 ? view.below : view.above) = 0;
  }

  static std::multiset<int64_t> elements_of(const View& view) {
    std::multiset<int64_t> elements;
    for (int64_t i = 0; i < view.rows * view.cols * view.batch; ++i) {
      const int64_t row = i % view.rows, col = i / view.rows % view.cols;
      const int64_t matrix = i / view.rows / view.cols;
      if (row - col > view.below || col - row > view.above) continue;
      if (view.unit_diagonal && row == col) continue;
      elements.insert(
          view.offset + row * view.row_stride + col * view.col_stride +
          (view.batch_offsets.empty() ? matrix * view.batch_stride : view.batch_offsets[matrix]));
    }
    return elements;
  }

  static bool meet(const View& one, const View& other) {
    const int64_t own = size_of(one.type), others = size_of(other.type);
    const auto elements = elements_of(one);
    return std::ranges::any_of(elements_of(other), [&](int64_t at) {
      const auto next = elements.lower_bound(at * others / own);
      return next != elements.end() && *next * own < (at + 1) * others;
    });
  }

 private:
  std::mt19937_64 random_{1};
};

TEST_F(BruteForce, AgreesOnBounds) {
  std::vector<int64_t> offsets;
  for (int i = 0; i < kDraws; ++i) {
    View view = draw_view(offsets);
    view.offset = draw(0, 100);
    view.memory.bytes = draw(0, 800);
    const auto elements = elements_of(view);
    const bool outside = *elements.begin() < 0 || 4 * (*elements.rbegin() + 1) > view.memory.bytes;
    ASSERT_EQ(bool(rejects("", [&] { require_in_bounds(view, "C"); })), outside) << "draw " << i;
  }
}

TEST_F(BruteForce, AgreesOnWhetherAnOutputOverlapsItself) {
  std::vector<int64_t> offsets;
  for (int i = 0; i < kDraws; ++i) {
    const View view = draw_view(offsets);
    const auto elements = elements_of(view);
    const bool repeats = std::ranges::adjacent_find(elements) != elements.end();
    ASSERT_EQ(bool(rejects("overlap", [&] { require_distinct_elements(view, "C"); })), repeats)
        << "draw " << i;
  }
}

TEST_F(BruteForce, AgreesOnWhetherBatchesOfAnyStridesTypesAndStructuresOverlap) {
  std::vector<int64_t> input_offsets;
  std::vector<int64_t> output_offsets;
  for (int i = 0; i < kDraws; ++i) {
    View input = draw_view(input_offsets);
    View output = draw_view(output_offsets);
    vary(input);
    vary(output);
    ASSERT_EQ(bool(rejects("overlaps", [&] { require_apart(input, "A", output, "C"); })),
              meet(input, output))
        << "draw " << i;
  }
}

TEST_F(BruteForce, AgreesOnWhetherBlocksOverlap) {
  for (int i = 0; i < kDraws; ++i) {
    const auto draw_block = [&] {
      const View block = {{.rows = draw(1, 4), .cols = draw(1, 4), .col_stride = draw(-7, 7)},
                          {.handle = this, .bytes = 4000},
                          draw(30, 60)};
      return draw(0, 1) == 0 ? block : transposed(block);
    };
    const View input = draw_block();
    const View output = draw_block();
    ASSERT_EQ(bool(rejects("overlaps", [&] { require_apart(input, "A", output, "C"); })),
              meet(input, output))
        << "draw " << i;
  }
}

// Comparing all pairs, or all elements, of these would take days.
TEST(Overlap, IsDecidedForHugeInterleavedBatches) {
  constexpr int64_t kCount = 1'000'000;
  std::vector<int64_t> even(kCount / 2), odd(kCount / 2);
  for (int64_t i = 0; i < kCount; ++i) (i % 2 == 0 ? even : odd)[i / 2] = i;
  const auto rows_at = [&](std::span<const int64_t> offsets) {
    return View{{.rows = kCount, .cols = 1, .row_stride = kCount, .batch = kCount / 2},
                {.handle = &even, .bytes = 4 * kCount * kCount},
                0,
                offsets};
  };
  EXPECT_NO_THROW(require_distinct_elements(rows_at(odd), "y"));
  EXPECT_NO_THROW(require_apart(rows_at(even), "x", rows_at(odd), "y"));
  odd.back() = odd.front() + kCount;
  EXPECT_TRUE(rejects("batch overlap", [&] { require_distinct_elements(rows_at(odd), "y"); }));
  odd.back() = even.back();
  EXPECT_TRUE(rejects("overlaps", [&] { require_apart(rows_at(even), "x", rows_at(odd), "y"); }));
}

}  // namespace
}  // namespace temper::testing
