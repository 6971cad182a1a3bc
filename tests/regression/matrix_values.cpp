// Cooperative matrices as values: in variables, aggregates, phis and calls.
#include "support/matrix_kernel.h"

#include <random>

using namespace lanewise::test;
using std::string;
using std::to_string;

namespace {

using Bytes = std::vector<uint8_t>;
using Integers = std::vector<uint32_t>;

TEST(Values, PassThroughPhisSelectsAndCalls) {
  // Five times (x, y) = (y, x + y), by way of a function that returns both in a struct.
  const MatrixKernel kernel{{"i32", "i32", "i32", "i32"},
                            R"(
    %first = OpCooperativeMatrixLoadKHR %i32_8x8_C %a %c0 %c8
    %initial = OpCompositeInsert %pair %first %ones 0
    OpBranch %again
    %again = OpLabel
    %n = OpPhi %i32 %c0 %start %next %again
    %state = OpPhi %pair %initial %start %advanced %again
    %left = OpPhi %i32_8x8_C %first %start %right %again
    %right = OpPhi %i32_8x8_C %one %start %left %again
    %advanced = OpFunctionCall %pair %advance %state
    %next = OpIAdd %i32 %n %c1
    %limit = OpPtrAccessChain %global_i32 %a %c5
    %turns = OpLoad %i32 %limit
    %more = OpULessThan %bool %next %turns
    OpBranchConditional %more %again %done
    %done = OpLabel
    %chosen = OpSelect %pair %more %ones %advanced
    %sum = OpCompositeExtract %i32_8x8_C %chosen 1
    %other = OpSelect %i32_8x8_C %more %left %right
    )" + storeInSlot("i32", "%sum", 0) +
                                storeInSlot("i32", "%left", 1) + storeInSlot("i32", "%other", 2),
                            R"(
    %pair = OpTypeStruct %i32_8x8_C %i32_8x8_C
    %one = OpConstantComposite %i32_8x8_C %c1
    %ones = OpConstantComposite %pair %one %one
    %step = OpTypeFunction %pair %pair
    %advance = OpFunction %pair DontInline %step
    %given = OpFunctionParameter %pair
    %inside = OpLabel
    %x = OpCompositeExtract %i32_8x8_C %given 0
    %y = OpCompositeExtract %i32_8x8_C %given 1
    %z = OpIAdd %i32_8x8_C %x %y
    %result = OpCompositeConstruct %pair %y %z
    OpReturnValue %result
    OpFunctionEnd)"};
  EXPECT_EQ(outputOf<uint32_t>(kernel, counting(64), 192), tabulate<uint32_t>(192, [](size_t i) {
              return std::array<size_t, 3>{5 * i + 8, i - 64, 1}[i / 64];
            }));
}

TEST(Values, ShareAVariableWithEachWorkItemsOwnScalars) {
  const MatrixKernel kernel{{"i32", "i32", "i32", "i32"},
                            R"(
    %source = OpVariable %private_records Function %initial
    %target = OpVariable %private_records Function
    %second = OpPtrAccessChain %global_i32 %a %c1
    %index = OpLoad %i32 %second
    %own = OpAccessChain %private_i32 %source %index %c0
    OpStore %own %id
    OpCopyMemory %target %source
    %copied = OpAccessChain %private_i32 %target %index %c0
    %mine = OpLoad %i32 %copied
    %component = OpAccessChain %private_i32 %target %index %c1 %c0
    OpStore %component %mine
    %matrix = OpAccessChain %private_i32_8x8_C %target %index %c1
    %x = OpLoad %i32_8x8_C %matrix
    OpCooperativeMatrixStoreKHR %out %x %c0 %c8)",
                            R"(
    %record = OpTypeStruct %i32 %i32_8x8_C
    %records = OpTypeArray %record %c2
    %nines = OpConstantComposite %i32_8x8_C %c99
    %filled = OpConstantComposite %record %c0 %nines
    %blank = OpConstantNull %record
    %initial = OpConstantComposite %records %blank %filled)"};
  EXPECT_EQ(outputOf<uint32_t>(kernel, counting(64), 64),
            tabulate<uint32_t>(64, [](size_t i) { return i < 16 ? i : 99; }));
}

TEST(Values, AreCopiedForACalleeThatTakesThemByValue) {
  const MatrixKernel kernel{{"i32", "i32", "i32", "i32"},
                            R"(
    %variable = OpVariable %private_box Function
    %inner = OpFunctionCall %private_i32_8x8_C %open %variable
    %x = OpCooperativeMatrixLoadKHR %i32_8x8_C %a %c0 %c8
    OpStore %inner %x
    %y = OpFunctionCall %i32_8x8_C %spoil %variable
    %z = OpLoad %i32_8x8_C %inner
    )" + storeInSlot("i32", "%y", 0) +
                                storeInSlot("i32", "%z", 1),
                            R"(
    %box = OpTypeStruct %i32 %i32_8x8_C
    %opener = OpTypeFunction %private_i32_8x8_C %private_box
    %spoiler = OpTypeFunction %i32_8x8_C %private_box
    %open = OpFunction %private_i32_8x8_C None %opener
    %closed = OpFunctionParameter %private_box
    %opening = OpLabel
    %content = OpAccessChain %private_i32_8x8_C %closed %c1
    OpReturnValue %content
    OpFunctionEnd
    %spoil = OpFunction %i32_8x8_C None %spoiler
    %own = OpFunctionParameter %private_box
    %spoiling = OpLabel
    %first = OpAccessChain %private_i32 %own %c1 %c0
    OpStore %first %c99
    %matrix = OpFunctionCall %private_i32_8x8_C %open %own
    %spoilt = OpLoad %i32_8x8_C %matrix
    OpReturnValue %spoilt
    OpFunctionEnd)",
                            "OpDecorate %own FuncParamAttr ByVal"};
  EXPECT_EQ(outputOf<uint32_t>(kernel, counting(64), 128),
            tabulate<uint32_t>(128, [](size_t i) { return i < 16 ? 99 : i % 64; }));
}

TEST(Values, AreReachedThroughUntypedPointers) {
  const MatrixKernel kernel{
      {"i8", "i8", "i8", "i32"},
      R"(
    %variable = OpUntypedVariableKHR %untypedOwn Function %i32_8x8_C
    %memory = OpBitcast %untypedShared %a
    %x = OpCooperativeMatrixLoadKHR %i32_8x8_C %memory %c0 %c32
    OpStore %variable %x
    %first = OpUntypedAccessChainKHR %untypedOwn %i32_8x8_C %variable %c0
    OpStore %first %c99
    %y = OpLoad %i32_8x8_C %variable
    OpCooperativeMatrixStoreKHR %out %y %c0 %c8)",
      R"(
    %untypedOwn = OpTypeUntypedPointerKHR Function
    %untypedShared = OpTypeUntypedPointerKHR CrossWorkgroup)",
      "OpCapability UntypedPointersKHR\nOpExtension \"SPV_KHR_untyped_pointers\""};
  EXPECT_EQ(outputOf<uint32_t>(kernel, counting(64), 64),
            tabulate<uint32_t>(64, [](size_t i) { return i < 16 ? 99 : i; }));
}

TEST(Values, TakeTheirShapeFromSpecializationConstants) {
  const MatrixKernel kernel{{"i32", "i32", "i32", "i32"},
                            "OpCooperativeMatrixStoreKHR %out %filled %c0 %columns",
                            R"(
    %rows = OpSpecConstant %i32 3
    %columns = OpSpecConstantOp %i32 IMul %rows %c2
    %shaped = OpTypeCooperativeMatrixKHR %i32 %c3 %rows %columns %c2
    %filled = OpSpecConstantComposite %shaped %rows)",
                            "OpDecorate %rows SpecId 7"};
  Program program = kernel.program();
  EXPECT_CONTAINS(failureLog(program), "3x6 int32");
  const cl_uint rows = 24;
  check(clSetProgramSpecializationConstant(program.get(), 7, sizeof rows, &rows));
  Integers out(24 * 48 + 1);
  run(buildForTest(std::move(program)), "k", oneSubGroup, out, out, out, out);
  EXPECT_EQ(out, tabulate<uint32_t>(out.size(), [](size_t i) { return i < 24 * 48 ? 24 : 0; }));
}

/// A loop of random assignments among five matrices, which tests how they share tiles. Three are
/// variables of their own, and two are in an array with a variable index.
class RandomProgram {
public:
  explicit RandomProgram(unsigned seed) : random_(seed) {
    string start = counter("%i") + "%array = OpVariable %private_two Function\n";
    string finish;
    for (int index = 0; index < 3; ++index)
      start += "%v" + to_string(index) + " = OpVariable %private_i32_8x8_C Function\n";
    start += "%x = OpCooperativeMatrixLoadKHR %i8_8x8_A %b %c0 %c8\n"
             "%y = OpCooperativeMatrixLoadKHR %i8_8x8_B %b %c1 %c8\n"
             "%v3 = OpAccessChain %private_i32_8x8_C %array %c0\n"
             "%v4 = OpAccessChain %private_i32_8x8_C %array %c1\n";
    for (int index = 0; index < 5; ++index) {
      start += replaced("%in$ = OpCooperativeMatrixLoadKHR %i32_8x8_C %a %c0 %c$\n"
                        "OpStore %v$ %in$\n",
                        "$", to_string(index));
      finish += replaced("%end$ = OpLoad %i32_8x8_C %v$\n", "$", to_string(index)) +
                storeInSlot("i32", "%end" + to_string(index), index);
    }
    string body = R"(
      %parity = OpBitwiseAnd %i32 %i %c1
      %isOdd = OpINotEqual %bool %parity %c0
      %opposite = OpBitwiseXor %i32 %parity %c1
      %w3 = OpAccessChain %private_i32_8x8_C %array %parity
      %w4 = OpPtrAccessChain %private_i32_8x8_C %v3 %opposite
      )";
    for (int count = 0; count < 10; ++count)
      body += replaced(addStatement(), "$", "%s" + to_string(count));
    kernel = {{"i32", "i8", "i32", "i32"},
              start + loop("%i", "%c" + to_string(turns), body) + finish,
              "%two = OpTypeArray %i32_8x8_C %c2"};
  }

  Integers expected(const Integers& input, const Bytes& factor) const {
    Integers state =
        tabulate<uint32_t>(5 * 64, [&](size_t i) { return input[i % 64 / 8 * (i / 64) + i % 8]; });
    for (int turn = 0; turn < turns; ++turn) {
      const auto place = [&](size_t variable) {
        return 64 * (variable >= 3 && turn % 2 == 1 ? 7 - variable : variable);
      };
      for (const Statement& statement : statements_) {
        if (statement.onlyOdd && turn % 2 == 0)
          continue;
        for (size_t i = 0; i < 64; ++i) {
          const uint32_t left = state[place(statement.left) + i];
          const uint32_t right = state[place(statement.right) + i];
          uint32_t product = 0;
          for (size_t k = 0; k < 8; ++k)
            product += factor[i / 8 * 8 + k] * factor[i % 8 * 8 + k];
          state[place(statement.to) + i] =
              std::array{left - right, left + product, i < 16 ? 7 : left, left}[statement.kind];
          if (statement.alsoKeeps)
            state[place(statement.right) + i] = left;
        }
      }
    }
    return state;
  }

  MatrixKernel kernel;

private:
  static constexpr int turns = 5;

  struct Statement {
    size_t kind, to, left, right;
    bool onlyOdd;
    /// Afterwards stores the old left operand in the right one.
    bool alsoKeeps;
  };

  string addStatement() {
    const auto variable = [](size_t index) {
      return (index < 3 ? " %v" : " %w") + to_string(index);
    };
    const Statement& statement =
        statements_.emplace_back(Statement{random_() % 4, random_() % 5, random_() % 5,
                                           random_() % 5, random_() % 3 == 0, random_() % 3 == 0});
    const string code =
        "$L = OpLoad %i32_8x8_C" + variable(statement.left) + "\n$R = OpLoad %i32_8x8_C" +
        variable(statement.right) + "\n$ = " +
        std::array{"OpISub %i32_8x8_C $L $R", "OpCooperativeMatrixMulAddKHR %i32_8x8_C %x %y $L",
                   "OpCompositeInsert %i32_8x8_C %c7 $L 0",
                   "OpCopyObject %i32_8x8_C $L"}[statement.kind] +
        "\nOpStore" + variable(statement.to) + " $\n" +
        (statement.alsoKeeps ? "OpStore" + variable(statement.right) + " $L\n" : "");
    return statement.onlyOdd ? "OpBranchConditional %isOdd $Then $End\n$Then = OpLabel\n" + code +
                                   "OpBranch $End\n$End = OpLabel\n"
                             : code;
  }

  std::mt19937 random_;
  std::vector<Statement> statements_;
};

TEST(Values, SurviveRandomAssignments) {
  const Integers input = tabulate<uint32_t>(64, [](uint32_t i) { return i * i * 2654435761U; });
  const Bytes factor = counting<uint8_t>(64, 150);
  const char* seeds = std::getenv("LANEWISE_TEST_SEEDS");
  for (int seed = 0; seed < (seeds ? std::stoi(seeds) : 6); ++seed) {
    const RandomProgram program(seed);
    Integers out(5 * 64);
    run(program.kernel.build(), "k", oneSubGroup, input, factor, input, out);
    ASSERT_TRUE(out == program.expected(input, factor)) << program.kernel.body;
  }
}

} // namespace
