#include "compiler/target/x86.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>
#include <llvm/TargetParser/X86TargetParser.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

constexpr Costs x86Costs{
    .vector = {.arithmetic = 0.25, .access = 1, .permute = 0.5, .laneAccess = 2},
    .item = {.misguessed = 10, .division = 18},
    .cycles = {.scalar = 0.3,
               .vector = 0.4,
               .access = 0.5,
               .strided = 1.2,
               .gathered = 2,
               .division = 4,
               .misprediction = 16,
               .miss = 4,
               .chase = 10,
               .window = 100},
    .latency = {.multiply = 4,
                .realArithmetic = 4,
                .realDivision = 12,
                .divisionByConstant = 8,
                .division = 30},
    .chainsPerCycle = 2.25};

bool has(const TargetMachine& machine, StringRef feature) {
  return machine.getMCSubtargetInfo()->checkFeatures(("+" + feature).str());
}

Abilities abilitiesOf(const TargetMachine& machine) {
  const bool avx2 = has(machine, "avx2");
  const bool avx512 =
      has(machine, "avx512bw") && has(machine, "avx512vl") && has(machine, "avx512dq");
  return {.vectorBits = avx512 ? 512U
                        : avx2 ? 256U
                               : 128U,
          .vectorRegisters = avx512 ? 32U : 16U,
          .blockBits = 128,
          // The rows of sixteen lanes may evict each other from one cache set.
          .stretchWords = avx512 ? 8U : 4U,
          .fusesMultiplyAdd = has(machine, "fma"),
          .rounds = has(machine, "sse4.1"),
          .estimatesInverseRoot = avx512,
          .convertsLongs = avx512,
          .permutesWords = avx2,
          .hasMaskRegisters = avx512,
          .hasFastMaskedStore = avx512,
          // The back end takes three slow instructions for what a shuffle of two registers does.
          .shuffledTruncationLanes = avx512 ? 16U : 0U};
}

class X86Target final : public Target {
public:
  static Expected<std::unique_ptr<Target>> create(StringRef cpu, StringRef features) {
    auto machine = createMachine("x86_64-unknown-linux-gnu", cpu, features);
    if (!machine)
      return machine.takeError();
    const Abilities abilities = abilitiesOf(**machine);
    return std::make_unique<X86Target>(std::move(*machine), abilities);
  }

  X86Target(std::unique_ptr<TargetMachine> cpu, const Abilities& abilities)
      : Target(std::move(cpu), abilities), hasAvx_(has(machine(), "avx")),
        hasFastGather_(has(machine(), "avx512fp16")) {}

  const Costs& costs() const override { return x86Costs; }

  std::string featureMissingOnHost() const override {
    constexpr StringRef generated[] = {"sse",   "ssse",  "avx",    "fma",  "f16c", "bmi",
                                       "lzcnt", "movbe", "popcnt", "gfni", "xop",  "tbm"};
    for (const auto& feature : sys::getHostCPUFeatures())
      if (!feature.second &&
          any_of(generated,
                 [&](StringRef family) { return feature.first().starts_with(family); }) &&
          has(machine(), feature.first()))
        return feature.first().str();
    return {};
  }

  bool hasMaskedAccess(unsigned elementBytes) const override {
    return abilities().hasMaskRegisters || (hasAvx_ && elementBytes >= 4);
  }

  bool prefersGather(unsigned elementBytes, bool rare) const override {
    return vectorBits() >= 256 && elementBytes >= 4 && (rare || hasFastGather_);
  }

  Value* permuteWords(IRBuilderBase& builder, Value* words, Value* indices) const override {
    const unsigned count = cast<FixedVectorType>(words->getType())->getNumElements();
    if (count <= 4)
      return Target::permuteWords(builder, words, indices);
    return builder.CreateIntrinsic(count == 8 ? Intrinsic::x86_avx2_permd
                                              : Intrinsic::x86_avx512_permvar_si_512,
                                   {words, indices});
  }

  Value* estimateInverseRoot(IRBuilderBase& builder, Value* x) const override {
    constexpr Intrinsic::ID bySize[][2] = {
        {Intrinsic::x86_avx512_rsqrt14_ps_128, Intrinsic::x86_avx512_rsqrt14_pd_128},
        {Intrinsic::x86_avx512_rsqrt14_ps_256, Intrinsic::x86_avx512_rsqrt14_pd_256},
        {Intrinsic::x86_avx512_rsqrt14_ps_512, Intrinsic::x86_avx512_rsqrt14_pd_512}};
    const auto* type = cast<FixedVectorType>(x->getType());
    return builder.CreateIntrinsic(
        bySize[type->getPrimitiveSizeInBits() / 256][type->getElementType()->isDoubleTy()],
        {x, x, Constant::getAllOnesValue(builder.getIntNTy(std::max(type->getNumElements(), 8U)))});
  }

private:
  bool hasAvx_;
  /// AMD runs gathers in microcode, and Intel slowed them down before Sapphire Rapids to stop a
  /// data leak.
  bool hasFastGather_;
};

} // namespace

Expected<std::unique_ptr<Target>> createX86Target(StringRef cpu) {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();

  // These CPUs reorder instructions themselves, and both are quadratic in a block's size.
  Target::setOption("disable-post-ra", "true");
  Target::setOption("dag-maps-huge-region", "64");
  // A short loop that crosses a cache line takes twice as long.
  Target::setOption("x86-experimental-pref-innermost-loop-alignment", "5");

  SubtargetFeatures features;
  if (cpu.empty()) {
    cpu = sys::getHostCPUName();
    for (const auto& feature : sys::getHostCPUFeatures())
      features.AddFeature(feature.first(), feature.second);
  } else if (X86::parseArchX86(cpu, /*Only64Bit=*/true) == X86::CK_None) {
    return createStringError("'" + cpu + "' is not the name of an x86-64 CPU");
  }
  // Without this a masked gather becomes a branch for each lane, which no CPU does faster.
  features.AddFeature("fast-gather");

  return X86Target::create(cpu, features.getString());
}

} // namespace lanewise::compiler
