#include "workload/workload.hpp"

#include <gmock/gmock.h>

#include "dispatch/task.hpp"
#include "support/checks.hpp"
#include "workload/routine.hpp"

namespace temper::impl {
namespace {

using ::testing::ElementsAre;
using testing::rejects;

std::vector<std::string> names_of(const Workload& workload) {
  std::vector<std::string> names;
  for (const WorkloadRow& call : workload) {
    names.push_back(to_string(call) + (call.count ? fmt::format(" x{}", *call.count) : ""));
  }
  return names;
}

Workload parse(std::string_view text) { return parse_workload(text, "w.csv"); }

TEST(WorkloadFile, GivesTheSameHoweverItIsSaved) {
  for (const char* text : {
           "routine,type,m,n,k,trans_a,trans_b,batch\rgemm,f64,8,16,32,T,N,1\rgemm,f32,1,2,3,N,T,"
           "4\r",
           "routine,type,m,n,k,trans_a,trans_b,batch\ngemm,f64,8,16,32,T,N,1\ngemm,f32,1,2,3,N,T,"
           "4\n",
           "\xEF\xBB\xBFroutine,type,m,n,k,trans_a,trans_b,batch\r\ngemm,f64,8,16,32,T,N,1\r\n"
           "gemm,f32,1,2,3,N,T,4",
           "\n Routine , TYPE,M,N,K,Trans A,trans-b,Batch\n\n GEMM , F64 , 8,16,32,t,n,1\n,,,,,,,\n"
           "\"gemm\",\"f32\",\"1\",2,3.0,n,t,4\n\n",
           "My sizes;;\nroutine;type;m;n;k;trans_a;trans_b;batch;\ngemm;f64;8;16;32;T;N;1;\n"
           "# a comment\ngemm;f32;1;2;3;N;T;4;\n",
           "k\tn\tm\troutine\ttrans_b\ttrans_a\tbatch\ttype\tnotes\n32\t16\t8\tgemm\t\tT\t\tf64\ta,"
           " b\n"
           "3\t2\t1\tgemm\tT\t\t4\t\n",
           "routine,type,m,n,k,trans_a\ngemm,f64,8,16,32,T\nroutine,m,n,k,trans_b,batch\ngemm,1,2,"
           "3,T,4\n",
       }) {
    EXPECT_THAT(names_of(parse(text)),
                ElementsAre("gemm f64 TN 8x16x32", "gemm f32 NT 1x2x3 batch 4"))
        << text;
  }
}

TEST(WorkloadFile, LosesNoRowAmongLabelsNotesAndTitles) {
  for (const char* text : {
           "layer,routine,m,n,k\n#1,gemm,100000,2,3\n# a comment, \"in words\n# 2,dgemm,4,5,6\n",
           "#,routine,m,n,k\n1,gemm,100000,2,3\n#,routine,k,n,m\n2,dgemm,6,5,4\n",
           "# routine,m,n,k\ngemm,1.000000000000000000e+05,2.000000,3\ndgemm,4,5,6\n",
           "model,country,patch,routine,m,n,k\nbert,DE,16,gemm,1.00E+05,2,3\nDecoder,,,,,,\n"
           "gpt,US,14,dgemm,4,5,6\n",
           "routine,m,n,k,\"notes\n(free)\"\r\ngemm,100000,2,3,\"see \"\"A\"\",\nand B\"\r\n"
           "dgemm,4,5,6,routine\r\nMeasured in May,,,,\r\n",
           "routine,m,n,k,notes\ngemm,100000,2,3,a 5\" panel\ndgemm,4,5,6,\"big\" one\"\n",
           "Sizes by routine,2024,1,8\n\"draft\nroutine,m,n,k\ngemm,100000,2,3\n"
           "More sizes\nDGEMM,,,\n\nroutine;m;n;k\ndgemm;4;5;6\n",
           "routine;m;n;k\ngemm;100\u00a0000;2;3\ndgemm;4;5;6\nTotal;100 004;7;9\n",
           // cat, with byte-order marks, and after a last line without an end.
           "\xEF\xBB\xBFroutine,m,n,k\r\ngemm,100000,2,3\r\n\xEF\xBB\xBF\"routine\",n,m,k\rdgemm,5,"
           "4,6",
           "id,routine,m,n,k,notes\n1,gemm,100000,2,3,xid,routine,m,n,k,notes\n2,dgemm,4,5,6,y",
           // R's write.csv, write.csv2 and write.table.
           "\"\",\"routine\",\"type\",\"m\",\"n\",\"k\",\"Trans.A\",\"batch\"\n"
           "\"1\",\"gemm\",NA,1e+05,2,3,FALSE,NA\n\"2\",\"gemm\",\"f64\",4,5,6,NA,1\n",
           "\"\";\"routine\";\"m\";\"n\";\"k\"\n\"1\";\"gemm\";1e+05;2;3\n\"2\";\"dgemm\";4,0;0,"
           "5e1;6\n",
           "\"routine\"\t\"m\"\t\"n\"\t\"k\"\n\"1\"\t\"gemm\"\t1e+"
           "05\t2\t3\n\"2\"\t\"dgemm\"\t4\t5\t6\n",
       }) {
    EXPECT_THAT(names_of(parse(text)), ElementsAre("gemm f32 NN 100000x2x3", "gemm f64 NN 4x5x6"))
        << text;
  }
}

TEST(WorkloadFile, ABadRowWithALabelIsNoComment) {
  for (const char* row : {"#2,gemn,4,5,6", "#2,gemm,4,5,\"6", "#2;gemm;4;5;6"}) {
    const std::string text = fmt::format("layer,routine,m,n,k\n\"a\nb\",gemm,1,2,3\n{}\n", row);
    EXPECT_TRUE(rejects("line 4: ", [&] { parse(text); })) << row;
  }
}

TEST(WorkloadFile, TakesTheTypeFromABlasName) {
  EXPECT_THAT(
      names_of(parse("routine,type,n\nSAXPY,f32,9\ncblas_zdotc_sub,,9\nidamax_,,9\ndznrm2,,9\n"
                     "csscal,,9\nsscal,,9\nswap,f64,9\ndsdot,,9\ncublasDcopy_v2,,9\n")),
      ElementsAre("axpy f32 9", "dotc c64 9", "iamax f64>i64 9", "nrm2 c64>f64 9", "scal c32 9",
                  "scal f32 9", "swap f64 9", "dsdot f32>f64 9", "copy f64 9"));
  EXPECT_THAT(names_of(parse("routine,n,k,TRANSA\ncblas_zherk,4,5,C\ndgemmtr,4,5,TRUE\n")),
              ElementsAre("herk c64 C 4x5", "gemmt f64 TN 4x5"));
  for (const Routine& routine : all_routines()) {
    std::string name(routine.name);
    EXPECT_EQ(parse_blas_name(name).value().routine, &routine);
    const BlasName typed =
        parse_blas_name(name.insert(name[0] == 'i' && name != "im2col", "z")).value();
    EXPECT_EQ(typed.routine, &routine) << name;
    EXPECT_EQ(typed.type, DType::c64) << name;
  }
}

TEST(WorkloadFile, RejectsAMisspeltColumn) {
  const std::array<const char*, 3> cases[] = {
      {"batch_size", "2", "batch"}, {"bacth", "2", "batch"},         {"dtype", "float16", "type"},
      {"tpye", "f64", "type"},      {"transpose_a", "T", "trans_a"}, {"mdoe", "tf32", "mode"},
      {"cont", "3", "count"},       {"allign_b", "4", "align_b"}};
  for (const auto& one : cases) {
    const std::string text = fmt::format("routine,m,n,k,{}\ngemm,1,1,1,{}\n", one[0], one[1]);
    EXPECT_TRUE(rejects(fmt::format("if it means {}", one[2]), [&] { parse(text); })) << text;
  }
}

TEST(WorkloadFile, ReadsTheOptionalColumns) {
  const Workload workload = parse(
      "routine,type,out_type,mode,m,n,k,align_a,count\n"
      "gemm,f16,f32,,8,8,8,2,7\ngemm,f32,,tf32,8,8,8,,\ngemm,i8,,,8,8,8,,0\n");
  EXPECT_THAT(names_of(workload), ElementsAre("gemm f16>f32 NN 8x8x8 align 2/16/16 x7",
                                              "gemm f32 tf32 NN 8x8x8", "gemm i8>i32 NN 8x8x8 x0"));
  EXPECT_EQ(task_of(problem_of(workload[0])).alignment, 2);
}

TEST(WorkloadFile, NamesTheLineAndCauseOfABadRow) {
  const std::pair<const char*, const char*> cases[] = {
      {"gemm,f32,8,8,1.024,N", "line 4: k: '1.024' is not a whole number"},
      {"gemm,f32,8,8,\"1,024\",N", "line 4: k: '1,024' is not a whole number"},
      {"gemm,f32,8,8,8,N,024", "line 4: '024' lies beyond"},
      {"gemm,f32,8,-8,8,N", "line 4: n: '-8'"},
      {"gemm,f32,8,99999999999999999999,8,N", "line 4: n: '9999"},
      {"gemm,f32,8,,8,N", "line 4: n is empty"},
      {"gemm,f32,8,0,8,N", "gemm: n is 0; it must be at least 1"},
      {"gemm,f32,8,8,8", "line 4: the row ends before the column trans_a"},
      {"gemm,float,8,8,8,N", "line 4: type: 'float' is not a type"},
      {"gemm,i32,8,8,8,N", "the input is i32"},
      {"gemm,f32,8,8,8,yes", "line 4: trans_a: 'yes'"},
      {"gemn,f32,8,8,8,N", "line 4: 'gemn' is not a routine"},
      {"dgemm,f32,8,8,8,N", "line 4: dgemm is for f64, but the type is f32"},
      {"gemm,f32,8,8,1.25e1,N", "line 4: k: '1.25e1' is not a whole number"},
      {"gemm,f32,8,8,1e19,N", "line 4: k: '1e19' is not a whole number"},
      {"gemm,f32,8,8,64.000,N", "line 4: k: '64.000' is not a whole number"},
      {"gemm,f32,8,NA,8,N", "line 4: n is empty"},
      {",f32,8,8,8,N", "line 4: routine is empty"},
      {"gemm", "line 4: the row ends before"},
      {"gemm;f32;8;8;8;N", "line 4: this row does not have the columns and the separator"},
      {"routin,k,n,m", "line 4: the header lacks the column routine"},
      {"gemm,f32,8,8,\"8,N", "line 4: a quotation mark is not closed"},
      {"gemm,f32,4000000000,4000000000,8,N", "overflows"},
  };
  for (const auto& one : cases) {
    const std::string text =
        fmt::format("routine,type,m,n,k,trans_a\n\ngemm,f32,1,1,1,N\n{}\n", one.first);
    EXPECT_TRUE(rejects(one.second, [&] { parse(text); })) << one.first;
  }
}

TEST(WorkloadFile, RejectsAHeaderThatCouldBeMisread) {
  EXPECT_TRUE(rejects("has no header", [] { parse("gemm,f32,8,8,8\n"); }));
  EXPECT_TRUE(rejects("has no header", [] { parse(""); }));
  EXPECT_TRUE(rejects("line 1: this row has no header",
                      [] { parse("gemm,1,2,3\nroutine,m,n,k\ngemm,4,5,6\n"); }));
  EXPECT_TRUE(rejects("has no rows", [] { parse("routine,m,n,k\n"); }));
  EXPECT_TRUE(rejects("lacks the column k", [] { parse("routine,m,n\ngemm,1,1\n"); }));
  EXPECT_TRUE(rejects("the column m twice", [] { parse("routine,m,n,k,M\ngemm,1,1,1,2\n"); }));
  EXPECT_TRUE(rejects("line 1: this row has no header",
                      [] { parse("axpy,,9,\nroutine,m,n,k\ngemm,4,5,6\n"); }));
  EXPECT_TRUE(rejects("not UTF-8", [] { parse(std::string("\xFF\xFEr\0o\0", 6)); }));
  EXPECT_TRUE(rejects("cannot read", [] { read_workload("no/such/file.csv"); }));
}

TEST(WorkloadFile, HasLimitsOnItsSizeAndItsLines) {
  EXPECT_TRUE(rejects("larger than the limit of 64 MiB", [] { read_workload("/dev/zero"); }));
  // Spreadsheets may write all of their 16384 columns.
  const auto with_columns = [](size_t count) {
    return parse("routine,m,n,k" + std::string(count, ',') + "\ngemm,1,2,3\n");
  };
  EXPECT_THAT(names_of(with_columns(16'384)), ElementsAre("gemm f32 NN 1x2x3"));
  for (const size_t count : {65'536, 4'000'000}) {
    EXPECT_TRUE(rejects("line 1: it is longer than the limit", [&] { with_columns(count); }));
  }
}

TEST(Workload, RepeatsAddUpTheirCounts) {
  const Workload workload = parse("routine,m,n,k,count\ngemm,2,2,2,5\ngemm,4,4,4,\ngemm,2,2,2,\n");
  EXPECT_THAT(names_of(merge_repeats(workload)),
              ElementsAre("gemm f32 NN 2x2x2 x6", "gemm f32 NN 4x4x4"));
}

TEST(Workload, ARoutineIsTunedThroughTheProblemsThatItRuns) {
  const Workload calls = parse("routine,m,n,k,count\ntrsm,512,64,,3\nsyrk,,96,32,1\ndot,,100,,1\n");
  EXPECT_THAT(names_of(tunable_calls(calls, {})),
              ::testing::UnorderedElementsAre("gemm f32 NN 256x64x256 x3",
                                              "gemm f32 NN 128x64x128 x6", "trsm f32 NN 128x64 x12",
                                              "gemmt f32 NT 96x32 x1", "dot f32 100 x1"));
}

TEST(Workload, ASizeThatTheRoutineLacksIsRejected) {
  EXPECT_TRUE(
      rejects("symv: m is 5, but it takes no m", [] { parse("routine,m,n,k\nsymv,5,7,0\n"); }));
}

TEST(Workload, ShardsHoldEachRowOnceAndAreEven) {
  Workload workload;
  for (int64_t size = 1; size <= 22; ++size) {
    const Transpose transpose = size % 3 == 0 ? Transpose::transpose : Transpose::none;
    workload.push_back({.shape = {.m = size, .n = size, .k = size, .trans_a = transpose}});
  }
  for (const int64_t count : {1, 3, 7, 100}) {
    std::vector<std::string> all;
    for (int64_t index = 0; index < count; ++index) {
      const std::vector<std::string> part = names_of(shard_of(workload, index, count));
      EXPECT_LE(part.size(), ceil_div(std::ssize(workload), count));
      all.insert(all.end(), part.begin(), part.end());
    }
    EXPECT_THAT(all, ::testing::UnorderedElementsAreArray(names_of(workload)));
  }
}

}  // namespace
}  // namespace temper::impl
