// SPV_KHR_cooperative_matrix and its query.
#include "support/matrix_kernel.h"
#include "support/short_floats.h"

#include <CL/cl_lanewise.h>

#include <cstring>
#include <random>
#include <set>

using namespace lanewise::test;
using std::string;
using std::to_string;

namespace {

using Variant = cl_device_cooperative_matrix_variant_lanewise;
using Bytes = std::vector<uint8_t>;
using Integers = std::vector<uint32_t>;
using Floats = std::vector<float>;

#define TYPE(name) CL_DEVICE_COOPERATIVE_MATRIX_COMPONENT_TYPE_##name##_LANEWISE
#define QUERY(name) CL_DEVICE_COOPERATIVE_MATRIX_##name##_LANEWISE

cl_int query(cl_uint name, size_t inputSize, const void* input, size_t size, void* value,
             size_t* sizeOut, cl_device_id target = device()) {
  const auto function = reinterpret_cast<clGetDeviceCooperativeMatrixInfoLANEWISE_fn>(
      clGetExtensionFunctionAddressForPlatform(platform(),
                                               "clGetDeviceCooperativeMatrixInfoLANEWISE"));
  if (!function)
    throw std::runtime_error("the platform lacks the query");
  return function(target, name, inputSize, input, size, value, sizeOut);
}

std::vector<Variant> variants() {
  size_t bytes = 0;
  check(query(QUERY(DEFAULT_SUB_GROUP_VARIANTS), 0, nullptr, 0, nullptr, &bytes));
  std::vector<Variant> list(bytes / sizeof(Variant));
  check(query(QUERY(DEFAULT_SUB_GROUP_VARIANTS), 0, nullptr, bytes, list.data(), nullptr));
  return list;
}

TEST(Query, ListsEachVariantOnceBestFirst) {
  const std::vector<Variant> list = variants();
  std::set<std::array<cl_uint, 8>> distinct;
  for (const Variant& variant : list)
    distinct.insert(std::bit_cast<std::array<cl_uint, 8>>(variant));
  EXPECT_EQ(list.size(), 16 * 8 * 8 * 8);
  EXPECT_EQ(distinct.size(), list.size());
  EXPECT_EQ((std::bit_cast<std::array<cl_uint, 8>>(list.front())),
            (std::array<cl_uint, 8>{64, 64, 64, TYPE(BF16), TYPE(BF16), TYPE(FP32), TYPE(FP32)}));
  EXPECT_EQ(list.back().m_size * list.back().n_size * list.back().k_size, 8 * 8 * 8);
}

TEST(Query, ChecksItsArguments) {
  size_t bytes = 0;
  for (const size_t size : {8, 16, 32, 0, 12})
    EXPECT_EQ(query(QUERY(SUB_GROUP_VARIANTS), sizeof size, &size, 0, nullptr, &bytes),
              size == 0 || size == 12 ? CL_INVALID_VALUE : CL_SUCCESS);
  EXPECT_EQ(bytes, variants().size() * sizeof(Variant));
  EXPECT_EQ(query(QUERY(SUB_GROUP_VARIANTS), 0, nullptr, 0, nullptr, &bytes), CL_INVALID_VALUE);
  cl_uint value = 0;
  EXPECT_EQ(query(QUERY(DEFAULT_SUB_GROUP_VARIANTS), 0, nullptr, 4, &value, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(query(99, 0, nullptr, 4, &value, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(query(QUERY(STRIDE_MULTIPLE), 0, nullptr, 4, &value, nullptr, nullptr),
            CL_INVALID_DEVICE);
  for (const cl_uint name : {QUERY(POINTER_ALIGNMENT), QUERY(STRIDE_MULTIPLE)}) {
    check(query(name, 0, nullptr, 4, &value, nullptr));
    EXPECT_EQ(std::exchange(value, 0), 1);
  }
}

/// A matrix of integers, as any component type holds them in either layout, with gaps.
struct Operand {
  Operand(cl_uint type, size_t rows, size_t columns, std::mt19937& random)
      : type(type), rows(rows), columns(columns), byColumns(random() % 2),
        stride((byColumns ? rows : columns) + random() % 4), values(rows * columns) {
    // A 32-bit integer lies near an end of its range, so that sums pass it.
    for (int64_t& value : values)
      value = type == TYPE(SINT8)    ? int8_t(random())
              : type == TYPE(UINT8)  ? uint8_t(random())
              : type == TYPE(SINT32) ? int32_t(INT32_MAX - 50'000U + random() % 100'000)
              : type == TYPE(UINT32) ? uint32_t(-1'000'000 + random() % 1'100'000)
                                     : int64_t(random() % 41) - 20;
  }

  bool isSigned() const { return type == TYPE(SINT8) || type == TYPE(SINT32); }
  string component() const {
    return std::array{
        "f16", "f32", "f64", "i8", "", "i32", "", "i8", "", "i32", "bf"}[std::min(type, 10U)];
  }
  string matrix(char use) const {
    return " %" + component() + "_" + to_string(rows) + "x" + to_string(columns) + "_" + use + " ";
  }
  string layout() const { return " %c" + to_string(byColumns) + " %c" + to_string(stride) + "\n"; }

  Bytes memory() const {
    const size_t size = component() == "bf" ? 2 : std::stoi(component().substr(1)) / 8;
    Bytes bytes((byColumns ? columns : rows) * stride * size);
    for (size_t index = 0; index < values.size(); ++index) {
      const auto real = double(values[index]);
      const uint64_t bits = type == TYPE(BF16)   ? bfloat16.round(real)
                            : type == TYPE(FP16) ? float16.round(real)
                            : type == TYPE(FP32) ? std::bit_cast<uint32_t>(float(real))
                            : type == TYPE(FP64) ? std::bit_cast<uint64_t>(real)
                                                 : values[index];
      const size_t row = index / columns;
      const size_t column = index % columns;
      std::memcpy(&bytes[(byColumns ? column * stride + row : row * stride + column) * size], &bits,
                  size);
    }
    return bytes;
  }

  cl_uint type;
  size_t rows;
  size_t columns;
  bool byColumns;
  size_t stride;
  std::vector<int64_t> values;
};

void expectProduct(const Variant& variant, std::mt19937& random) {
  const Operand a(variant.a_type, variant.m_size, variant.k_size, random);
  const Operand b(variant.b_type, variant.k_size, variant.n_size, random);
  const Operand c(variant.c_type, variant.m_size, variant.n_size, random);
  Operand result(variant.result_type, variant.m_size, variant.n_size, random);
  for (size_t index = 0; index < result.values.size(); ++index) {
    int64_t& sum = result.values[index] = c.values[index];
    for (size_t k = 0; k < a.columns; ++k)
      sum +=
          a.values[index / c.columns * a.columns + k] * b.values[k * c.columns + index % c.columns];
    if (variant.saturating_accumulation)
      sum = c.isSigned() ? std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX)
                         : std::clamp<int64_t>(sum, 0, UINT32_MAX);
  }
  const string flags =
      string("NoneKHR") + (a.isSigned() ? "|MatrixASignedComponentsKHR" : "") +
      (b.isSigned() ? "|MatrixBSignedComponentsKHR" : "") +
      (c.isSigned() ? "|MatrixCSignedComponentsKHR|MatrixResultSignedComponentsKHR" : "") +
      (variant.saturating_accumulation ? "|SaturatingAccumulationKHR" : "");
  const MatrixKernel kernel{{a.component(), b.component(), c.component(), c.component()},
                            "%x = OpCooperativeMatrixLoadKHR" + a.matrix('A') + "%a" + a.layout() +
                                "%y = OpCooperativeMatrixLoadKHR" + b.matrix('B') + "%b" +
                                b.layout() + "%z = OpCooperativeMatrixLoadKHR" + c.matrix('C') +
                                "%c" + c.layout() + "%r = OpCooperativeMatrixMulAddKHR" +
                                c.matrix('C') + "%x %y %z " + flags +
                                "\nOpCooperativeMatrixStoreKHR %out %r" + result.layout()};
  const Bytes expected = result.memory();
  Bytes out(expected.size());
  run(kernel.build(), "k", oneSubGroup, a.memory(), b.memory(), c.memory(), out);
  EXPECT_TRUE(out == expected) << kernel.body;
}

// Sums of small integers are exact in float, so a 16-bit result shows that it was rounded only
// once.
TEST(Multiply, EveryTypeOnOfferAndEverySide) {
  std::mt19937 random(1);
  cl_uint turn = 0;
  for (Variant variant : variants()) {
    if (variant.m_size + variant.n_size + variant.k_size != 3 * 64)
      continue;
    variant.m_size -= turn % 8 * 8;
    variant.n_size -= (turn * 3 + turn / 8) % 8 * 8;
    variant.k_size -= turn++ * 5 % 8 * 8;
    expectProduct(variant, random);
  }
  EXPECT_EQ(turn, 16);
}

TEST(Multiply, EveryShape) {
  std::mt19937 random(2);
  std::vector<Variant> list = variants();
  std::ranges::shuffle(list, random);
  std::set<std::array<cl_uint, 3>> shapes;
  for (const Variant& variant : list)
    if (shapes.insert({variant.m_size, variant.n_size, variant.k_size}).second)
      expectProduct(variant, random);
  EXPECT_EQ(shapes.size(), 512);
}

TEST(Multiply, KeepsSubnormalsAndAnAddendThatIsUsedAgain) {
  const MatrixKernel kernel{{"bf", "bf", "bf", "f32"},
                            R"(
    %x = OpCooperativeMatrixLoadKHR %bf_8x8_A %a %c0 %c0
    %y = OpCompositeConstruct %bf_8x8_B %two
    %r = OpCooperativeMatrixMulAddKHR %f32_8x8_C %x %y %none
    %s = OpCooperativeMatrixMulAddKHR %f32_8x8_C %x %y %r
    )" + storeInSlot("f32", "%r", 0) +
                                storeInSlot("f32", "%s", 1),
                            "%two = OpConstant %bf 2\n%none = OpConstantNull %f32_8x8_C"};
  EXPECT_EQ(outputOf<uint32_t>(kernel, counting<uint16_t>(8), 128),
            tabulate<uint32_t>(128, [](size_t i) { return (i < 64 ? 56 : 112) << 16; }));
}

TEST(Memory, CopiesKeepEveryBitThroughLocalMemory) {
  for (const string type : {"bf", "f16"}) {
    const string body = R"(
      %offset = OpIMul %i32 %i %c4096
      %from = OpPtrAccessChain %global_$ %a %offset
      %to = OpPtrAccessChain %global_$ %out %offset
      %staged = OpAccessChain %local_$ %staging %c0
      %anywhere = OpPtrCastToGeneric %generic_$ %staged
      %x = OpCooperativeMatrixLoadKHR %$_64x64_A %from %c0 %c64 Aligned 2
      OpCooperativeMatrixStoreKHR %staged %x %c1 %c65
      OpControlBarrier %c2 %c2 %c272
      %y = OpCooperativeMatrixLoadKHR %$_64x64_B %anywhere %c1 %c65
      OpCooperativeMatrixStoreKHR %to %y %c0 %c64)";
    const MatrixKernel kernel{{type, type, type, type},
                              counter("%i") + loop("%i", "%c16", replaced(body, "$", type)),
                              "%array = OpTypeArray %" + type +
                                  " %c4160\n%staging = OpVariable %local_array Workgroup"};
    EXPECT_TRUE(outputOf<uint16_t>(kernel, everyBitPattern(), 1 << 16) == everyBitPattern())
        << type;
  }
}

TEST(Memory, CountsStridesInThePointee) {
  // A vector of three is as large as one of four. Rows of 13 bytes are not even aligned.
  for (const auto& [pointee, bytes] :
       {std::pair<string, size_t>{"i8", 13}, {"i32x3", 13 * 16}, {"f64", 13 * 8}}) {
    const MatrixKernel kernel{{pointee, "i8", "i8", "i32x4"},
                              R"(
      %x = OpCooperativeMatrixLoadKHR %f32_8x8_C %a %c0 %stride
      OpCooperativeMatrixStoreKHR %out %x %c0 %c2)",
                              "%stride = OpConstant %i64 13"};
    const Bytes input = tabulate<uint8_t>(2000, [](size_t i) { return i % 251; });
    EXPECT_EQ(outputOf<uint8_t>(kernel, input, 256),
              tabulate<uint8_t>(
                  256, [&, step = bytes](size_t i) { return input[i / 32 * step + i % 32]; }));
  }
}

TEST(Memory, EachSubGroupHasItsOwnTilesAcrossABarrier) {
  const MatrixKernel kernel{{"i32", "i32", "i32", "i32"}, R"(
    %subGroup = OpUDiv %i32 %id %c16
    %offset = OpIMul %i32 %subGroup %c64
    %from = OpPtrAccessChain %global_i32 %a %offset
    %to = OpPtrAccessChain %global_i32 %out %offset
    %x = OpCooperativeMatrixLoadKHR %i32_8x8_C %from %c0 %c8
    OpControlBarrier %c2 %c2 %c272
    %y = OpIAdd %i32_8x8_C %x %x
    OpCooperativeMatrixStoreKHR %to %y %c0 %c8)"};
  for (const Range& range : {Range{{64}, {64}}, Range{{11, 5}, {11, 5}}})
    EXPECT_EQ(outputOf<uint32_t>(kernel, counting(256), 256, range),
              tabulate<uint32_t>(256, [](size_t i) { return 2 * i; }));
}

// Runs only under LANEWISE_CHECK=bounds.
TEST(Bounds, CoverTheLastLineOfATile) {
  const Program program = MatrixKernel{{"i32", "i32", "i32", "i32"}, R"(
    %x = OpCooperativeMatrixLoadKHR %i32_8x16_C %a %c1 %c10
    OpCooperativeMatrixStoreKHR %out %x %c0 %c20)"}
                              .build();
  const auto runWith = [&](size_t inputs, size_t outputs) {
    const Integers input(inputs);
    run(program, "k", oneSubGroup, input, input, input, Integers(outputs));
  };
  EXPECT_NO_THROW(runWith(158, 156));
  const auto complaintOf = [&](size_t inputs, size_t outputs) {
    testing::internal::CaptureStderr();
    EXPECT_THROW(runWith(inputs, outputs), std::runtime_error);
    return testing::internal::GetCapturedStderr();
  };
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "reads", complaintOf(157, 156));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "writes", complaintOf(158, 155));
}

TEST(Components, BelongToOneWorkItemEach) {
  // Each work-item counts its components in %b, and adds 1000 to the odd ones through a pointer.
  const string body = R"(
    %at = OpAccessChain %private_i32 %variable %i
    %old = OpLoad %i32 %at
    %seen = OpPtrAccessChain %global_i32 %b %old
    %before = OpAtomicIIncrement %i32 %seen %c1 %c0
    %bit = OpBitwiseAnd %i32 %old %c1
    %isOdd = OpINotEqual %bool %bit %c0
    OpBranchConditional %isOdd %odd %join
    %odd = OpLabel
    %new = OpIAdd %i32 %old %c1000
    OpStore %at %new
    OpBranch %join
    %join = OpLabel)";
  for (const size_t size : {8, 16, 32}) {
    const Program program = buildForTest(MatrixKernel{
        {"i32", "i32", "i32", "i32"},
        counter("%i") + R"(
        %variable = OpVariable %private_i32_8x24_C Function
        %x = OpCooperativeMatrixLoadKHR %i32_8x24_C %a %c0 %c24
        OpStore %variable %x
        %length = OpCooperativeMatrixLengthKHR %i32 %i32_8x24_C
        )" + loop("%i", "%length", body) +
            "%y = OpLoad %i32_8x24_C %variable\nOpCooperativeMatrixStoreKHR %out %y %c0 %c24",
        "",
        "OpExecutionMode %k SubgroupSize " + to_string(size)}
                                             .program());
    for (const size_t items : {size, size_t{7}, size_t{1}}) {
      Integers seen(192);
      Integers out(192);
      run(program, "k", {{items}, {items}}, counting(192), seen, seen, out);
      EXPECT_EQ(seen, Integers(192, 1)) << items << " of " << size;
      EXPECT_EQ(out, tabulate<uint32_t>(192, [](size_t i) { return i + i % 2 * 1000; }));
    }
  }
}

TEST(Components, AreExtractedAndInserted) {
  const MatrixKernel kernel{{"f32", "f32", "f32", "f32"},
                            R"(
    %x = OpCooperativeMatrixLoadKHR %f32_8x8_C %a %c0 %c8
    %third = OpCompositeExtract %f32 %x 2
    %y = OpCompositeInsert %f32_8x8_C %third %x 0
    %both = OpCompositeConstruct %pair %c5 %y
    %last = OpCompositeExtract %f32 %both 1 3
    %changed = OpCompositeInsert %pair %last %both 1 1
    %z = OpCompositeExtract %f32_8x8_C %changed 1
    )" + storeInSlot("f32", "%x", 0) +
                                storeInSlot("f32", "%y", 1) + storeInSlot("f32", "%z", 2),
                            "%pair = OpTypeStruct %i32 %f32_8x8_C"};
  EXPECT_EQ(outputOf<float>(kernel, counting<float>(64), 192), tabulate<float>(192, [](size_t i) {
              return i % 64 + (i >= 64 && i % 64 < 16 + i / 128 * 16 ? 32 : 0);
            }));
}

/// Applies each instruction to the 8x8 matrices %x and %y, which hold the two halves of `input`.
template <typename Out, typename In>
std::vector<Out> elementwise(const string& in, const string& out, const std::vector<In>& input,
                             const std::vector<string>& instructions,
                             const string& annotations = "") {
  string body = replaced(R"(
    %second = OpPtrAccessChain %global_$ %a %c64
    %scalar = OpLoad %$ %second
    %x = OpCooperativeMatrixLoadKHR %$_8x8_C %a %c0 %c8
    %y = OpCooperativeMatrixLoadKHR %$_8x8_C %second %c0 %c8
    )",
                         "$", in);
  for (int slot = 0; const string& instruction : instructions) {
    const string result = "%r" + to_string(slot);
    body += result + " = " + replaced(instruction, "%T", "%" + out + "_8x8_C") + "\n" +
            storeInSlot(out, result, slot++);
  }
  return outputOf<Out>({{in, in, in, out}, body, "", annotations}, input, 64 * instructions.size());
}

TEST(Arithmetic, OnFloatingPoint) {
  const std::vector<string> instructions{"OpFAdd %T %x %y", "OpFSub %T %x %y",
                                         "OpFMul %T %x %y", "OpFDiv %T %x %y",
                                         "OpFNegate %T %x", "OpMatrixTimesScalar %T %x %scalar"};
  const auto exact = [](size_t i) {
    const float x = float(i % 64) + 1;
    const float y = x + 64;
    return std::array{x + y, x - y, x * y, x / y, -x, x * 65}[i / 64];
  };
  EXPECT_EQ(elementwise<float>("f32", "f32", counting<float>(128, 1), instructions),
            tabulate<float>(6 * 64, exact));
  for (const ShortFloat* format : {&bfloat16, &float16}) {
    const string type = format == &bfloat16 ? "bf" : "f16";
    const auto input = tabulate<uint16_t>(128, [&](size_t i) { return format->round(i + 1.0); });
    EXPECT_EQ(elementwise<uint16_t>(type, type, input, instructions),
              tabulate<uint16_t>(6 * 64, [&](size_t i) { return format->round(exact(i)); }));
  }
}

TEST(Arithmetic, OnIntegers) {
  const auto input = tabulate<int32_t>(128, [](int i) { return i < 64 ? 999 * (i - 32) : i - 60; });
  EXPECT_EQ(elementwise<int32_t>("i32", "i32", input,
                                 {"OpIAdd %T %x %y", "OpISub %T %x %y", "OpIMul %T %x %y",
                                  "OpSDiv %T %x %y", "OpUDiv %T %x %y", "OpSNegate %T %x",
                                  "OpMatrixTimesScalar %T %x %scalar", "OpBitcast %T %x"}),
            tabulate<int32_t>(8 * 64, [&](size_t i) {
              const int x = input[i % 64];
              const int y = input[i % 64 + 64];
              return std::array{
                  x + y, x - y, x * y, x / y, int(uint32_t(x) / y), -x, 4 * x, x}[i / 64];
            }));
}

TEST(Conversions, FollowTheirDecorations) {
  const Floats reals = tabulate<float>(128, [](int i) { return float(i - 30) * 9.13F; });
  EXPECT_EQ(elementwise<uint16_t>("f32", "bf", reals, {"OpFConvert %T %x", "OpFConvert %T %x"},
                                  "OpDecorate %r1 FPRoundingMode RTP"),
            tabulate<uint16_t>(128, [&](size_t i) {
              return bfloat16.round(reals[i % 64], i < 64 ? Rounding::Nearest : Rounding::Up);
            }));
  EXPECT_EQ(elementwise<uint8_t>(
                "f32", "i8", reals, {"OpConvertFToS %T %x", "OpConvertFToU %T %x"},
                "OpDecorate %r0 SaturatedConversion\nOpDecorate %r1 SaturatedConversion"),
            tabulate<uint8_t>(128, [&](size_t i) {
              return std::clamp(int(reals[i % 64]), i < 64 ? -128 : 0, i < 64 ? 127 : 255);
            }));
}

TEST(Conversions, BetweenWidthsAndKinds) {
  const Bytes bytes = counting<uint8_t>(128, 100);
  const auto extended = [&](size_t i) { return i < 64 ? int{int8_t(bytes[i])} : bytes[i - 64]; };
  EXPECT_EQ(elementwise<int32_t>("i8", "i32", bytes, {"OpSConvert %T %x", "OpUConvert %T %x"}),
            tabulate<int32_t>(128, extended));
  EXPECT_EQ(elementwise<double>("i8", "f64", bytes, {"OpConvertSToF %T %x", "OpConvertUToF %T %x"}),
            tabulate<double>(128, extended));
  const auto halves = counting<uint16_t>(128, 0x3c00);
  EXPECT_EQ(
      elementwise<uint16_t>("f16", "bf", halves, {"OpFConvert %T %x"}),
      tabulate<uint16_t>(64, [&](size_t i) { return bfloat16.round(float16.value(halves[i])); }));
}

string refusal(const string& body, const string& definitions = "", const string& annotations = "") {
  return failureLog(
      MatrixKernel{{"f32", "f32", "f32", "f32"}, body, definitions, annotations}.program());
}

TEST(Errors, NameTheScopeShapeOrType) {
  EXPECT_CONTAINS(refusal("", "%m = OpTypeCooperativeMatrixKHR %f32 %c2 %c8 %c8 %c0"),
                  "scope Workgroup");
  EXPECT_CONTAINS(refusal("%x = OpUndef %f32_12x8_A"), "shape 12x8 float");
  EXPECT_CONTAINS(refusal("%x = OpUndef %bf_8x72_A"), "shape 8x72 bfloat16");
  EXPECT_CONTAINS(refusal("%x = OpUndef %f16_0x8_A"), "shape 0x8 half");
  EXPECT_CONTAINS(refusal("%x = OpUndef %i16_8x8_A"), "matrices of int16");
  EXPECT_CONTAINS(refusal("%x = OpUndef %f32_8x8_D"), "3 is not a use");
  const auto multiply = [](const string& a, const string& b, const string& c) {
    return refusal("%x = OpUndef " + a + "\n%y = OpUndef " + b + "\n%z = OpUndef " + c +
                   "\n%r = OpCooperativeMatrixMulAddKHR " + c + " %x %y %z");
  };
  EXPECT_CONTAINS(multiply("%bf_8x8_A", "%f16_8x8_B", "%f32_8x8_C"),
                  "types of the cooperative multiply-add 8x8 bfloat16 * 8x8 half + 8x8 float");
  EXPECT_CONTAINS(multiply("%f32_8x8_A", "%f32_8x8_B", "%f64_8x8_C"), "support the types");
  EXPECT_CONTAINS(multiply("%f32_8x16_A", "%f32_8x8_B", "%f32_8x8_C"), "shapes don't fit");
  EXPECT_CONTAINS(multiply("%f32_8x8_A", "%f32_8x8_A", "%f32_8x8_C"), "must have the uses");
}

TEST(Errors, NameWhatAMatrixCannotDo) {
  const string load = "%x = OpCooperativeMatrixLoadKHR %f32_8x8_A ";
  EXPECT_CONTAINS(refusal(load + "%a %c2 %c8"), "the layout 2");
  EXPECT_CONTAINS(refusal(load + "%a %c0"), "needs an integer stride");
  EXPECT_CONTAINS(refusal("%own = OpVariable %private_f32 Function\n" + load + "%own %c0 %c8"),
                  "storage class Function");
  EXPECT_CONTAINS(refusal(load + "%a %c0 %c8\n%y = OpFRem %f32_8x8_A %x %x"), "OpFRem can't");
  EXPECT_CONTAINS(refusal(load + "%a %c0 %c8\n%y = OpFConvert %f16_8x16_A %x"), "of one shape");
  EXPECT_CONTAINS(refusal("", "%shared = OpVariable %local_f32_8x8_A Workgroup"),
                  "storage class Workgroup");
  EXPECT_CONTAINS(refusal("%own = OpVariable %private_f32_8x8_A Function\n"
                          "OpCopyMemorySized %own %a %c3"),
                  "writes raw bytes");
  EXPECT_CONTAINS(
      refusal("%x = OpFunctionCall %f32_8x8_A %self",
              "%type = OpTypeFunction %f32_8x8_A\n%self = OpFunction %f32_8x8_A None %type\n"
              "%entry = OpLabel\n%y = OpFunctionCall %f32_8x8_A %self\n"
              "%z = OpFunctionCall %f32_8x8_A %self\nOpReturnValue %y\nOpFunctionEnd"),
      "is recursive");
  EXPECT_CONTAINS(refusal("%x = OpFunctionCall %f32_8x8_A %elsewhere",
                          "%type = OpTypeFunction %f32_8x8_A\n"
                          "%elsewhere = OpFunction %f32_8x8_A None %type\nOpFunctionEnd",
                          "OpDecorate %elsewhere LinkageAttributes \"elsewhere\" Import"),
                  "'elsewhere' works on cooperative matrices, but is not defined");
}

} // namespace
