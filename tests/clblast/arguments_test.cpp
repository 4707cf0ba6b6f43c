// Bad and empty arguments. Nothing here compiles a kernel.
#include <functional>

#include "clblast/fixture.hpp"

namespace temper::testing {
namespace {

/// An operand's buffer, its offset, and its increment or leading dimension.
struct Operand {
  cl_mem buffer;
  size_t offset;
  size_t step;
};

struct Arguments {
  Operand operands[3];
  size_t m = 2, n = 2;
  cl_command_queue* queue;
  cl_event* event = nullptr;
};

struct Routine {
  const char* name;
  /// A letter for each operand. Its codes are those of A, B, C, X, Y or a Scalar; in lower case,
  /// it has no increment or leading dimension.
  std::string_view operands;
  bool takes_m;
  StatusCode (*call)(const Arguments&);
};

// The operands of a call, with and without their steps.
#define AT(i) v.operands[i].buffer, v.operands[i].offset
#define OP(i) AT(i), v.operands[i].step
#define LISTED(i) v.operands[i].buffer, &v.operands[i].offset, v.operands[i].step
#define ROUTINE(name, operands, takes_m, ...)                                  \
  {                                                                            \
#name, operands, takes_m,                                                  \
        [](const Arguments& v) { return name(__VA_ARGS__, v.queue, v.event); } \
  }
#define WINDOW KernelMode::kConvolution, 1, v.m, v.n, 1, 1, 0, 0, 1, 1, 1, 1

constexpr float kOne = 1;
constexpr auto Her2kInC32 = Her2k<Complex, float>;

const Routine kRoutines[] = {
    ROUTINE(Rot<float>, "XY", false, v.n, OP(0), OP(1), 1, 1),
    ROUTINE(Rotm<float>, "XYs", false, v.n, OP(0), OP(1), AT(2)),
    ROUTINE(Swap<float>, "XY", false, v.n, OP(0), OP(1)),
    ROUTINE(Scal<float>, "X", false, v.n, 2, OP(0)),
    ROUTINE(Copy<half>, "XY", false, v.n, OP(0), OP(1)),
    ROUTINE(Axpy<Complex>, "XY", false, v.n, 1, OP(0), OP(1)),
    ROUTINE(Gemv<float>, "AXY", true, kRows, kT, v.m, v.n, 1, OP(0), OP(1), 2, OP(2)),
    ROUTINE(Gbmv<float>, "AXY", true, kRows, kN, v.m, v.n, 1, 0, 1, OP(0), OP(1), 2, OP(2)),
    ROUTINE(Hemv<Complex>, "AXY", false, kRows, kLower, v.n, 1, OP(0), OP(1), 2, OP(2)),
    ROUTINE(Hbmv<Complex>, "AXY", false, kRows, kLower, v.n, 1, 1, OP(0), OP(1), 2, OP(2)),
    ROUTINE(Hpmv<Complex>, "aXY", false, kRows, kLower, v.n, 1, AT(0), OP(1), 2, OP(2)),
    ROUTINE(Symv<float>, "AXY", false, kColumns, kUpper, v.n, 1, OP(0), OP(1), 2, OP(2)),
    ROUTINE(Sbmv<float>, "AXY", false, kColumns, kUpper, v.n, 1, 1, OP(0), OP(1), 2, OP(2)),
    ROUTINE(Spmv<float>, "aXY", false, kColumns, kUpper, v.n, 1, AT(0), OP(1), 2, OP(2)),
    ROUTINE(Trmv<float>, "AX", false, kRows, kUpper, kN, kNonUnit, v.n, OP(0), OP(1)),
    ROUTINE(Tbmv<float>, "AX", false, kRows, kUpper, kN, kNonUnit, v.n, 1, OP(0), OP(1)),
    ROUTINE(Tpmv<float>, "aX", false, kRows, kUpper, kN, kNonUnit, v.n, AT(0), OP(1)),
    ROUTINE(Trsv<float>, "AX", false, kColumns, kLower, kT, kNonUnit, v.n, OP(0), OP(1)),
    ROUTINE(Tbsv<float>, "AX", false, kColumns, kLower, kT, kNonUnit, v.n, 1, OP(0), OP(1)),
    ROUTINE(Tpsv<float>, "aX", false, kColumns, kLower, kT, kNonUnit, v.n, AT(0), OP(1)),
    ROUTINE(Ger<float>, "XYA", true, kRows, v.m, v.n, 1, OP(0), OP(1), OP(2)),
    ROUTINE(Geru<Complex>, "XYA", true, kRows, v.m, v.n, 1, OP(0), OP(1), OP(2)),
    ROUTINE(Gerc<Complex>, "XYA", true, kRows, v.m, v.n, 1, OP(0), OP(1), OP(2)),
    ROUTINE(Her<float>, "XA", false, kRows, kLower, v.n, 1, OP(0), OP(1)),
    ROUTINE(Hpr<float>, "Xa", false, kRows, kLower, v.n, 1, OP(0), AT(1)),
    ROUTINE(Her2<Complex>, "XYA", false, kRows, kLower, v.n, 1, OP(0), OP(1), OP(2)),
    ROUTINE(Hpr2<Complex>, "XYa", false, kRows, kLower, v.n, 1, OP(0), OP(1), AT(2)),
    ROUTINE(Syr<float>, "XA", false, kColumns, kLower, v.n, 1, OP(0), OP(1)),
    ROUTINE(Spr<float>, "Xa", false, kColumns, kLower, v.n, 1, OP(0), AT(1)),
    ROUTINE(Syr2<float>, "XYA", false, kColumns, kLower, v.n, 1, OP(0), OP(1), OP(2)),
    ROUTINE(Spr2<float>, "XYa", false, kColumns, kLower, v.n, 1, OP(0), OP(1), AT(2)),
    ROUTINE(Gemm<float>, "ABC", true, kRows, kN, kT, v.m, v.n, 2, 1, OP(0), OP(1), 2, OP(2)),
    ROUTINE(Symm<float>, "ABC", true, kRows, Side::kRight, kLower, v.m, v.n, 1, OP(0), OP(1), 2,
            OP(2)),
    ROUTINE(Hemm<Complex>, "ABC", true, kRows, kLeft, kLower, v.m, v.n, 1, OP(0), OP(1), 2, OP(2)),
    ROUTINE(Syrk<float>, "AC", false, kRows, kLower, kT, v.n, 2, 1, OP(0), 2, OP(1)),
    ROUTINE(Herk<float>, "AC", false, kRows, kLower, kN, v.n, 2, 1, OP(0), 2, OP(1)),
    ROUTINE(Syr2k<float>, "ABC", false, kRows, kLower, kT, v.n, 2, 1, OP(0), OP(1), 2, OP(2)),
    ROUTINE(Her2kInC32, "ABC", false, kRows, kLower, kN, v.n, 2, 1, OP(0), OP(1), 2, OP(2)),
    ROUTINE(Trmm<float>, "AB", true, kRows, Side::kRight, kLower, kN, kNonUnit, v.m, v.n, 1, OP(0),
            OP(1)),
    ROUTINE(Trsm<float>, "AB", true, kRows, kLeft, kLower, kN, kNonUnit, v.m, v.n, 1, OP(0), OP(1)),
    ROUTINE(Had<float>, "XYZ", false, v.n, 1, OP(0), OP(1), 2, OP(2)),
    ROUTINE(Omatcopy<float>, "AB", true, kRows, kT, v.m, v.n, 1, OP(0), OP(1)),
    ROUTINE(Im2col<float>, "ab", true, WINDOW, AT(0), AT(1)),
    ROUTINE(Col2im<float>, "ab", true, WINDOW, AT(0), AT(1)),
    ROUTINE(Convgemm<float>, "abc", true, WINDOW, 2, 2, AT(0), AT(1), AT(2)),
    ROUTINE(AxpyBatched<float>, "XY", false, v.n, &kOne, LISTED(0), LISTED(1), 1),
    ROUTINE(GemmBatched<float>, "ABC", true, kRows, kN, kN, v.m, v.n, 2, &kOne, LISTED(0),
            LISTED(1), &kOne, LISTED(2), 1),
    ROUTINE(GemmStridedBatched<float>, "ABC", true, kRows, kN, kN, v.m, v.n, 2, 1, OP(0), 4, OP(1),
            4, 2, OP(2), 4, 2),
};

/// These write a result even for an empty vector.
const Routine kReductions[] = {
    ROUTINE(Dot<float>, "sXY", false, v.n, AT(0), OP(1), OP(2)),
    ROUTINE(Dotu<Complex>, "sXY", false, v.n, AT(0), OP(1), OP(2)),
    ROUTINE(Dotc<Complex>, "sXY", false, v.n, AT(0), OP(1), OP(2)),
    ROUTINE(Nrm2<Complex>, "sX", false, v.n, AT(0), OP(1)),
    ROUTINE(Asum<float>, "sX", false, v.n, AT(0), OP(1)),
    ROUTINE(Sum<half>, "sX", false, v.n, AT(0), OP(1)),
    ROUTINE(Amax<half>, "sX", false, v.n, AT(0), OP(1)),
    ROUTINE(Amin<Complex>, "sX", false, v.n, AT(0), OP(1)),
    ROUTINE(Max<float>, "sX", false, v.n, AT(0), OP(1)),
    ROUTINE(Min<float>, "sX", false, v.n, AT(0), OP(1)),
    ROUTINE(Rotg<float>, "sss", false, AT(0), AT(1), AT(2), v.operands[0].buffer, 9),
    ROUTINE(Rotmg<float>, "sss", false, AT(0), AT(1), v.operands[0].buffer, 8, v.operands[0].buffer,
            9, AT(2)),
};

struct Codes {
  StatusCode no_buffer, too_small, bad_step;
};

Codes codes_of(char letter) {
  switch (std::toupper(letter)) {
    case 'A': return {kInvalidMatrixA, kInsufficientMemoryA, kInvalidLeadDimA};
    case 'B': return {kInvalidMatrixB, kInsufficientMemoryB, kInvalidLeadDimB};
    case 'C': return {kInvalidMatrixC, kInsufficientMemoryC, kInvalidLeadDimC};
    case 'X': return {kInvalidVectorX, kInsufficientMemoryX, kInvalidIncrementX};
    case 'Y': return {kInvalidVectorY, kInsufficientMemoryY, kInvalidIncrementY};
    case 'Z': return {kInvalidVectorZ, kInsufficientMemoryZ, kInvalidIncrementZ};
    default: return {kInvalidVectorScalar, kInsufficientMemoryScalar};
  }
}

TEST_F(Clblast, HadReportsZByTheNumbersOfCLBlast) {
  cl_mem x = buffer({1, 2});
  const auto had = [&](cl_mem z, size_t offset, size_t step) -> int {
    return CLBlastShad(2, 1, x, 0, 1, x, 0, 1, 0, z, offset, step, q, nullptr);
  };
  EXPECT_THAT(had(nullptr, 0, 1), ::testing::AllOf(-2038, CLBlastInvalidVectorZ));
  EXPECT_THAT(had(buffer({1, 2}), 0, 0), ::testing::AllOf(-2037, CLBlastInvalidIncrementZ));
  EXPECT_THAT(had(buffer({1, 2}), 1, 1), ::testing::AllOf(-2036, CLBlastInsufficientMemoryZ));
}

class BadArguments : public Clblast {
 protected:
  static void for_each_routine(const std::function<void(const Routine&)>& check) {
    for (const auto routines : {std::span<const Routine>(kRoutines), {kReductions}}) {
      for (const Routine& routine : routines) {
        SCOPED_TRACE(routine.name);
        check(routine);
      }
    }
  }

  void TearDown() override {
    for (const Operand& operand : sound.operands) EXPECT_EQ(read(operand.buffer), contents);
  }

  const Floats contents = Floats(16, 3);
  const Arguments sound = {
      .operands = {{buffer(contents), 0, 2}, {buffer(contents), 0, 2}, {buffer(contents), 0, 2}},
      .queue = q};
};

TEST_F(BadArguments, EachOperandOfEachRoutineHasItsOwnCodes) {
  for_each_routine([&](const Routine& routine) {
    for (size_t i = 0; i < routine.operands.size(); ++i) {
      const auto with = [&](const Operand& operand) {
        Arguments arguments = sound;
        arguments.operands[i] = operand;
        return routine.call(arguments);
      };
      const char letter = routine.operands[i];
      SCOPED_TRACE(letter);
      const Codes codes = codes_of(letter);
      cl_mem memory = sound.operands[i].buffer;
      EXPECT_EQ(with({nullptr, 0, 2}), codes.no_buffer);
      // The last three wrap 64 bits when they are added up, or counted in bytes.
      for (const size_t offset : {size_t{32}, SIZE_MAX, size_t{1} << 63, size_t{1} << 62}) {
        EXPECT_EQ(with({memory, offset, 2}), codes.too_small) << offset;
      }
      if (std::islower(letter) != 0) continue;
      EXPECT_EQ(with({memory, 0, letter < 'X' ? 1U : 0U}), codes.bad_step);
      for (const size_t step : {size_t{32}, SIZE_MAX, size_t{1} << 63, size_t{1} << 62}) {
        EXPECT_EQ(with({memory, 4, step}), codes.too_small) << step;
      }
    }
  });
}

TEST_F(BadArguments, SizesThatWrapAreRefused) {
  for_each_routine([&](const Routine& routine) {
    if (routine.operands == "sss") return;  // It takes no size.
    for (const size_t size : {SIZE_MAX, (size_t{1} << 63) + 1, (size_t{1} << 32) + 1}) {
      Arguments arguments = sound;
      arguments.m = arguments.n = size;
      for (Operand& operand : arguments.operands) operand.step = size;
      EXPECT_THAT(routine.call(arguments),
                  ::testing::AnyOf(kInsufficientMemoryA, kInsufficientMemoryX, kInvalidDimension))
          << size;
    }
  });
}

TEST_F(BadArguments, ANullQueueIsAnErrorAndGivesNoEvent) {
  for_each_routine([&](const Routine& routine) {
    cl_command_queue null_queue = nullptr;
    cl_event event = nullptr;
    for (cl_command_queue* pointer : {&null_queue, static_cast<cl_command_queue*>(nullptr)}) {
      Arguments arguments = sound;
      arguments.queue = pointer;
      arguments.event = &event;
      EXPECT_EQ(routine.call(arguments), kInvalidCommandQueue);
    }
    EXPECT_EQ(event, nullptr);
  });
}

TEST_F(BadArguments, EmptySizesSucceedWithAnEventAndNeedNoBuffers) {
  for (const Routine& routine : kRoutines) {
    for (const bool has_buffers : {true, false}) {
      for (size_t Arguments::*size :
           {&Arguments::n, routine.takes_m ? &Arguments::m : &Arguments::n}) {
        cl_event event = nullptr;
        Arguments arguments = has_buffers ? sound : Arguments{.queue = q};
        arguments.*size = 0;
        arguments.event = &event;
        ASSERT_EQ(routine.call(arguments), kSuccess) << routine.name;
        EXPECT_EQ(clWaitForEvents(1, &event), CL_SUCCESS) << routine.name;
        EXPECT_EQ(clReleaseEvent(event), CL_SUCCESS) << routine.name;
      }
    }
  }
}

TEST_F(BadArguments, BatchesAreCheckedAsAWhole) {
  cl_mem a = sound.operands[0].buffer;
  cl_mem c = sound.operands[2].buffer;
  const auto strided = [&](size_t a_stride, size_t c_stride, size_t count) {
    return GemmStridedBatched<float>(kColumns, kN, kN, 2, 2, 2, 1, a, 0, 2, a_stride, a, 0, 2, 0, 0,
                                     c, 0, 2, c_stride, count, q);
  };
  EXPECT_EQ(strided(4, 4, 0), kInvalidBatchCount);
  EXPECT_EQ(strided(4, 0, 2), kInvalidDimension);
  EXPECT_EQ(strided(4, 13, 2), kInsufficientMemoryC);
  EXPECT_EQ(strided(size_t{1} << 63, 4, 3), kInsufficientMemoryA);
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(strided(4, 3, 2), kInvalidValue);
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), ::testing::HasSubstr("batch overlap"));

  const float alphas[] = {1, 1, 1};
  const size_t apart[] = {0, 4, 8};
  const size_t beyond[] = {0, 15, 4};
  EXPECT_EQ(AxpyBatched(2, alphas, a, apart, 1, c, apart, 1, 0, q), kInvalidBatchCount);
  EXPECT_EQ(AxpyBatched(2, alphas, a, apart, 1, c, beyond, 1, 3, q), kInsufficientMemoryY);
  EXPECT_EQ(AxpyBatched(2, alphas, a, nullptr, 1, c, apart, 1, 3, q), kInvalidValue);
  EXPECT_EQ(AxpyBatched<float>(2, nullptr, a, apart, 1, c, apart, 1, 3, q), kInvalidValue);
}

TEST_F(BadArguments, OtherFaultsAreInvalidValues) {
  cl_mem a = sound.operands[0].buffer;
  cl_mem x = sound.operands[1].buffer;
  EXPECT_EQ(Trmv<float>(Layout{}, kLower, kN, kNonUnit, 2, a, 0, 2, x, 0, 1, q), kInvalidValue);
  EXPECT_EQ(Trmv<float>(kRows, Triangle{}, kN, kNonUnit, 2, a, 0, 2, x, 0, 1, q), kInvalidValue);
  EXPECT_EQ(Trmv<float>(kRows, kLower, Transpose{}, kNonUnit, 2, a, 0, 2, x, 0, 1, q),
            kInvalidValue);
  EXPECT_EQ(Trmv<float>(kRows, kLower, kN, Diagonal{}, 2, a, 0, 2, x, 0, 1, q), kInvalidValue);
  EXPECT_EQ(Trmm<float>(kRows, Side{}, kLower, kN, kNonUnit, 2, 2, 1, a, 0, 2, x, 0, 2, q),
            kInvalidValue);
  EXPECT_EQ(Im2col<float>(KernelMode{}, 1, 2, 2, 1, 1, 0, 0, 1, 1, 1, 1, a, 0, x, 0, q),
            kInvalidValue);
  EXPECT_EQ(Im2col<float>(KernelMode::kConvolution, 1, 2, 2, 1, 1, 0, 0, 0, 1, 1, 1, a, 0, x, 0, q),
            kInvalidDimension);

  Program other;
  EXPECT_EQ(Copy<float>(2, other.buffer({1, 2}), 0, 1, x, 0, 1, q), kInvalidValue);
  EXPECT_EQ(Copy<float>(4, x, 0, 1, x, 1, 1, q), kInvalidValue);  // They overlap.
}

}  // namespace
}  // namespace temper::testing
